"""`tare diff` on projects that were written for Google Benchmark. Manual times make it exact."""
import shutil

import pytest
from harness import need, run
from projects import BENCH, COMPILE, Project, kernel

SUITE = """
#include "benchmark/benchmark.h"
int cost();
static void work(benchmark::State &state)
{
    for (auto _ : state)
        state.SetIterationTime(cost() * 1e-6);
}
BENCHMARK(work)->UseManualTime();
"""

# It has the real one's shape, and nothing in it could be compiled.
CARRIED = {
    "third_party/include/benchmark/benchmark.h":
        "#ifndef BENCHMARK_BENCHMARK_H_\n#error the header\n#endif\n",
    "third_party/src/benchmark_api_internal.h": "",
    "third_party/src/benchmark.cc": "#error the library\n",
    "third_party/src/benchmark_main.cc": "#error its main\n",
    "third_party/test/basic_test.cc": "#error its test\n",
    "third_party/CMakeLists.txt": """
        add_library(benchmark src/benchmark.cc)
        target_include_directories(benchmark PUBLIC include)
        add_library(benchmark_main src/benchmark_main.cc)
        target_link_libraries(benchmark_main benchmark)
        add_library(benchmark::benchmark_main ALIAS benchmark_main)
        add_executable(basic_test test/basic_test.cc)
        target_link_libraries(basic_test benchmark)""",
}


def cmake(getting):
    return {"CMakeLists.txt": f"""
        cmake_minimum_required(VERSION 3.14)
        project(demo CXX)
        set(CMAKE_CXX_FLAGS_RELEASE -O0)
        {getting}
        add_executable(suite suite.cc cost.cc)
        target_link_libraries(suite benchmark::benchmark_main)"""}


def cost(value):
    return {"cost.cc": f"int cost() {{ return {value}; }}\n"}


def need_the_library():
    if run("pkg-config", "benchmark", code=None).returncode:
        pytest.skip("Google Benchmark is not installed")


def diff(project, **options):
    return project.diff("HEAD", "--metric", "manual.time", **options)


def ratios(done):
    return {row["name"]: round(row["ratio"], 6) for row in done.result["cases"]
            if row["metric"] in ("manual.time", "user.cost")}


@pytest.fixture
def project(tmp_path):
    need("c++")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    return project.write({"suite.cc": SUITE, **cost(100)})


@pytest.mark.parametrize("files, layouts", [
    (cmake("find_package(benchmark REQUIRED)"), 1),
    ({**CARRIED, **cmake("""include(FetchContent)
        FetchContent_Declare(benchmark URL "${CMAKE_SOURCE_DIR}/third_party")
        FetchContent_MakeAvailable(benchmark)""")}, 1),
    ({**CARRIED, **cmake("add_subdirectory(third_party)"),
      "suite.cc": SUITE.replace('"benchmark/', '"third_party/include/benchmark/')}, 2),
], ids=["find_package", "FetchContent", "add_subdirectory"])
def test_a_cmake_project_is_gated_unchanged(project, files, layouts):
    need("cmake")
    if len(files) == 1:
        need_the_library()
    project.commit(files).write(cost(105))
    done = diff(project, build=None, layouts=layouts, code=1)
    assert ratios(done) == {"work/manual_time": 1.05}


BOTH = (f"{COMPILE} && $CXX -O0 -c suite.cc cost.cc && "
        "$CXX suite.o cost.o -l:libbenchmark_main.a $(pkg-config --libs benchmark) -o suite")


def test_a_suite_is_gated_beside_the_projects_tare_benchmarks(project):
    need_the_library()
    project.start().write(cost(105))
    assert ratios(diff(project, build=BOTH, code=1)) == {"work": 1, "work/manual_time": 1.05}


def test_a_suite_that_does_not_build_on_tare_is_no_pass_unless_it_is_left_out(project, tmp_path):
    need_the_library()
    project.start({"suite.cc": SUITE + "benchmark::internal::Statistics *lacking;\n"})
    done = project.diff("HEAD", "--markdown", tmp_path / "summary", build=BOTH, code=3)
    assert not done.result["passed"]
    for report in done.stderr, done.result["missing"][0], (tmp_path / "summary").read_text():
        assert "Statistics" in report and "TARE_GBENCH=0" in report
    done = project.diff("HEAD", build=BOTH, env={"TARE_GBENCH": 0})
    assert ratios(done) == {"work": 1} and "real Google Benchmark: suite" in done.stderr


def test_a_build_that_goes_round_the_stand_ins_is_told_how_not_to(project):
    need_the_library()
    build = f"{shutil.which('c++')} suite.cc cost.cc -lbenchmark_main -lbenchmark -pthread -o suite"
    done = diff(project.start(), build=f"{COMPILE} && {build}", code=3)
    assert "real Google Benchmark: suite" in done.stderr and "calls $CXX" in done.stderr


def test_a_projects_own_header_and_library_of_those_names_are_left_alone(project):
    project.commit({"bench.c": BENCH, "kernel.c": kernel(100), "own/benchmark/benchmark.h": "",
                    "own.cc": "#include <benchmark/benchmark.h>\nint benchmark;\n"})
    build = ("$CXX -Iown -c own.cc && ar rc libbenchmark.a own.o && "
             + COMPILE.replace("-o bench", "-Wl,--require-defined=benchmark "
                                           "-L. -lbenchmark -o bench"))
    assert ratios(project.diff("HEAD", build=build)) == {"work": 1}
