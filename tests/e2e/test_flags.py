"""Choosing cases, and bad usage."""
import pytest

from harness import CFLAGS, LIBS, build, need, run, suite, tare

FAULTS = suite("faults")
CASE = "#include <tare.h>\nBENCHMARK(same) { TARE_LOOP(state) {} }\n"


def listed(program, *flags):
    return run(program, "--list", *flags).stdout.split()


@pytest.mark.parametrize("flags, names", [
    (["--filter", "spoils"], ["spoils/1", "spoils/2"]),
    (["--filter=*st"], ["first", "last"]),
    (["--filter", "last", "--filter", "first"], ["first", "last"]),
    (["--filter", "fixture/*", "--exclude", "*/[12]"], ["fixture/0", "fixture/3"]),
    (["--filter", "odd/[é]"], ["odd/[é]"])])
def test_filters_keep_the_order_of_declaration(flags, names):
    assert listed(FAULTS, *flags) == names


@pytest.mark.parametrize("flags", [["--filter", "firs"], ["--tag", "none"], ["--exclude", "*"]])
def test_matching_nothing_is_missing_evidence(flags):
    assert "no case matches" in run(FAULTS, *flags, code=3).stderr


@pytest.mark.parametrize("flags, words", [
    (["--fitler", "x"], "did you mean --filter?"),
    (["--iter=3"], "did you mean --iterations?"),
    (["-json", "x"], "did you mean --json?"),
    (["--benchmark_filter=x"], "did you mean --filter?"),
    (["--zzzzzzzz"], "--help lists the flags"),
    (["--time"], "--time needs a value"),
    (["--json", "--list"], "--json needs a value"),
    (["--list=yes"], "takes no value"),
    (["--time", "0,5"], "'0,5' is not a time"),
    (["--time", "nan"], "is not a time"),
    (["--timeout", "-1"], "is not a time"),
    (["--samples", "0"], "above 0"),
    (["--processes", "99999999999999999999"], "--processes"),
    (["--seed", "-1"], "--seed"),
    (["--shard", "0/2"], "I from 1 to N"),
    (["--shard", "3/2"], "I from 1 to N"),
    (["--cpu", "100000"], "--cpu"),
    (["--instruments", "wal"], "did you mean wall?"),
    (["--events", "cycels"], "cycles"),
    (["--events", "@absent"], "absent: No such file"),
    (["--plugin", "absent.so"], "absent.so"),
    (["first"], "use --filter")])
def test_bad_usage_names_its_cause(flags, words):
    assert words in run(FAULTS, *flags, code=2).stderr


def test_help_has_examples_and_runs_nothing():
    for done in (run(FAULTS, "--help"), tare("compare", "-h"), tare("--help")):
        assert "Examples:" in done.stdout and not done.stderr
    assert "did you mean compare?" in tare("comapre", code=2).stderr


def test_two_cases_with_one_name_give_both_places(tmp_path):
    other = tmp_path / "other.c"
    other.write_text("\n" + CASE)
    message = run(build(tmp_path, CASE, other), code=2).stderr
    assert "'same'" in message and "bench.c:2" in message and "other.c:3" in message


def test_cases_in_a_static_archive_get_the_cure(tmp_path):
    need("ar")
    (tmp_path / "case.c").write_text(CASE)
    run("cc", *CFLAGS, "-c", "case.c", cwd=tmp_path)
    run("ar", "rcs", "cases.a", "case.o", cwd=tmp_path)
    run("cc", *CFLAGS, "cases.a", *LIBS, "-o", "bench", cwd=tmp_path)
    message = run(tmp_path / "bench", code=3).stderr
    assert "nothing registered" in message and "link_whole" in message


def test_shards_cover_the_suite_once_and_keep_related_cases_together(tmp_path):
    program = build(tmp_path, """#include <tare.h>
        #define EMPTY { TARE_LOOP(state) {} }
        BENCHMARK(fast, .args = TARE_ARGS(1, 2, 3), .baseline = "base") EMPTY
        BENCHMARK(plain, .args = TARE_RANGE(NULL, 1, 9, 1)) EMPTY
        BENCHMARK(base, .args = TARE_ARGS(1, 2, 3)) EMPTY
        BENCHMARK(sweep, .args = TARE_FIT(TARE_ARGS(1, 2, 3))) EMPTY""")
    assert listed(program, "--filter", "fast/2") == ["fast/2", "base/2"]
    for count in (1, 2, 3, 7, 30):
        shards = [listed(program, "--shard", f"{i + 1}/{count}") for i in range(count)]
        assert sorted(sum(shards, [])) == sorted(listed(program))
        assert max(map(len, shards)) - min(map(len, shards)) <= 3
        for names in shards:
            assert all((f"fast/{n}" in names) == (f"base/{n}" in names) for n in (1, 2, 3))
            assert sum(name.startswith("sweep") for name in names) in (0, 3)
