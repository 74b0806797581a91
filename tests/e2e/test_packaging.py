"""Builds tare from a release archive and from a wrap, and uses it from outside the tree."""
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
CHEAP = ["--buildtype=plain", "--wrap-mode=nodownload"]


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
def prefix(repository):
    """An installation from a `meson dist` archive, on a machine with no cmocka and no C++."""
    folder = repository.parent
    run("meson", "setup", *CHEAP, folder / "dist", repository)
    run("meson", "dist", "-C", folder / "dist", "--no-tests", "--formats=gztar", env=GIT_ENV)
    [archive] = (folder / "dist" / "meson-dist").glob("*.tar.gz")
    run("tar", "-xf", archive, "-C", folder)
    [source] = folder.glob("tare-*")
    (folder / "pc").mkdir()
    shutil.copy(Path(run("pkg-config", "--variable=pcfiledir", "jansson").stdout.strip(),
                     "jansson.pc"), folder / "pc")
    bare = {"CXX": "false", "CMAKE": "false", "PKG_CONFIG_LIBDIR": folder / "pc",
            "PKG_CONFIG_PATH": ""}
    setup = run("meson", "setup", *CHEAP, "--prefix", folder / "prefix", "--libdir=lib",
                folder / "build", source, env=bare)
    assert "cmocka found: NO" in setup.stdout
    run("meson", "install", "-C", folder / "build", timeout=500)
    shutil.rmtree(source)
    shutil.rmtree(folder / "build")
    return folder / "prefix"


def test_the_installation_is_whole(prefix):
    assert run(prefix / "bin/tare", "--version").stdout.startswith("tare 1.")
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


def cmake(folder, prefix, version, *flags, **options):
    need("cmake")
    (folder / "bench.c").write_text(BENCH)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.13)
        project(consumer C)
        find_package(tare {version} REQUIRED)
        add_executable(bench bench.c)
        target_link_libraries(bench tare::main)
        add_custom_target(version ALL tare::program --version)
    """)
    return run("cmake", "-GNinja", "-S", folder, "-B", folder / "build",
               f"-DCMAKE_PREFIX_PATH={prefix}", *flags, **options)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_cmake_finds_an_installation_that_has_been_moved(prefix, tmp_path, static):
    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    cmake(tmp_path, moved, "1.0", f"-Dtare_STATIC={static}")
    assert "tare 1." in run("cmake", "--build", tmp_path / "build").stdout
    assert str(prefix) not in (tmp_path / "build/build.ninja").read_text()
    check(tmp_path / "build/bench")
    assert needs_libtare(tmp_path / "build/bench") != static


def test_cmake_tells_the_linker_of_a_jansson_outside_its_folders(prefix, tmp_path):
    folder = Path(run("pkg-config", "--variable=libdir", "jansson").stdout.strip())
    (tmp_path / "brewed/lib").mkdir(parents=True)
    for library in folder.glob("libjansson.*"):
        shutil.copy(library, tmp_path / "brewed/lib")
    cmake(tmp_path, f"{prefix};{tmp_path}/brewed", "1.0", "-Dtare_STATIC=ON")
    assert f"-L{tmp_path}/brewed/lib" in run("cmake", "--build", tmp_path / "build", "-v").stdout
    check(tmp_path / "build/bench")


def test_the_build_uses_nothing_newer_than_the_meson_of_ubuntu_22_04(repository, tmp_path):
    assert "meson_version: '>=0.61.0'" in (repository / "meson.build").read_text()
    done = run("meson", "setup", *CHEAP, tmp_path, repository)
    assert "which were added in newer versions" not in done.stdout + done.stderr


@pytest.mark.parametrize("version", ["1.999", "2"])
def test_cmake_refuses_a_version_that_this_one_cannot_stand_for(prefix, tmp_path, version):
    assert "compatible" in cmake(tmp_path, prefix, version, code=1).stderr


def test_a_wrap_builds_only_what_the_consumer_needs_and_installs_nothing(repository, tmp_path):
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
    run("meson", "compile", "-C", "build", cwd=consumer, timeout=500)
    check(consumer / "build/bench")
    assert run("meson", "test", "-C", "build", "--list", cwd=consumer).stdout.count("tare") == 0
    assert run("meson", "introspect", "build", "--installed", cwd=consumer).stdout.strip() == "{}"
    assert not (consumer / "build/subprojects/tare/benchmarks").exists()
