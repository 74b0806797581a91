"""`tare diff` with CMake as people use it: presets, targets, and compilers chosen by their path."""
import json
import os
import platform
import re
import shutil

import pytest
from harness import need, run, strict_json, tare
from projects import CMAKE, GIT_ENV, MESON, QUICK, Project, costs, kernel

HIDDEN = CMAKE.replace("add_executable(bench", "add_executable(bench EXCLUDE_FROM_ALL") + """
add_library(broken STATIC broken.c)
target_compile_definitions(kernel PRIVATE $<$<CONFIG:Debug>:SLOW>)
"""
PRICED = "#ifdef SLOW\n#define PRICE 900\n#else\n#define PRICE 100\n#endif\n" + kernel("PRICE")


def presets(*configure, **others):
    return json.dumps({"version": 3, "configurePresets": configure, **others})


@pytest.fixture
def project(tmp_path):
    need("cmake", "ninja")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    return project.start({
        "CMakeLists.txt": HIDDEN, "kernel.c": PRICED, "broken.c": "#error not this one\n",
        ".gitignore": "CMakeUserPresets.json\n",
        "CMakePresets.json": presets(
            {"name": "base", "hidden": True, "cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}},
            {"name": "plain", "generator": "Ninja", "binaryDir": str(tmp_path / "theirs")},
            {"name": "multi", "generator": "Ninja Multi-Config"},
            buildPresets=[{"name": "slow", "hidden": True, "configuration": "Debug"},
                          {"name": "debug", "inherits": ["slow"], "configurePreset": "multi"}])})


def diff(project, *words, **options):
    """One commit against itself is one build."""
    return project.diff("HEAD", "HEAD", *words, build=None, **options)


@pytest.mark.parametrize("preset, build_type, cost", [
    ("plain", "Release", 100), ("mine", "Debug", 900), ("debug", "Debug", 900)])
def test_a_preset_chooses_the_build_type_and_not_the_folder(project, preset, build_type, cost):
    project.write({"CMakeUserPresets.json": "\ufeff" + presets(
        {"name": "mine", "inherits": ["base", "plain"]})})
    done = diff(project, "--preset", preset, "--target", "bench")
    context = done.result["old"]["context"]
    assert costs(done) == (cost, cost) and not (project.base / "theirs").exists()
    assert (context["build_type"], context["preset"]) == (build_type, preset)


@pytest.mark.parametrize("words, cause", [
    (["--preset", "nope"], "No such preset"),
    (["--preset", "base"], "hidden preset"),
    (["--target", "bnech"], "unknown target 'bnech': did you mean bench?"),
    (["--preset", "plain", "--build", "true"], "--preset is for CMake"),
    (["--target", "bench", "--build", "true"], "--target is for meson and CMake")])
def test_a_preset_or_target_that_cannot_be_used_is_bad_usage(project, words, cause):
    assert cause in diff(project, *words, code=2).stderr


def test_presets_are_found_through_the_macros_of_an_include(project):
    """Only newer releases of CMake take macros, so this one is a stand-in that notes its words."""
    (project.base / "cmake").write_text(f'#!/bin/sh\necho "$@" >{project.base}/asked; exit 1\n')
    (project.base / "cmake").chmod(0o755)
    project.commit({
        f"more/{platform.system()}.json": (project.path / "CMakePresets.json").read_text(),
        "CMakePresets.json": presets(include=["${sourceDir}/$penv{PART}/${hostSystemName}.json"])})
    diff(project, "--preset", "debug", code=2,
         env={"PART": "more", "PATH": f"{project.base}:{os.environ['PATH']}"})
    assert "--preset=multi" in (project.base / "asked").read_text()


def test_the_projects_own_option_for_its_benchmarks_is_named(project):
    project.commit({"CMakeLists.txt": CMAKE.replace("add_executable", """
        option(DEMO_BUILD_BENCHMARKS "" OFF)
        option(BENCHMARK_ENABLE_LTO "" OFF)
        if(DEMO_BUILD_BENCHMARKS)
        add_executable""") + "endif()"})
    [cure] = re.findall(r"--configure\S*", diff(project, code=3).stderr)
    assert cure == "--configure=-DDEMO_BUILD_BENCHMARKS=ON"
    assert costs(diff(project, cure)) == (100, 100)


def test_cxx20_is_scanned_for_modules_with_the_real_compilers_headers(project):
    need("clang++", "clang-scan-deps")
    if re.search(r"version 3\.([12]?[0-7]|1?[89])\.", run("cmake", "--version").stdout):
        pytest.skip("CMake scans for modules from 3.28 on")
    project.commit({"more.cpp": "#include <vector>\n", "CMakeLists.txt": CMAKE.replace(
        "3.13", "3.28").replace("demo C)", "demo C CXX)\nset(CMAKE_CXX_STANDARD 20)").replace(
        "bench.c", "bench.c more.cpp")})
    assert costs(diff(project, env={"CXX": shutil.which("clang++"),
                                    "CMAKE_GENERATOR": "Ninja"})) == (100, 100)


def test_a_toolchains_compiler_gets_a_stand_in_and_a_change_to_it_shows(project):
    compiler = project.base / "my cc"
    project.commit({"CMakeLists.txt": HIDDEN.replace("STATIC broken.c", "INTERFACE"),
                    "tools.cmake": f'set(CMAKE_C_COMPILER "{compiler}")\n'})
    for flag, cost in ("", 100), ("-DSLOW", 900):
        compiler.write_text(f'#!/bin/sh\nexec {shutil.which("cc")} {flag} "$@"\n')
        compiler.chmod(0o755)
        done = diff(project, "--configure=-DCMAKE_TOOLCHAIN_FILE=tools.cmake", "--bench", "bench",
                    layouts=8)
        assert costs(done) == (cost, cost)
        assert "-falign-functions=64" in done.result["new"]["context"]["flags"]


def test_a_run_records_what_its_bisect_command_needs(project):
    tare("run", "HEAD", "--preset", "multi", "--target", "bench", "--layouts", 1, *QUICK[2:],
         "--cache", project.cache, "--output", project.base, cwd=project.path, env=GIT_ENV)
    [path] = project.base.glob("*.json")
    context = strict_json(path.read_text())["context"]
    assert [context[key] for key in ("preset", "targets", "build_type")] == [
        "multi", "bench", "Release"]


def test_meson_builds_a_target_that_the_old_side_lacks_and_has_no_presets(tmp_path):
    need("meson")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({"meson.build": MESON})
    extra = MESON.strip().splitlines()[-1].replace("'bench',", "'extra',")
    project.write({"meson.build": MESON + extra[:-1] + ", build_by_default: false)"})
    done = project.diff("main", "--target", "extra", build=None, code=3)
    assert [row["verdict"] for row in done.result["cases"]] == ["added"]
    assert done.result["new"]["context"]["build_type"] == "release"
    assert "main: unknown target 'extra'" in done.stderr
    assert "--preset is for CMake" in diff(project, "--preset", "x", code=2).stderr
