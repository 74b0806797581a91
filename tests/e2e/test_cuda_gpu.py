"""The cuda instrument on a real GPU. Its times are held only to bounds that the kernels ensure."""
import pytest

from cases import assert_failed, median, metric
from harness import CFLAGS, LIBS, SOURCE, by_name, measure, need, run, strict_json, tare

LENGTH = 200000
BRIEF = ["--quick", "--processes=1", "--samples=3", "--iterations=10"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need("nvcc", "nvidia-smi")
    if "GPU 0" not in run("nvidia-smi", "-L", code=None).stdout:
        pytest.skip("there is no GPU")
    folder = tmp_path_factory.mktemp("gpu")
    for name, second in ("old", 1), ("slower", 2):
        run("nvcc", "-O2", "-arch=native", CFLAGS[0], f"-DSECOND={second}",
            SOURCE / "tests/e2e/gpu_cases.cu", *(word for word in LIBS if word != "-pthread"),
            "-lcuda", "-o", folder / name)
    return folder


def case(folder, name, *flags, code=0):
    return by_name(measure(folder / "old", "--filter", name, *BRIEF, *flags, code=code))[name]


@pytest.mark.parametrize("name, launches", [
    ("pair", 2), ("waiting", 1), ("graph", 3), ("helper", 1), ("own_context", 1), ("paused", 1)])
def test_each_launch_in_the_loop_is_counted_and_waited_for(folder, name, launches):
    result = case(folder, name)
    assert median(result, "cuda.launches") == launches
    assert launches * LENGTH <= median(result, "cuda.time") <= median(result, "wall.time")


def test_kernels_that_overlap_count_once(folder):
    time = metric(case(folder, "streams"), "cuda.time")
    assert LENGTH <= time["median"] < 2 * LENGTH <= time["parts"]["first()"]


def test_copies_and_fills_are_timed_but_are_no_launches(folder):
    copies = case(folder, "copies")
    assert set(metric(copies, "cuda.time")["parts"]) == {"[copy]", "[fill]"}
    assert median(copies, "cuda.launches") == 0


def test_a_cold_kernel_waits_for_memory(folder):
    warm, cold = (median(case(folder, "cached", *flags), "cuda.time") for flags in ([], ["--cold"]))
    assert cold > 1.2 * warm


@pytest.mark.parametrize("name, words", [("refused", "CUDA refused"), ("crash", "illegal memory")])
def test_work_that_is_refused_or_crashes_fails_the_case(folder, name, words):
    assert_failed(case(folder, name, code=3), words)


def test_a_slower_kernel_is_named(folder):
    rows = strict_json(tare("compare", folder / "old", folder / "slower", "--filter=pair",
                            "--json=-", code=1).stdout)["cases"]
    row = next(row for row in rows if row["metric"] == "cuda.time")
    assert (row["verdict"], row["functions"][0]["name"]) == ("regressed", "second()")
