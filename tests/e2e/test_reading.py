"""Results files as people save, edit and break them, and the limits on their size."""
import json
import resource
import sys

import pytest

from documents import COMPAT, case, change, comparison, results, save, table, times, validate
from harness import SANITIZE, tare

TEXT = json.dumps(results(case("é🙂", 41.5, processes=3)), indent=1, ensure_ascii=False)
HEAD = '{"format": "tare-results", "version": 1, '


def refusal(path, **options):
    done = tare("export", path, "--format", "csv", code=2, **options)
    assert done.stdout == "" and str(path) in done.stderr
    return done.stderr


def with_time(**time):
    return results({"name": "a", "instruments": {"wall": {"time": time}}})


@pytest.mark.parametrize("name", sorted(path.name for path in COMPAT.iterdir()))
def test_the_stored_files_match_the_schemas(name):
    assert validate((COMPAT / name).read_text())["version"] == 1


@pytest.mark.parametrize("data", [
    b"\xef\xbb\xbf" + TEXT.encode(),
    b"\xff\xfe" + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
    b"\xfe\xff" + TEXT.encode("utf-16-be"),
    b'[1/2] Running {x}\n{"level": "info"}\nopen {"quote\n\xff\n' + TEXT.encode() + b"\ndone {1}\n",
    json.dumps(json.loads(TEXT), sort_keys=True).encode(),
    TEXT.replace('"warnings"', '"reason": null, "later": {"a": [1, null]}, "warnings"').encode(),
    b"\xff\xfe" + ("\ud83d log\n" + TEXT).encode("utf-16-le", "surrogatepass") + b"\n",
    TEXT.replace('"warnings"', '"//": 1, "//": 2, "line": null, "line": 3, "warnings"').encode(),
    TEXT.replace('"context": {', '"context": {"id": 123456789012345678901234567890').encode(),
], ids=["mark", "powershell", "big-endian", "logs", "sorted-ascii", "unknown-keys", "broken-utf-16",
        "repeated-keys", "long-integer"])
def test_the_form_of_a_file_changes_nothing(tmp_path, data):
    (tmp_path / "in.json").write_bytes(data)
    assert times(tmp_path / "in.json")["é🙂"]["median"] == "41.5"


@pytest.mark.parametrize("name, read", [
    (b"a\xff", r"a\xff"), (rb"a\u0000", r"a\u0000"), (rb"\ud83da\ude42", r"\ud83da\ude42"),
    (rb"\ud83d\ude42", "🙂"), (rb"\\u0000", r"\u0000")])
def test_what_utf8_cannot_hold_is_spelled_out(tmp_path, name, read):
    (tmp_path / "in.json").write_bytes(TEXT.encode().replace("é🙂".encode(), name))
    assert list(times(tmp_path / "in.json")) == [read]


def test_numbers_are_written_short_and_exact_and_names_stay_text(tmp_path):
    whole = with_time(median=41.2, mean=0.1 + 0.2, samples=[[1e-7, 3, 1e300]])
    whole["cases"][0]["name"] = '"<41.200000000000003\x9bé'
    text = tare("merge", save(tmp_path, {**whole, "shard": {"index": 1, "count": 1}})).stdout
    [line] = [line for line in text.splitlines() if '"median"' in line]
    assert line.startswith(r'  {"name": "\"\u003c41.200000000000003\u009bé"')
    assert '"median": 41.2, "mean": 0.30000000000000004,' in line
    assert json.loads(text)["cases"][0]["instruments"]["wall"]["time"]["samples"] == [
        [1e-7, 3, 1e300]]


def test_standard_input_is_a_file():
    assert "41.5" in tare("export", "-", "--format", "csv", input=TEXT).stdout


@pytest.mark.parametrize("unit, value", [
    ("ns", 2e6), ("us", 2e3), ("µs", 2e3), ("ms", 2), ("s", .002)])
def test_times_are_read_in_nanoseconds(tmp_path, unit, value):
    row = times(save(tmp_path, with_time(unit=unit, samples=[[value], [value]])))["a"]
    assert (row["unit"], row["median"], row["max"]) == ("ns", "2000000", "2000000")


def test_a_median_alone_gets_no_interval(tmp_path):
    row = times(save(tmp_path, with_time(median=7)))["a"]
    assert (row["median"], row["ci_low"], row["samples"]) == ("7", "", "")


def test_a_failed_case_has_no_time_even_if_one_is_stored(tmp_path):
    [row] = table(save(tmp_path, results(case("a", 0, status="failed"))))
    assert (row["status"], row["median"]) == ("failed", "")


def test_a_comparison_that_says_it_failed_never_reads_as_a_pass(tmp_path):
    path = save(tmp_path, comparison(change("a"), passed=False))
    assert tare("export", path, "--format", "markdown").stdout.startswith("### Not proven")


@pytest.mark.parametrize("text, cause", [
    ("", "1:1: the file is empty"),
    ("name,time\na,1\n", "no JSON object"),
    ('{"results": [{"name": "ls"}]}', "has neither"),
    ('{"benchmarks": [{"name": "a", "stats": {}}]}', "not Google Benchmark's"),
    (TEXT[:200], "truncated"),
    (TEXT + TEXT, "second set of results"),
    (TEXT + "]}", "brackets don't match"),
    ('{"cases": 3, "format": "tare-results", "version": 2}', "version is 2, which is newer"),
    ('{"format": "tare-comparison", "version": 7}', "upgrade tare"),
    ('{"format": "tare-results", "cases": []}', '"version" must be'),
    (HEAD + '\n"cases": [\n  {"name": é}]}', "in.json:3:12: invalid token"),
    (HEAD + '"cases": [\0]}', "a zero byte"),
    (HEAD + '"cases": [}\n' + TEXT, "in.json:1:52: unexpected token"),
    (TEXT + TEXT[:200], "second set of results"),
    (HEAD + '"cases": [{"name": "a"}, {"name": 5}]}', 'case 2: expected a string for "name"'),
    (json.dumps(results(case("a"), case("b", line=-1))), 'in.json: case 2 (b): "line" can'),
    (json.dumps(with_time(p95="7")),
     'in.json: case 1 (a): in "wall.time": expected a finite number for "p95", but found a string'),
    (json.dumps(comparison(change("a", fails="no"))), 'row 1 (a): expected true or false for "f'),
    ('{"benchmarks": [{"name": "a", "real_time": 1, "iterations": 1.5}]}',
     'row 1 (a): "iterations" must be a whole number'),
    (HEAD + '"cases": [], "cases": []}', '"cases" is given twice'),
    (HEAD + '"instruments": []}', 'has no "cases"'),
    (json.dumps(results(case("a"), case("b"), case("a"))), "cases 1 and 3 are both named a"),
    (json.dumps(results(case("a", status="fine"))), "not one of ok, skipped"),
    (json.dumps(with_time(median=float("nan"))), "a finite number"),
    (json.dumps(with_time(median=1, unit="min")), "not one of ns, us, ms, s"),
    (json.dumps(with_time(median=1e308, unit="s")), "too large"),
    (json.dumps(with_time(samples=[1, 2])), "an array for each process"),
    (json.dumps(results(shard={"index": 3, "count": 2})), "no shard 3 of 2"),
    (json.dumps(comparison(change("a"), change("a"))), "rows 1 and 2"),
], ids=lambda value: value if len(value) < 35 else "")
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "in.json").write_text(text)
    assert cause in refusal(tmp_path / "in.json")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.json")
    assert "directory" in refusal(tmp_path)


def test_an_error_cannot_drive_the_terminal(tmp_path):
    message = refusal(save(tmp_path, results(case("\x1b[2J"), case("\x1b[2J"))))
    assert "\\x1b[2J" in message and "\x1b" not in message


def capped(megabytes, seconds=10):
    """A sanitizer reserves terabytes of addresses, so under one only time is capped."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds * (6 if SANITIZE else 1),) * 2)
        if not SANITIZE and sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)
    return cap


def numbered(pattern, count):
    return ",".join(pattern % i for i in range(count))


EXCESSES = {
    "maximum parsing depth": lambda: HEAD + '"later": ' + "[" * 1000000,
    'limit of 1000000 items in "tags"':
        lambda: HEAD + '"cases": [{"name": "a", "tags": [' + '"",' * 1000000 + '""]}]}',
    "limit of 1000 metrics": lambda: json.dumps(results(
        {"name": "a", "instruments": {"i": dict.fromkeys(range(99999), {})}})),
    "a has more than the limit of 1000 metrics":
        lambda: '{"benchmarks": [{"name":"a","real_time":1,' + numbered('"%d":1', 99999) + "}]}",
}


@pytest.mark.parametrize("limit", EXCESSES)
def test_a_file_past_a_limit_is_refused_within_a_cap(tmp_path, limit):
    (tmp_path / "in.json").write_text(EXCESSES[limit]())
    assert limit in refusal(tmp_path / "in.json", preexec_fn=capped(512))


@pytest.mark.skipif(bool(SANITIZE) or sys.platform != "linux", reason="memory can't be capped")
@pytest.mark.parametrize("filling", ["1," * 5000000 + "1", '"' + "a" * 20000000 + '"'],
                         ids=["values", "string"])
def test_running_out_of_memory_names_the_file(tmp_path, filling):
    (tmp_path / "in.json").write_text(HEAD + '"cases": [], "later": [' + filling + "]}")
    done = tare("export", "in.json", "--format", "csv", code=3, cwd=tmp_path, preexec_fn=capped(64))
    assert (done.stdout, done.stderr) == ("", "tare: out of memory while reading in.json\n")


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "in.json", "wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    assert "limit of 1024 MiB" in refusal(tmp_path / "in.json", preexec_fn=capped(64))


def test_a_long_log_of_broken_json_is_passed_over_quickly(tmp_path):
    (tmp_path / "in.json").write_text('{"a": oops}\n' * 300000 + TEXT)
    done = tare("export", tmp_path / "in.json", "--format", "csv", preexec_fn=capped(128, 3))
    assert "41.5" in done.stdout
