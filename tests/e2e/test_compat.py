"""Programs that follow the manual of 1.0 keep working, and so do the files that it stored."""
import re

import pytest

from documents import COMPAT
from harness import BUILD, CFLAGS, SOURCE, by_name, measure, run, strict_json, tare


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    (folder / "corpus").mkdir()
    (folder / "corpus" / "a.txt").write_text("text")
    run("cc", "-O2", "-std=c11", "-Wall", "-Wextra", "-Werror", *CFLAGS,
        SOURCE / "tests" / "suites" / "client.c", f"-L{BUILD}", "-ltare", f"-Wl,-rpath,{BUILD}",
        "-o", folder / "client")
    return folder / "client"


def test_a_program_written_for_1_0_gives_the_same_results(client):
    results = measure(client, "--time", 1, "--processes", 2, "--samples", 2, "--iterations", 5,
                      "--timeout", 60, "--seed", 1, "--shard", "1/1", "--exclude", "none",
                      "--scope", "process", cwd=client.parent)
    cases = by_name(results)
    medians = {
        f"{id}.{name}": metric["median"]
        for id, metrics in cases["sum/n=8/a b"]["instruments"].items()
        for name, metric in metrics.items()
        if id in ("manual", "user", "ticks")
    }
    assert medians == {
        "manual.time": 40,
        "manual.bytes-per-second": 2e8,
        "manual.items-per-second": 5e7,
        "user.adds": 1e8,
        "user.total": 1242,
        "ticks.count": 3,
    }
    assert cases["quick/n=8/a b"]["speedup"]["ratio"] == pytest.approx(4)
    assert cases["threads/threads=2"]["output"] == "30996e9da41b8108"
    assert cases["files/file=a.txt"]["reason"] == "read corpus/a.txt"
    assert cases["counters/0"]["reason"] == "counted"
    assert [fit["complexity"] for fit in results["fits"]] == ["n^2"]


def test_two_runs_that_1_0_stored_show_their_doubling():
    done = tare("compare", COMPAT / "run-1.0.json", COMPAT / "doubled-1.0.json", "--json", "-",
                code=1)
    rows = [row for row in strict_json(done.stdout)["cases"] if "ratio" in row]
    assert len(rows) == 7 and {row["verdict"] for row in rows} == {"regressed"}


def test_the_version_the_export_map_and_the_changelog_agree():
    version = tare("--version").stdout.split()[1]
    assert re.search(r"^## (\S+)", (SOURCE / "CHANGELOG.md").read_text(), re.M)[1] == version
    assert f"version: '{version}'" in (SOURCE / "meson.build").read_text()
    nodes = re.findall(r"^TARE_(\S+) \{", (SOURCE / "packaging/tare.map").read_text(), re.M)
    assert version.startswith(f"{nodes[-1]}.")


@pytest.mark.parametrize("name, words", [
    ("singles-1.1.json", ["latency,p99", "alloc,peak", "too short for the clock"]),
    ("commands-1.1.json", ["gzip -1", "rusage,peak-memory"]),
    ("device-1.1.json", ["opencl,time", "opencl,launches"]),
    ("memory-1.1.json", ["alloc.peak", "regressed"])])
def test_what_1_1_stored_opens_whole(name, words):
    table = tare("export", COMPAT / name, "--format=csv").stdout.replace(".", ",")
    assert all(word.replace(".", ",") in table for word in words)
    assert "</html>" in tare("report", COMPAT / name, "--html", "-").stdout


def test_a_stored_rows_functions_keep_their_unit():
    assert "1.00 kB" in tare("export", COMPAT / "memory-1.1.json", "--format=markdown").stdout
