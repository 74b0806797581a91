"""Ten times the cases cost at most twelve times the work, counted in instructions by Valgrind."""
import re

import pytest

from documents import case, change, comparison, results, save
from harness import SANITIZE, TARE, need, run


def run_of(count, first=0, **more):
    return results(*(case(f"case/{i}", processes=1) for i in range(first, first + count)), **more)


def gbench_of(count):
    return {"benchmarks": [{"name": f"case/{i}", "real_time": 1.5} for i in range(count)]}


def shards_of(count):
    return [run_of(count // 2, i * count, shard={"index": i + 1, "count": 2}) for i in range(2)]


JOBS = {
    "run": (["report", "--html", "-"], lambda count: [run_of(count)]),
    "history": (["report", "--html", "-"], lambda count: [run_of(count)] * 2),
    "comparison": (["report", "--html", "-"],
                   lambda count: [comparison(*(change(str(i)) for i in range(count)))]),
    "import": (["export", "--format", "gbench"], lambda count: [gbench_of(count)]),
    "merge": (["merge"], shards_of),
}


@pytest.mark.skipif(bool(SANITIZE), reason="Valgrind can't run a sanitized program")
@pytest.mark.parametrize("job", JOBS)
def test_the_cost_is_linear_in_the_cases(tmp_path, job):
    need("valgrind", "strip")
    run("strip", "-S", "-o", tmp_path / "tare", TARE)  # older Valgrinds reject clang's debug data
    command, documents_of = JOBS[job]

    def instructions(count):
        paths = [save(tmp_path, made, f"{i}.json") for i, made in enumerate(documents_of(count))]
        # `meson test` has glibc overwrite freed memory, which would be counted as tare's work.
        run("valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts",
            "./tare", *command, *paths, cwd=tmp_path, env={"MALLOC_PERTURB_": 0})
        return int(re.search(r"^summary: (\d+)", (tmp_path / "counts").read_text(), re.M)[1])

    assert 5 < instructions(4000) / instructions(400) <= 12
