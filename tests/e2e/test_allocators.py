"""The alloc instrument with C++'s new, with other allocators, and with musl."""
import platform
import sysconfig

import pytest

from harness import CFLAGS, LIBS, SANITIZE, SOURCE, measure, need, readings, run

pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="alloc needs Linux")
unsanitized = pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer has its own allocator")

FORMS = """#include <cstdlib>
#include <cstring>
#include <new>
#include <tare.h>
struct Small { char bytes[24]; };
struct alignas(64) Wide { char bytes[128]; };
#define CASE(name, make, undo) \\
    BENCHMARK(name) { TARE_LOOP(state) { auto *p = make; TARE_KEEP(p); undo; } }
CASE(one, new Small, delete p)
CASE(many, new Small[3], delete[] p)
CASE(nothrow_one, new (std::nothrow) Small, delete p)
CASE(nothrow_many, new (std::nothrow) Small[3], delete[] p)
CASE(wide_one, new Wide, delete p)
CASE(wide_many, new Wide[3], delete[] p)
CASE(nothrow_wide_one, new (std::nothrow) Wide, delete p)
CASE(nothrow_wide_many, new (std::nothrow) Wide[3], delete[] p)
CASE(block, malloc(40), free(p))
CASE(text, strdup("four"), free(p))
"""
BYTES = {"one": 24, "many": 72, "nothrow_one": 24, "nothrow_many": 72, "wide_one": 128,
         "wide_many": 384, "nothrow_wide_one": 128, "nothrow_wide_many": 384, "block": 40,
         "text": 5}

OWN_NEW = """#include <cstdlib>
#include <tare.h>
alignas(16) char pool[4096];
__attribute__((noinline)) void *operator new(size_t size) { return %s; }
__attribute__((noinline)) void operator delete(void *p) noexcept { if (p != pool) free(p); }
BENCHMARK(one) { TARE_LOOP(state) { void *p = operator new(24); TARE_KEEP(p); operator delete(p); }}
"""


def build_cpp(folder, source, *flags):
    need("c++")
    (folder / "bench.cpp").write_text(source)
    run("c++", "-std=c++17", "-O1", *CFLAGS, "bench.cpp", *flags, *LIBS, cwd=folder)
    return folder / "a.out"


def allocations(program, **options):
    return measure(program, "--instruments", "alloc", "--processes", 1, "--samples", 2,
                   "--iterations", 5, **options)


def counts(document):
    """Each case frees its one block, so that is its peak too."""
    for metrics in readings(document, "alloc").values():
        assert (metrics["peak"]["median"], metrics["retained"]["median"]) == (
            metrics["bytes"]["median"], 0)
    return {case: (metrics["allocations"]["median"], metrics["bytes"]["median"])
            for case, metrics in readings(document, "alloc").items()}


def installed(library):
    path = run("cc", f"-print-file-name={library}").stdout.strip()
    if not path.startswith("/"):
        pytest.skip(f"{library} is not installed")
    return path


ONCE_EACH = {case: (1, size) for case, size in BYTES.items()}


@pytest.mark.skipif("thread" in SANITIZE, reason="its hooks miss some allocations")
def test_each_form_of_new_counts_once(tmp_path):
    assert counts(allocations(build_cpp(tmp_path, FORMS))) == ONCE_EACH


@unsanitized
@pytest.mark.parametrize("library", ["libtcmalloc_minimal.so.4", "libjemalloc.so.2"])
@pytest.mark.parametrize("preloaded", [False, True], ids=["linked", "preloaded"])
def test_an_allocator_with_its_own_new_gives_the_same_counts(tmp_path, library, preloaded):
    path = installed(library)
    program = build_cpp(tmp_path, FORMS, *[] if preloaded else [path])
    assert counts(allocations(program, env={"LD_PRELOAD": path if preloaded else ""})) == ONCE_EACH


@unsanitized
def test_a_programs_own_new_counts_if_it_calls_malloc(tmp_path):
    assert counts(allocations(build_cpp(tmp_path, OWN_NEW % "malloc(size)"))) == {"one": (1, 24)}


@unsanitized
@pytest.mark.parametrize("block", ["pool", "size <= 32 ? pool : malloc(size)"])
def test_a_programs_own_pool_is_refused_and_never_counts_zero(tmp_path, block):
    document = allocations(build_cpp(tmp_path, OWN_NEW % block), code=3)
    [alloc] = [entry for entry in document["instruments"] if entry["id"] == "alloc"]
    assert "operator new" in alloc["reason"]
    assert "alloc" not in document["cases"][0].get("instruments", {})


DRIVER = """#include "builtin.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void)
{
    const struct tare_instrument *alloc = &tr_alloc_instrument;
    struct tare_instrument_options options = {sizeof options, .scope = TARE_THREAD};
    void *self, *block;
    const char *reason = alloc->open(&self, &options);

    if (reason)
        return puts(reason) < 0;
    alloc->set_pass(self, alloc->get_metric(self, 0)->pass);
    alloc->start(self);
    free(realloc(calloc(10, 10), 2000));
    free(strdup("four"));
    if (posix_memalign(&block, 64, 30000) == 0)
        free(block);
    alloc->stop(self);
    for (size_t i = 0; i < 2; i++) {
        struct tare_measurement out = {.size = sizeof out};

        alloc->get_measurement(self, i, &out);
        printf("%.0f\\n", out.value);
    }
}
"""


def musl(*arguments, **options):
    """Debian's musl lacks the kernel's headers, so it borrows the system's."""
    need("musl-gcc")
    run("musl-gcc", "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
        "-fno-builtin", f"-I{SOURCE}/include", f"-I{SOURCE}/instruments", "-idirafter/usr/include",
        f"-idirafter/usr/include/{sysconfig.get_config_var('MULTIARCH')}", *arguments, **options)


@pytest.mark.parametrize("flag, output", [("-pie", "4\n32105\n"), ("-static", "shared libraries")])
def test_with_musl_each_call_counts_once_unless_the_program_is_static(tmp_path, flag, output):
    (tmp_path / "driver.c").write_text(DRIVER)
    musl("-fPIE", flag, "driver.c", *(SOURCE / "instruments/alloc").glob("*.c"), cwd=tmp_path)
    assert output in run(tmp_path / "a.out").stdout


def test_perfs_system_calls_compile_for_musl_without_a_warning():
    musl("-fsyntax-only", SOURCE / "instruments/perf/kernel.c")
