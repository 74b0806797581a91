"""Commands as cases, under `tare time` and `tare compare`."""
import os
import pty
import signal
import subprocess
import sys

import pytest

from harness import TARE, by_name, need, readings, run, strict_json, tare
from processes import eventually, is_gone

FEW = ["--processes=2", "--samples=1"]
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a command's threads")

# It notes its run in a folder, does what its argument asks, and spins for MS ms of CPU time.
SPIN = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static void *spin(void *ms)
{
    struct timespec now;
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < (long)ms);
    return NULL;
}

static volatile int continued;
static void note(int signal) { continued = 1; }

int main(int argc, char **argv)
{
    const char *does = argv[argc - 1];
    char name[32];
    pthread_t thread;

    sprintf(name, "runs/%d", (int)getpid());
    symlink(argv[0], name);
    if (!strcmp(does, "sleeps"))
        usleep(30000);
    if (!strcmp(does, "threads"))
        pthread_create(&thread, NULL, spin, (void *)30);
    if (!strcmp(does, "listens"))
        socket(AF_UNIX, SOCK_STREAM, 0);
    if (!strcmp(does, "writes"))
        fopen("out", "w");
    if (!strcmp(does, "renames") && !symlink("x", name + 5))
        rename(name + 5, "brief");
    if (!strcmp(does, "locks") && symlink("held", ".unseen/lock"))
        return 5;
    if (!strcmp(does, "allocates"))
        printf("%d\n", *(volatile char *)memset(malloc(argc << 24), 1, argc << 24));
    if (!strcmp(does, "minds") && strstr(argv[0], "/new")) {
        signal(SIGCONT, note);
        spin((void *)(long)MS);
        spin((void *)(continued * 5L * MS));
    }
    if (!strcmp(does, "follows")) {
        unlink(".unseen/next");
        symlink(argv[0], ".unseen/next");
        spin((void *)20);
        execl(".unseen/next", argv[0], "doubles", NULL);
    }
    spin((void *)(!strcmp(does, "doubles") ? 2L * MS : strcmp(does, "lasts") ? (long)MS : 500));
    if (!strcmp(does, "locks"))
        unlink(".unseen/lock");
    return 0;
}
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    for name, ms in ("old", 30), ("new", 30), ("slow", 60):
        run("cc", "-O0", "-w", f"-DMS={ms}", "-xc", "-", "-pthread", "-o", folder / name,
            input=SPIN)
    return folder


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / ".unseen").mkdir()
    return tmp_path


def time_it(*words, code=0, **options):
    return strict_json(tare("time", "--json=-", *FEW, *words, code=code, **options).stdout)


def compare(old, new, command, *flags, code=None):
    return strict_json(tare("compare", old, new, "--command", command, "--json=-", "--explain=0",
                            *flags, code=code).stdout)


def sides(here, old, new):
    (here / "old").write_text(old)
    (here / "new").write_text(new)
    return "old", "new"


def parsed(document, name="n"):
    return {case: metrics[name]["median"] for case, metrics in readings(document, "user").items()}


def test_later_commands_are_variants_of_the_first_and_may_print_anything():
    first, second, third = time_it("echo a", "echo b", "echo a")["cases"]
    assert (second["baseline"], third["name"]) == ("echo a", "echo a #2")
    assert second["speedup"]["ratio"] > 0 and "speedup" not in first
    assert first["output"] == third["output"] != second["output"]


def test_a_command_may_follow_two_dashes():
    assert parsed(time_it("--parse=n=a (.*)", "--", "echo", "a 7")) == {"echo 'a 7'": 7}


def test_a_shell_is_used_only_where_one_is_needed(here):
    (here / "parent").write_text('#!/bin/sh\n[ "$(ps -o comm= -p $PPID)" = tare ]; echo $?\n')
    (here / "parent").chmod(0o755)
    need("ps")
    assert parsed(time_it("./parent 'a > b' \"c;\"", "./parent; exit", "A=1 ./parent && :",
                          "cd . && ./parent && :", "--parse=n=(.)")) == {
        "./parent 'a > b' \"c;\"": 0, "./parent; exit": 1, "A=1 ./parent && :": 1,
        "cd . && ./parent && :": 1}


def test_the_shells_cost_is_taken_off_and_every_process_is_counted():
    need("valgrind")
    if os.environ.get("TARE_SANITIZE", "none") != "none" or sys.platform != "linux":
        pytest.skip("Valgrind can't run here")
    counts = [metrics["instructions"]["median"] for metrics in readings(time_it(
        "seq 9999", "seq 9999 > /dev/null", "(seq 9999; :); seq 9999", "--instruments=callgrind",
        "--processes=1"), "callgrind").values()]
    assert counts[1] == pytest.approx(counts[0], rel=0.04)
    assert counts[2] == pytest.approx(2 * counts[0], rel=0.04)


def test_setup_runs_once_and_prepare_before_every_run(here):
    time_it("echo run >> log", "--setup=echo setup >> log", "--prepare=echo prepare >> log",
            "--warmup=3")
    assert (here / "log").read_text().split() == ["setup", *["prepare", "run"] * 5]


def test_each_value_makes_a_case_and_each_run_has_its_own_setup():
    document = time_it("cat data", "--setup=echo {n} > data", "--parameter=n=1, 20",
                       "--parse=n=(.+)")
    assert parsed(document) == {"cat data (n=1)": 1, "cat data (n=20)": 20}
    assert all(set(case["instruments"]["user"]["n"][key] for key in ("min", "max")) ==
               {case["args"][0]["value"]} for case in document["cases"])


def test_parameters_multiply_and_a_command_without_one_is_not_repeated():
    cases = time_it("echo {a}", "echo {a}{b}", "--parameter=a=1,2", "--parameter=b=x,y")["cases"]
    assert [(case["name"], case.get("baseline")) for case in cases] == [
        ("echo 1", None), ("echo 1x", "echo 1"), ("echo 1y", "echo 1"),
        ("echo 2", None), ("echo 2x", "echo 2"), ("echo 2y", "echo 2")]


def test_every_run_gets_all_of_its_input_and_never_tares_own(here):
    (here / "in").write_text("12345")
    assert parsed(time_it("wc -c", "--input=in", "--parse=n=([0-9]+)")) == {"wc -c": 5}
    assert parsed(time_it("wc -c", "--parse=n=([0-9]+)", input="abc")) == {"wc -c": 0}


@pytest.mark.parametrize("printed, value", [
    (r"1 MB/s, 9 MB/s\r2.5 MB/s, 8 MB/s\rdone\n", 2.5), (r"3 MB/s\r\n\r\n", 3), (r"\0004 MB/s", 4)])
def test_a_pattern_takes_its_first_match_on_the_last_line_of_either_stream(printed, value):
    assert set(parsed(time_it(f"printf '{printed}'", f"printf '{printed}' >&2",
                              "--parse=n=([0-9.]+) MB/s")).values()) == {value}


@LINUX
def test_peak_memory_and_cpu_time_are_the_whole_trees(programs):
    small, large = readings(time_it("true", f"{programs}/old allocates; :"), "rusage").values()
    assert 32 << 20 < large["peak-memory"]["median"] < 40 << 20
    assert large["cpu-time"]["median"] > 25e6 and large["minor-faults"]["median"] >= 16
    if os.environ.get("TARE_SANITIZE", "none") == "none":
        assert small["peak-memory"]["median"] < 2 << 20


@pytest.mark.parametrize("flags, status, words", [
    (["echo out; echo why >&2; exit 3"], "failed", "it exited with status 3\n  | why"),
    (["no-such-program"], "failed", "not found"),
    (["kill -SEGV $$"], "crashed", "killed by signal 11"),
    (["echo so far; sleep 600", "--timeout=1"], "timeout", "--timeout\n  | so far"),
    (["cat /dev/zero"], "failed", "over 1 GiB"),
    (["true", "--setup=false"], "failed", "its --setup exited with status 1"),
    (["true", "--prepare=exit 2"], "failed", "its --prepare exited with status 2"),
    (["cat", "--input=absent"], "failed", "'absent': No such file"),
    (["cat", "--input=runs"], "failed", "only a file"),
    (["echo fast", "--parse=n=([0-9]+)"], "failed",
     "nothing that matches '([0-9]+)', for n\n  | f"),
    (["echo 1,5", "--parse=n=(.+)"], "failed", "printed '1,5' for n, which is not a number"),
    (["echo inf", "--parse=n=(.+)"], "failed", "not a number"),
    (["echo x", "--parse=n=([0-9]*)"], "failed", "not a number"),
])
def test_a_mishap_fails_its_case_with_the_cause(flags, status, words):
    [case] = time_it(*flags, code=3)["cases"]
    assert case["status"] == status and words in case["reason"] and not case["instruments"]


@pytest.mark.parametrize("start", ["", pytest.param("setsid", marks=LINUX)])
def test_a_child_that_is_left_fails_the_case_and_is_ended(here, start):
    [case] = time_it(f"{start} sh -c 'echo $$ > pid; exec sleep 600' &", code=3)["cases"]
    assert "left" in case["reason"] and is_gone(int((here / "pid").read_text()))


def test_a_command_that_reads_the_terminal_fails_at_once(here):
    child, terminal = pty.fork()
    if child == 0:
        os.execv(TARE, [TARE, "time", "--json=out", "echo Password:; read x < /dev/tty"])
    try:
        while os.read(terminal, 4096):
            pass
    except OSError:
        pass
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
    reason = strict_json((here / "out").read_text())["cases"][0]["reason"]
    assert "waits for the terminal" in reason and "Password:" in reason


@pytest.mark.parametrize("words, message", [
    (["time"], "one or more commands"),
    (["time", " "], "empty"),
    (["time", "a", "--parse=n=[0-9]+"], "has no group"),
    (["time", "a", r"--parse=n=(\d+)"], "write [0-9]"),
    (["time", "a", "--parse=n=("], "'('"),
    (["time", "a", "--parse=n:up=(1)"], "NAME:higher=REGEX"),
    (["time", "a", "--parse=n=(1)", "--parse=n:lower=(2)"], "n is given twice"),
    (["time", "a", "--parameter=n=1"], "no command has {n}"),
    (["time", "{n}", "--parameter=n"], "NAME=LIST"),
    (["time", "a", "b", "c", "--setup=x", "--setup=y"], "2 times, for 3 commands"),
    (["time", "{build}/a"], "is for tare diff"),
    (["time", "a", "--input=/dev/stdin"], "name a file"),
    (["time", "a", "--cold"], "not for a command"),
    (["compare", "runs", "runs", "--command=a"], "write {} where"),
    (["compare", TARE, TARE, "--prepare=a"], "need a --command"),
])
def test_bad_usage_is_refused(words, message):
    assert message in tare(*words, code=2).stderr


def test_an_instrument_that_cant_see_a_command_is_no_pass():
    assert "not a command" in time_it("true", "--instruments=alloc", code=3)["missing"][0]


@pytest.mark.parametrize("direction, verdict", [("higher", "improved"), ("lower", "regressed")])
def test_a_parsed_number_gates_in_place_of_the_time_between_files_too(here, direction, verdict):
    flag = f"--parse=n:{direction}=(.+)"
    rows = compare(*sides(here, "100", "200"), "cat {}", flag, "--processes=8")["cases"]
    assert [(row["metric"], row["verdict"], round(row["ratio"], 6)) for row in rows
            if not row.get("advisory")] == [("user.n", verdict, 2)]
    for side in "old", "new":
        tare("time", "cat", "--input", side, flag, "--processes=8", f"--json={side}.json")
    row = strict_json(tare("compare", "old.json", "new.json", "--json=-",
                           code=None).stdout)["cases"][0]
    assert (row["metric"], round(row["ratio"], 6), row["input_changed"]) == ("user.n", 2, True)


@pytest.mark.parametrize("command, changed", [
    ("cat {}", True), ("cat {}; echo $$", False), ("ls {}", False), ("cat {} >&2", False)])
def test_output_is_compared_unless_it_varies_or_is_the_sides_path(here, command, changed):
    [row] = compare(*sides(here, "a", "b"), command, "--processes=3")["cases"]
    assert row.get("output_changed", False) == changed


def test_reading_files_runs_no_saved_command(here):
    tare("time", "true", *FEW, "--json=a.json")
    (here / ".tare-gate").write_text("command touch ran {}\nsetup touch ran\n")
    tare("compare", "a.json", "a.json", "--allow=undecided")
    assert not (here / "ran").exists()


def runs_of(here, side):
    return [path for path in (here / "runs").iterdir() if os.readlink(path).endswith(side)]


@LINUX
def test_a_command_that_is_bound_by_a_cpu_takes_turns_and_now_and_then_runs_alone(here, programs):
    [row] = compare(programs / "old", programs / "slow", "{}", "--processes=10")["cases"]
    assert (row["verdict"], row["pairs"]) == ("regressed", 10)
    assert 1.8 < row["ratio"] < 2.2
    assert len(runs_of(here, "slow")) - 10 - 2 in (1, 2)


@LINUX
@pytest.mark.parametrize("does, flags, reason", [
    ("sleeps", [], "it sleeps or waits"),
    ("threads", [], "uses several CPUs"),
    ("listens", [], "both sides use a socket"),
    ("writes", [], "/out"),
    ("renames", [], "/brief"),
    ("locks", [], "failed beside the other side (it exited with status 5)"),
    ("spins", ["--prepare=true"], "one folder"),
])
def test_whole_runs_alternate_where_turns_are_unsound(programs, does, flags, reason):
    [row] = compare(programs / "old", programs / "new", f"{{}} {does}", "--processes=1",
                    *flags)["cases"]
    assert row["verdict"] == "inconclusive" and reason in row["note"]


@LINUX
def test_turns_are_given_up_once_seven_pairs_alone_disagree_with_them(here, programs):
    [row] = compare(programs / "old", programs / "new", "{} minds", "--processes=3")["cases"]
    assert row["pairs"] == 7 and row["ratio"] < 2.5  # in turns it is 5


@LINUX
def test_a_sleep_that_only_the_new_side_has_is_not_hidden(here, programs):
    old, new = sides(here, f"exec {programs}/old", f"exec {programs}/old sleeps")
    [row] = compare(old, new, "sh {}", "--processes=1")["cases"]
    assert "the new side sleeps or waits" in row["note"]


@LINUX
def test_sides_that_run_each_others_file_in_turns_are_found_out(programs):
    [row] = compare(programs / "old", programs / "slow", "{} follows", "--processes=6")["cases"]
    assert row["verdict"] != "unchanged" and row["ratio"] > 1.3


def test_a_sides_path_stays_one_word_in_any_quotes_and_may_be_only_in_a_setup(here):
    (here / "o l$d").write_text("1")
    (here / "n'ew").write_text("2")
    for words in (['cat "{}" | cat'], ["cat '{}'"], ["cat mine", "--setup=cp {} mine"]):
        row = compare("o l$d", "n'ew", *words, "--parse=n:lower=(.)", "--processes=2")["cases"][0]
        assert (row["old"], row["new"]) == (1, 2)


def states(here):
    found = []
    for path in (here / "runs").iterdir():
        try:
            with open(f"/proc/{path.name}/stat") as stat:
                found.append(stat.read().rpartition(")")[2].split()[0])
        except OSError:
            pass
    return [state for state in found if state != "Z"]


@LINUX
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL, signal.SIGSTOP])
def test_a_signal_during_turns_leaves_no_process_stopped(here, programs, number):
    with subprocess.Popen([TARE, "compare", programs / "old", programs / "new", "--processes=1",
                           "--command={} lasts"], stdout=subprocess.DEVNULL,
                          env={**os.environ, "TMPDIR": here}) as runner:
        eventually(lambda: len(states(here)) == 2)
        runner.send_signal(number)
        eventually(lambda: not states(here))
        runner.send_signal(signal.SIGCONT)
    assert runner.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9, signal.SIGSTOP: 3}[number]


@LINUX
def test_a_profile_follows_child_processes(here):
    run("cc", "-O0", "-xc", "-", "-o", "work", input="""
        void hot(void) { for (volatile int i = 0; i < 20000000; i++) continue; }
        int main(void) { hot(); }""")
    case = by_name(time_it("./work; :", "--profile"))["./work; :"]
    assert case["functions"][0]["name"] == "hot"
