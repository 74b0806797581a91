"""The example suite in benchmarks/ works, and so does every whole C file in the manual."""
import os
import re

import pytest
from cases import median
from harness import BUILD, CFLAGS, LIBS, SOURCE, by_name, measure, need, run

KERNELS = BUILD / "benchmarks" / "kernels"
STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
built = pytest.mark.skipif(not KERNELS.exists(), reason="the examples are disabled in this build")


@built
def test_every_example_passes_its_checks_from_any_folder(tmp_path):
    cases = by_name(measure(KERNELS, "--dry-run", cwd=tmp_path))
    assert {"copy/64", "fnv1a/16", "qsort/n=8", "reduce/threads=2", "dot"} <= set(cases)
    for case in cases.values():
        assert case["status"] == "ok" or "this CPU lacks" in case["reason"]
        assert not case["warnings"] and "full" in case["tags"]


@built
def test_the_compressors_report_ratio_and_throughput():
    names = run(KERNELS, "--list").stdout.split()
    filters = [f"--filter={name}" for name in names if re.match("lz4_compress|deflate", name)]
    if not filters:
        pytest.skip("neither LZ4 nor zlib is installed")
    for case in measure(KERNELS, *filters, "--processes", 1, "--samples", 1)["cases"]:
        size = (SOURCE / "benchmarks/corpus" / case["args"][0]["value"]).stat().st_size
        assert median(case, "user.ratio") > 1.5
        assert median(case, "wall.bytes-per-second") == pytest.approx(
            1e9 * size / median(case, "wall.time"), rel=1e-5)


def blocks(language):
    """The manual's code in that language that is a whole file: it includes a header."""
    for page in [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
            if re.search("^#include", block[1], re.M):
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(block[1], id=f"{page.name}:{line}")
    # A guide builds up one file.
    for page in sorted(SOURCE.glob("docs/guides/*.md")):
        code = "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"),
                                  re.M | re.S))
        if code:
            yield pytest.param(code, id=page.name)


def test_the_manual_has_code_to_check():
    assert len(list(blocks("c"))) >= 8


@pytest.mark.parametrize("code", list(blocks("c")))
def test_the_manuals_c_compiles_cleanly_and_its_cases_run(code, tmp_path):
    (tmp_path / "page.c").write_text(code, encoding="utf-8")
    compiler = [os.environ.get("CC", "cc"), *STRICT, *CFLAGS, "page.c"]
    if not re.search(r"\b(TARE_)?(BENCHMARK|REGISTER)\(|\btare_main\(", code):
        run(*compiler, "-c", cwd=tmp_path)
        return
    run(*compiler, *LIBS, "-o", "page", cwd=tmp_path)
    # Pages that read a corpus look for it in the working directory.
    cases = measure(tmp_path / "page", "--dry-run", cwd=SOURCE / "benchmarks")["cases"]
    assert "ok" in {case["status"] for case in cases}
    assert not any(case["warnings"] for case in cases)


@pytest.mark.parametrize("code", list(blocks("cpp")))
def test_the_manuals_cpp_compiles_cleanly_and_its_cases_run(code, tmp_path):
    need("c++")
    (tmp_path / "page.cc").write_text(code, encoding="utf-8")
    compiler = [os.environ.get("CXX", "c++"), "-std=c++17", *STRICT, *CFLAGS, "page.cc"]
    run(*compiler, *LIBS, "-o", "page", cwd=tmp_path)
    assert {case["status"] for case in measure(tmp_path / "page", "--dry-run")["cases"]} == {"ok"}
