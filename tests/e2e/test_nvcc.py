"""`tare diff` on builds by nvcc. The costs are stated, so no GPU is needed."""
import pytest

from harness import need
from projects import BENCH, FLAGS, LINK, Project, costs, kernel

DEVICE_CODE = "__global__ void twice(float *x) { *x *= 2; }\n"
SUITE = DEVICE_CODE + """
#include <benchmark/benchmark.h>
static void work(benchmark::State &state)
{
    for (auto _ : state)
        state.SetIterationTime(COST * 1e-6);
}
BENCHMARK(work)->UseManualTime();
BENCHMARK_MAIN();
"""


@pytest.fixture
def project(tmp_path):
    need("nvcc")
    project = Project(tmp_path, "project")
    project.cache = tmp_path / "cache"
    return project


def test_a_link_of_nvccs_own_temporary_files_is_repeated_in_other_layouts(project):
    link = [*LINK[:-1], "-Xlinker", LINK[-1].replace("-Wl,-rpath,", "-rpath=")]
    project.commit({"bench.cu": DEVICE_CODE + BENCH, "kernel.cu": kernel(100)})
    done = project.write({"kernel.cu": kernel(110)}).diff(
        "HEAD", build=f"nvcc -O2 {FLAGS[0]} bench.cu kernel.cu {' '.join(link)} -o bench",
        layouts=4, code=1)
    assert costs(done) == (100, 110)
    assert len({view["offset"] for view in project.seen(110)}) > 1
    assert "tmpxft" not in done.stdout


def test_a_google_benchmark_suite_in_a_cu_file_is_gated(project):
    need("cmake")
    project.commit({"suite.cu": SUITE.replace("COST", "100"), "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        set(CMAKE_CUDA_ARCHITECTURES 80)
        project(demo CXX CUDA)
        find_package(benchmark REQUIRED)
        add_executable(suite suite.cu)
        target_link_libraries(suite benchmark::benchmark)"""})
    done = project.write({"suite.cu": SUITE.replace("COST", "300")}).diff(
        "HEAD", "--metric=manual.time", build=None, layouts=2, code=1)
    assert [round(row["ratio"], 6) for row in done.result["cases"]
            if row["metric"] == "manual.time"] == [3]
