"""Builds tare from a release archive, from a wrap and with CMake, and uses it from outside."""
import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from harness import SOURCE, by_name, measure, need, run
from projects import GIT_ENV, Project

BENCH = """
#include <tare.h>
BENCHMARK(answer)
{
    tare_set_counter(state, "answer", 42, "", TARE_NEITHER);
    TARE_LOOP(state) { tare_clobber(); }
}
"""
MAIN = "int main(int argc, char **argv) { return tare_main(argc, argv); }\n"
# These builds are about packaging, so they are made as cheaply as can be, and never download.
CHEAP = ["--buildtype=plain", "-Dc_args=-O0", "--wrap-mode=nodownload"]


@pytest.fixture(autouse=True)
def without_the_build_folders_library(monkeypatch):
    """`meson test` points the loader there, which would hide a missing run path."""
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    monkeypatch.delenv("DYLD_LIBRARY_PATH", raising=False)


def check(program):
    results = measure(program, "--processes", 1, "--samples", 1, "--iterations", 1, cwd="/")
    assert by_name(results)["answer"]["instruments"]["user"]["answer"]["median"] == 42


def needs_libtare(program):
    return b"libtare.so.1" in program.read_bytes() or b"libtare.1.dylib" in program.read_bytes()


def compiles(build):
    """Each call of a compiler in a build folder, with the resolved path of its source."""
    return [(Path(call["directory"], call["file"]).resolve(), shlex.split(call["command"]))
            for call in json.loads((build / "compile_commands.json").read_text())]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The tree as it is now, committed."""
    need("meson", "git")
    folder = tmp_path_factory.mktemp("source")

    def left_out(parent, names):
        return [name for name in names
                if name == ".git" or (Path(parent, name) / "meson-private").exists()
                or Path(parent) == SOURCE and name.startswith("build")]

    shutil.copytree(SOURCE, folder / "tare", ignore=left_out, symlinks=True)
    return Project(folder, "tare").commit().path


@pytest.fixture(scope="module")
def configured(repository):
    """What `meson setup` printed on setting up the folder `dist`, with every part of the tree."""
    return run("meson", "setup", *CHEAP, repository.parent / "dist", repository)


@pytest.fixture(scope="module")
def prefix(repository, configured):
    """An installation from a `meson dist` archive, on a machine with no cmocka and no C++."""
    folder = repository.parent
    run("meson", "dist", "-C", folder / "dist", "--no-tests", "--formats=gztar", env=GIT_ENV)
    [archive] = (folder / "dist" / "meson-dist").glob("*.tar.gz")
    run("tar", "-xf", archive, "-C", folder)
    [source] = folder.glob("tare-*")
    (folder / "pc").mkdir()
    (folder / "objects").mkdir()
    shutil.copy(Path(run("pkg-config", "--variable=pcfiledir", "jansson").stdout.strip(),
                     "jansson.pc"), folder / "pc")
    bare = {"CXX": "false", "CMAKE": "false", "PKG_CONFIG_LIBDIR": folder / "pc",
            "PKG_CONFIG_PATH": ""}
    setup = run("meson", "setup", *CHEAP, "--prefix", folder / "prefix", "--libdir=lib",
                folder / "build", source, env=bare)
    assert "cmocka found: NO" in setup.stdout
    run("meson", "install", "-C", folder / "build", timeout=500)
    for objects in (folder / "build").glob("libtare*.p"):
        shutil.move(objects, folder / "objects" / objects.name)
    shutil.rmtree(source)
    shutil.rmtree(folder / "build")
    return folder / "prefix"


def test_the_installation_is_whole(prefix):
    version = run("pkg-config", "--modversion", prefix / "lib/pkgconfig/tare.pc").stdout
    assert version.startswith("1.")
    assert run(prefix / "bin/tare", "--version").stdout == f"tare {version}"
    assert "TARE_BASE" in run(prefix / "bin/tare-ci", "--help").stdout
    headers = [path.relative_to(SOURCE) for path in (SOURCE / "include").rglob("*.h")]
    for path in [*headers, "share/man/man1/tare.1", "share/bash-completion/completions/tare",
                 "share/zsh/site-functions/_tare"]:
        assert (prefix / path).is_file(), path


@pytest.mark.parametrize("package, source, static", [
    ("tare-main", BENCH, False), ("tare", BENCH + MAIN, False), ("tare-main", BENCH, True),
], ids=["main", "own-main", "static"])
def test_pkg_config_gives_a_program_that_runs_with_no_setting_up(
        prefix, tmp_path, package, source, static):
    if static and (sys.platform != "linux" or
                   not run("cc", "-print-file-name=libjansson.a").stdout.startswith("/")):
        pytest.skip("there is no static jansson")
    (tmp_path / "bench.c").write_text(source)
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, package,
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    run("cc", "-O2", *["-static"] * static, "bench.c", *flags, cwd=tmp_path)
    check(tmp_path / "a.out")
    assert needs_libtare(tmp_path / "a.out") != static


def test_nvcc_takes_what_pkg_config_gives(prefix, tmp_path):
    need("nvcc")
    (tmp_path / "bench.cu").write_text(BENCH)
    flags = run("pkg-config", "--cflags", "--libs", "tare-main",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    run("nvcc", "bench.cu", *flags, cwd=tmp_path)
    check(tmp_path / "a.out")


def configure(folder, lists, *flags, generator="Ninja", **options):
    need("cmake")
    (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.14)\n" + lists)
    return run("cmake", "-G", generator, "-S", folder, "-B", folder / "build",
               "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *flags, **options)


def cmake(folder, prefix, *flags):
    (folder / "bench.c").write_text(BENCH)
    configure(folder, """
        project(consumer C)
        find_package(tare 1.0 REQUIRED)
        add_executable(bench bench.c)
        target_link_libraries(bench tare::main)
        add_custom_target(version ALL tare::program --version)
    """, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_cmake_finds_an_installation_that_has_been_moved(prefix, tmp_path, static):
    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    cmake(tmp_path, moved, f"-Dtare_STATIC={static}")
    assert "tare 1." in run("cmake", "--build", tmp_path / "build").stdout
    assert str(prefix) not in (tmp_path / "build/build.ninja").read_text()
    check(tmp_path / "build/bench")
    assert needs_libtare(tmp_path / "build/bench") != static


GOOGLE = """#include <benchmark/benchmark.h>
static void google(benchmark::State &state) { for (auto _ : state) {} }
BENCHMARK(google);
"""


def test_the_google_benchmark_layer_is_found_only_when_asked_for(prefix, tmp_path):
    need("c++")
    assert not (prefix / "include/benchmark").exists()
    (tmp_path / "suite.cc").write_text(GOOGLE)
    flags = run("pkg-config", "--cflags", "--libs", "tare-gbench-main",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    run("c++", "suite.cc", *flags, cwd=tmp_path)
    configure(tmp_path, """
        project(consumer CXX)
        find_package(tare REQUIRED)
        add_executable(suite suite.cc)
        target_link_libraries(suite tare::gbench-main)
    """, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    for program in "a.out", "build/suite":
        assert run(tmp_path / program, "--list").stdout == "google\n"


def test_an_installation_that_has_been_moved_builds_a_suite_on_its_own_layer(prefix, tmp_path):
    need("c++")
    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    project = Project(tmp_path).commit({"suite.cc": GOOGLE})
    done = run(moved / "bin/tare", "diff", "HEAD", "HEAD", "--cache", project.cache, "--layouts=1",
               "--build", "$CXX suite.cc -lbenchmark_main -lbenchmark -o suite",
               "--processes=2", "--samples=2", "--explain=0", "--json=-", cwd=project.path,
               code=None)
    assert {row["name"] for row in json.loads(done.stdout)["cases"]} == {"google"}


def test_cmake_tells_the_linker_of_a_jansson_outside_its_folders(prefix, tmp_path):
    folder = Path(run("pkg-config", "--variable=libdir", "jansson").stdout.strip())
    (tmp_path / "brewed/lib").mkdir(parents=True)
    for library in folder.glob("libjansson.*"):
        shutil.copy(library, tmp_path / "brewed/lib")
    cmake(tmp_path, f"{prefix};{tmp_path}/brewed", "-Dtare_STATIC=ON")
    assert f"-L{tmp_path}/brewed/lib" in run("cmake", "--build", tmp_path / "build", "-v").stdout
    check(tmp_path / "build/bench")


def test_the_build_uses_nothing_newer_than_the_meson_of_ubuntu_22_04(repository, configured):
    assert "meson_version: '>=0.61.0'" in (repository / "meson.build").read_text()
    assert "which were added in newer versions" not in configured.stdout + configured.stderr


@pytest.mark.parametrize("version", ["1.999", "2"])
def test_cmake_refuses_a_version_that_this_one_cannot_stand_for(prefix, tmp_path, version):
    done = configure(tmp_path, f"project(consumer NONE)\nfind_package(tare {version} REQUIRED)",
                     f"-DCMAKE_PREFIX_PATH={prefix}", code=1)
    assert "compatible" in done.stderr


def build_reusing(objects, build):
    """Runs each step of the build, but takes most of tare's objects from the installation's."""
    for target in objects.iterdir():
        copy = shutil.copytree(target, build / "subprojects/tare" / target.name, dirs_exist_ok=True)
        for path in sorted(copy.glob("*.o"))[:3]:
            path.unlink()
    for line in run("ninja", "-t", "commands", cwd=build).stdout.splitlines():
        words = shlex.split(line)
        if "-c" not in words or not (build / words[words.index("-o") + 1]).exists():
            run("sh", "-c", line, cwd=build)


def test_a_wrap_builds_only_what_the_consumer_needs_and_installs_nothing(
        repository, prefix, tmp_path):
    consumer = Project(tmp_path, "consumer").write({
        "bench.c": BENCH,
        "subprojects/tare.wrap": f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\n"
                                 "[provide]\ndependency_names = tare, tare-main\n"
                                 "program_names = tare\n",
        "meson.build": "project('consumer', 'c')\n"
                       "executable('bench', 'bench.c', dependencies: dependency('tare-main'))\n"
                       "test('version', find_program('tare'), args: '--version')\n"}).path
    run("meson", "subprojects", "download", cwd=consumer, env=GIT_ENV)
    run("meson", "setup", *CHEAP, "--force-fallback-for=tare", "build", cwd=consumer)
    build = consumer / "build"
    build_reusing(prefix.parent / "objects", build)
    check(build / "bench")
    assert run(build / "subprojects/tare/tare", "--version").stdout.startswith("tare 1.")
    assert run("meson", "test", "-C", "build", "--list", cwd=consumer).stdout.count("tare") == 0
    assert run("meson", "introspect", "build", "--installed", cwd=consumer).stdout.strip() == "{}"
    assert not (build / "subprojects/tare/benchmarks").exists()


def macros(build, name):
    """What is predefined when the source of that name is compiled."""
    [words] = [words for path, words in compiles(build) if path.name == name]
    lines = run(*words[:words.index("-o")], "-dM", "-E", words[-1], cwd=build).stdout.splitlines()
    return {words[1]: " ".join(words[2:]) for words in map(str.split, lines)}


def check_the_librarys_flags(build):
    defined = macros(build, "meter.c")
    assert "__OPTIMIZE__" in defined
    assert defined["__STDC_VERSION__"] == "201112L"
    assert defined["__FINITE_MATH_ONLY__"] == "0"


def check_the_standards(folder, getting_tare, *flags, **options):
    """Each language is too old for tare, and is enabled only in a folder of its own."""
    need("c++")
    for language, standard, name in [("C", 90, "old.c"), ("CXX", 98, "old.cpp")]:
        (folder / language).mkdir()
        (folder / language / name).touch()
        (folder / language / "CMakeLists.txt").write_text(f"""
            enable_language({language})
            set(CMAKE_{language}_STANDARD {standard})
            {getting_tare}
            add_executable(bench-{language} {name})
            target_link_libraries(bench-{language} tare::main)
        """)
    configure(folder, "project(consumer NONE)\nadd_subdirectory(C)\nadd_subdirectory(CXX)",
              *flags, **options)
    assert macros(folder / "build", "old.c")["__STDC_VERSION__"] == "201112L"
    assert macros(folder / "build", "old.cpp")["__cplusplus"] == "201103L"


def test_the_installed_targets_ask_for_the_standards_they_need(prefix, tmp_path):
    check_the_standards(tmp_path, "find_package(tare REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")


def check_the_same_sources(cmake_build, meson_build, root):
    libraries = ["instruments", "tare", "tare-main", "tare-gbench", "tare-gbench-main"]
    targets = json.loads((meson_build / "meson-info/intro-targets.json").read_text())
    expected = {Path(path).resolve()
                for target in targets if target["name"] in libraries and "library" in target["type"]
                for group in target["target_sources"] for path in group.get("sources", [])}
    calls = {path: words for path, words in compiles(cmake_build) if root in path.parents}
    assert calls.keys() == expected

    def definitions(words):
        return {word for word in words if word.startswith("-D")} - {"-D_FILE_OFFSET_BITS=64"}

    meter = root / "framework/worker/meter.c"
    assert definitions(calls[meter]) == definitions(dict(compiles(meson_build))[meter])
    return {path.name for path in calls}


def test_fetch_content_gives_mesons_library_optimised_and_asks_for_the_standards(
        repository, configured, tmp_path):
    need("cmake", "make")
    if "SOURCE_SUBDIR" not in run("cmake", "--help-module", "FetchContent").stdout:
        pytest.skip("SOURCE_SUBDIR needs CMake 3.18")
    check_the_standards(tmp_path, f"""
        include(FetchContent)
        FetchContent_Declare(tare SOURCE_DIR "{repository}" SOURCE_SUBDIR packaging/cmake)
        FetchContent_MakeAvailable(tare)
    """, generator="Unix Makefiles")
    check_the_librarys_flags(tmp_path / "build")
    check_the_same_sources(tmp_path / "build", repository.parent / "dist", repository.resolve())


@pytest.mark.skipif(sys.platform == "darwin", reason="the build for this machine shows it")
def test_cmake_and_meson_pick_the_same_files_for_macos(repository, tmp_path):
    (tmp_path / "mac.ini").write_text(
        "[binaries]\nc = 'cc'\npkgconfig = 'pkg-config'\n[host_machine]\nsystem = 'darwin'\n"
        "cpu_family = 'aarch64'\ncpu = 'arm64'\nendian = 'little'\n")
    run("meson", "setup", *CHEAP, "--cross-file", tmp_path / "mac.ini", "-Dtests=disabled",
        "-Dbenchmarks=disabled", tmp_path / "meson", repository)
    configure(tmp_path, f'project(consumer C)\nadd_subdirectory("{repository}/packaging/cmake" t)',
              "-DCMAKE_SYSTEM_NAME=Darwin", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
              f"-Dtare_JANSSON_LIBRARY={tmp_path}/libjansson.a")
    names = check_the_same_sources(tmp_path / "build", tmp_path / "meson", repository.resolve())
    assert "facts_macos.c" in names and "cpus_linux.c" not in names


def test_add_subdirectory_builds_under_a_parents_settings_and_leaves_them_alone(
        repository, tmp_path):
    need("c++")
    (tmp_path / "my tare").symlink_to(repository)
    (tmp_path / "bench.cpp").write_text(BENCH)
    (tmp_path / "base").mkdir()
    (tmp_path / "base/memory.h").write_text("#error the parent's own header\n")
    lists = """
        project(consumer CXX)
        set(BUILD_SHARED_LIBS ON)
        set(CMAKE_C_STANDARD 90)
        set(CMAKE_CXX_STANDARD 20)
        set(CMAKE_UNITY_BUILD ON)
        include_directories(.)
        add_compile_options(-O2 -O0 -ffast-math -Werror -Wconversion -Wold-style-cast)

        function(write_settings file)
          get_cmake_property(names VARIABLES)
          list(FILTER names INCLUDE REGEX "^(BUILD_|CMAKE_(BUILD|CXX|PROJECT|C_STANDARD|POSITION))")
          foreach(name IN LISTS names)
            file(APPEND "${CMAKE_BINARY_DIR}/${file}" "${name}=${${name}}\\n")
          endforeach()
        endfunction()
        write_settings(before)
        add_subdirectory("my tare/packaging/cmake")
        write_settings(after)

        add_executable(bench bench.cpp)
        target_link_libraries(bench tare::main)
    """
    build = tmp_path / "build"
    assert not configure(tmp_path, lists, "-DCMAKE_BUILD_TYPE=Debug").stderr
    assert (build / "before").read_text() == (build / "after").read_text()
    check_the_librarys_flags(build)
    assert "__OPTIMIZE__" not in macros(build, "unity_0_cxx.cxx")

    # The level has been checked, and the build is much cheaper without it.
    configure(tmp_path, lists + 'target_compile_options(tare PRIVATE "SHELL:-O0 -g0")')
    assert "warning:" not in run("cmake", "--build", build, timeout=500).stdout
    check(build / "bench")
    assert not needs_libtare(build / "bench")
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_cmake_says_what_to_do_if_jansson_is_missing_or_too_old(tmp_path):
    lists = f'project(consumer C)\nadd_subdirectory("{SOURCE}/packaging/cmake" t)'
    done = configure(tmp_path, lists, f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
                     "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY", code=1)
    assert "tare needs jansson" in done.stderr and "libjansson-dev" in done.stderr
    (tmp_path / "jansson.h").write_text('#define JANSSON_VERSION "2.9"\n')
    done = configure(tmp_path, lists, f"-Dtare_JANSSON_INCLUDE_DIR={tmp_path}",
                     "-Dtare_JANSSON_LIBRARY=jansson", code=1)
    assert "tare needs jansson 2.12 or later" in done.stderr


@pytest.mark.parametrize("text", [
    "some = files(name + '.c')", "some += more",
    "if get_option('x')\nsome += files('a.c')\nendif",
], ids=["expression", "variable", "condition"])
def test_cmake_refuses_a_list_of_sources_that_it_cannot_read(tmp_path, text):
    (tmp_path / "meson.build").write_text(text)
    done = configure(tmp_path, f"""
        project(reader NONE)
        set(_tare_root "{tmp_path}")
        include("{SOURCE}/packaging/cmake/sources.cmake")
        _tare_sources(paths . some)
    """, code=1)
    assert "can't read this in ./meson.build" in done.stderr
