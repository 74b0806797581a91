"""A comparison names the functions behind a change."""
import pytest

from documents import save, validate
from harness import CFLAGS, LIBS, TARE, build, need, run, strict_json, tare
from kernels import (BODY, FEW, GROWS, KERNEL, SLOW, SPIN, compare, need_profiles, row, sides,
                     without_perf)
from projects import COMPILE, Project


@pytest.fixture(scope="module", autouse=True)
def profiles():
    need_profiles()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return sides(tmp_path_factory.mktemp("plain"), KERNEL)


@pytest.fixture(scope="module")
def explained(plain):
    return compare(*plain)


def blamed(document):
    return row(document)["functions"][0]


def test_the_function_that_grew_is_blamed_and_not_the_hottest(explained):
    function = blamed(explained)
    line = KERNEL[:KERNEL.index(GROWS)].count("\n") + 1
    assert (function["name"], function["line"]) == ("grows", line)
    assert function["file"].endswith("new.c") and function["new"] > 2 * function["old"] > 0
    assert "same_code" not in row(explained)


def test_the_assembly_marks_the_instruction_that_differs_and_has_no_addresses(explained):
    lines = blamed(explained)["assembly"]
    [(before, after)] = [(line["old"]["text"], line["new"]["text"])
                         for line in lines if line.get("differs")]
    assert "0x3e8" in before and "0x1770" in after
    assert any("label" in line for line in lines)
    assert sum(line["new"].get("share", 0) for line in lines if "new" in line) > 0.3


def test_the_explanation_survives_a_merge_and_reaches_every_format(plain, tmp_path):
    sharded = compare(*plain, "--shard", "1/1")
    path = save(tmp_path, sharded)
    validate(path.read_text())
    assert "grows" in tare("export", path, "--format", "markdown").stdout
    tare("merge", path, "--json", tmp_path / "all.json", code=1)
    assert row(strict_json((tmp_path / "all.json").read_text())) == {**row(sharded), "shard": 1}


def test_an_improvement_is_explained(plain):
    function = blamed(compare(*reversed(plain), code=0))
    assert function["name"] == "grows" and function["new"] < function["old"]


def test_explain_0_gives_the_same_verdict_and_no_profile(plain):
    found = row(compare(*plain, "--explain", 0))
    assert found["verdict"] == "regressed" and "functions" not in found


def test_only_the_worst_cases_are_explained(tmp_path):
    mild = "BENCHMARK(mild) { TARE_LOOP(state) { TARE_KEEP(grows(steady(steady(steady(1))))); } }"
    rows = compare(*sides(tmp_path, KERNEL + mild), "--explain", 1)["cases"]
    assert [item["name"] for item in rows if "functions" in item] == ["work"]


def test_a_timer_samples_where_perf_is_refused(plain, tmp_path):
    done = run(without_perf(tmp_path), TARE, "compare", *plain, *FEW, "--json", "-", code=1)
    assert blamed(strict_json(done.stdout))["name"] == "grows"


@pytest.mark.parametrize("timer", [False, True], ids=["perf", "timer"])
def test_the_loop_s_other_threads_are_covered_and_its_set_up_and_pauses_are_not(tmp_path, timer):
    source = SPIN + GROWS + r"""
    #include <pthread.h>
    static APART unsigned long outside(unsigned long x) { SPIN(WORK * 100, x) return x; }
    static void *helper(void *x) { for (int i = 0; i < 500; i++) TARE_KEEP(grows(i)); return x; }
    BENCHMARK(work)
    {
        TARE_KEEP(outside(1));
        TARE_LOOP(state) {
            pthread_t thread;
            tare_pause(state);
            TARE_KEEP(outside(2));
            tare_resume(state);
            pthread_create(&thread, NULL, helper, NULL);
            pthread_join(thread, NULL);
        }
    }"""
    done = run(*([without_perf(tmp_path)] if timer else []), TARE, "compare",
               *sides(tmp_path, source), *FEW, "--json", "-", code=1)
    found = row(strict_json(done.stdout))
    # On a busy machine much of the change is waiting for a CPU, and tare then lists the hottest.
    names = [function["name"] for function in found.get("functions") or found["hottest"]]
    assert names[0] == "grows" and "outside" not in names


def test_a_function_inlined_on_one_side_is_not_taken_for_the_change(tmp_path):
    source = SPIN + GROWS + r"""
    static __attribute__((HOW)) inline unsigned long moved(unsigned long x)
    {
        SPIN(9000, x) return x ^ 2;
    }
    static APART unsigned long caller(unsigned long x) { return moved(x) + 1; }
    BENCHMARK(work) { TARE_LOOP(state) { TARE_KEEP(grows(caller((unsigned long)state))); } }"""
    old, new = sides(tmp_path, source, "-w", old=["-DHOW=always_inline"],
                     new=["-DHOW=noinline", SLOW])
    assert blamed(compare(old, new))["name"] == "grows"


def test_a_renamed_function_is_counted_with_its_old_name(tmp_path):
    old, new = sides(tmp_path, KERNEL, new=["-Dsteady=renamed", "-Dgrows=larger", SLOW])
    function = blamed(compare(old, new))
    assert function["name"] == "larger" and function["old"] > 0


INLINED = SPIN + r"""
static inline __attribute__((always_inline)) unsigned long inner(unsigned long x)
{ SPIN(WORK, x) return x; }
static APART unsigned long grows(unsigned long x) { SPIN(500, x) return inner(x); }
static APART unsigned long also(unsigned long x) { SPIN(600, x) return inner(x); }
""" + BODY.replace("steady(", "also(")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_inlined_code_is_named_by_its_own_function_and_line_wherever_it_is(tmp_path, language):
    need("c++")
    (tmp_path / "k.c").write_text(INLINED)
    for name, flags in (("old", []), ("new", [SLOW])):
        run("c++", "-O2", "-g", "-w", *CFLAGS, *flags, "-x", language, tmp_path / "k.c", "-xnone",
            *LIBS, "-o", tmp_path / name)
    function = blamed(compare(tmp_path / "old", tmp_path / "new"))
    line = INLINED[:INLINED.index("SPIN(WORK")].count("\n") + 1
    assert (function["name"], function["line"]) == ("inner", line)
    assert {name.split("(")[0] for name in function["inlined_in"]} == {"grows", "also"}


def test_of_two_functions_that_grew_the_one_that_was_edited_comes_first(tmp_path):
    source = SPIN + r"""
    static volatile int steps = 1000;
    static APART unsigned long callee(unsigned long x) { SPIN(steps, x) return x; }
    static APART unsigned long grows(unsigned long x)
    {
        steps = 1000; SPIN(1000, x)
        return callee(x) ^ 1;
    }""" + BODY
    project = Project(tmp_path).commit({"bench.c": source, "kernel.c": ""})
    project.write({"bench.c": source.replace("1000; SPIN(1000", "9000; SPIN(5000")})
    done = project.diff("main", "--explain", 1, "--metric", "wall.time", *FEW, code=1,
                        build=COMPILE + " -O2")
    first, second, *_ = row(done.result)["functions"]
    assert (first["name"], first["edited"], second["name"]) == ("grows", True, "callee")
    assert "edited" not in second


def test_a_change_that_no_sample_shows_is_said_to_be_unsure_with_the_changed_code_marked(tmp_path):
    source = SPIN + GROWS.replace("WORK", "2000 + WORK / 5000") + r"""
    #include <unistd.h>
    BENCHMARK(work, .args = TARE_THREADS(2))
    {
        TARE_LOOP(state) {
            for (int i = 0; i < 200; i++)
                TARE_KEEP(grows(steady((unsigned long)state)));
            usleep(4 * WORK);
        }
    }"""
    found = row(compare(*sides(tmp_path, source)))
    assert "functions" not in found and "unsure" in found["note"]
    changed = {function["name"]: function.get("code_changed") for function in found["hottest"]}
    assert (changed["steady"], changed["grows"]) == (None, True)


def test_large_thread_locals_hide_no_function(tmp_path):
    source = "__thread char scratch[4096], other[65536];" + KERNEL
    assert blamed(compare(*sides(tmp_path, source)))["name"] == "grows"


def test_a_shared_library_s_function_is_named_with_its_library(tmp_path):
    programs = []
    for name, flags in (("old", []), ("new", [SLOW])):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "k.c").write_text(SPIN + GROWS + "long entry(long x) { return grows(x) + 1; }")
        run("cc", "-O2", "-shared", "-fPIC", *CFLAGS, *flags, folder / "k.c", "-o",
            folder / "libk.so")
        programs.append(build(folder, SPIN + "long entry(long);" + BODY.replace("grows", "entry"),
                              f"-L{folder}", "-lk", f"-Wl,-rpath,{folder}"))
    function = blamed(compare(*programs))
    assert (function["name"], function["library"]) == ("grows", "libk.so")
    assert "file" not in function


@pytest.mark.parametrize("compiler", ["c++", "clang++"])
def test_a_name_of_cxx_is_demangled_in_an_executable_at_a_fixed_address(tmp_path, compiler):
    need(compiler)
    (tmp_path / "k.cc").write_text(SPIN + """
    namespace zip { template <class T> APART T pack(T x) { SPIN(WORK, x) return x; } }
    """ + BODY.replace("grows", "zip::pack"))
    for name, flags in (("old", []), ("new", [SLOW])):
        run(compiler, "-std=c++20", "-O2", "-g", "-fno-pie", "-no-pie", *CFLAGS, *flags,
            tmp_path / "k.cc", *LIBS, "-o", tmp_path / name)
    function = blamed(compare(tmp_path / "old", tmp_path / "new"))
    assert "zip::pack<unsigned long>(unsigned long)" in function["name"]
    assert function["file"].endswith("k.cc")


def test_callgrind_gives_each_function_s_exact_instructions(plain):
    need("valgrind")
    document = strict_json(tare("compare", *plain, "--instruments", "callgrind", "--metric",
                                "callgrind.instructions", "--processes", 2, "--json", "-",
                                code=1).stdout)
    found = row(document, "callgrind.instructions")
    [function] = found["functions"]
    assert function["name"] == "grows"
    assert function["new"] - function["old"] == pytest.approx(found["new"] - found["old"])


def test_a_stripped_executable_gets_one_line_with_the_cure(tmp_path):
    document = compare(*sides(tmp_path, KERNEL, "-s"))
    assert blamed(document)["name"] == "[the executable]"
    assert any("is stripped" in note and "without -s" in note for note in document["notes"])
    assert "same_code" not in row(document)


def test_without_binutils_the_verdict_stands_and_one_line_names_them(plain, tmp_path):
    document = compare(*plain, env={"PATH": tmp_path})
    assert row(document)["verdict"] == "regressed"
    assert len([note for note in document["notes"] if "install binutils" in note]) == 1
    assert not any("stripped" in note for note in document["notes"])
