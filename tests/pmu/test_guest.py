"""Hardware counters, end to end on a real kernel. The cases are in tests/suites/counted.c."""
import json

import pytest

from harness import readings
from machine import boot

JOB = 2_000_000  # the instructions that a thread or child is given
NOBODY = 65534
LEVELS = [-1, 0, 1, 2, 3]
MIXED = "instructions,page-faults,context-switches,cpu-migrations"

# The emulated PMU has few kinds of event, so one kind comes under several spellings.
INSTRUCTIONS = ["instructions", "r8"] + ["r" + "8".zfill(width) for width in range(2, 9)]
TWELVE = INSTRUCTIONS + ["cycles", "r11", "r011"]


def count(*cases, flags="", user=0, paranoid=2, iterations=2, samples=5):
    filters = " ".join(f"--filter {case}" for case in cases)
    return (f"{user} {paranoid} /counted --json - --processes 1 --samples {samples} "
            f"--iterations {iterations} {filters} {flags}")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("plain"), {
        "loops": count("empty", "spin/*", iterations=100),
        "paused": count("paused"),
        "others": count("thread", "child", "pool", "early_pool", samples=12),
        "alone": count("thread", "child", "pool", flags="--scope thread"),
        "twelve": count("spin/*", flags="--events " + ",".join(TWELVE), iterations=100),
        "reversed": count("spin/*", flags="--events " + ",".join(TWELVE[::-1]), iterations=100),
        "twelve in a pool": count("pool", flags="--events " + ",".join(TWELVE)),
        "missing": count("spin/1000", flags="--events LLC-loads,instructions", iterations=100),
        "regions": "0 2 TARE_REGION_JSON=- /regional threads 50",
        "crowded regions": f"0 2 TARE_REGION_JSON=- TARE_REGION_EVENTS={','.join(TWELVE)} "
                           "/regional threads 400",
        "doctor": "0 2 /tare doctor --time 10ms",
        **{level: count("spin/1000", "faults", "sleep", flags="--events " + MIXED, user=NOBODY,
                        paranoid=level, iterations=20) for level in LEVELS},
    })


@pytest.fixture(scope="module")
def hybrid(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("hybrid"), {
        "migrating": count("migrating", flags="--events cycles,instructions,r8,cpu-migrations"),
        "twelve": count("migrating", flags="--events " + ",".join(TWELVE)),
    }, hybrid=True)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("bare"), {
        "default": count("spin/1000"),
        "named": count("faults", flags="--events cycles,page-faults"),
    }, cpu="cortex-a57,pmu=off")


def counters(outcome, code=0):
    """Each case's perf metrics."""
    assert outcome.code == code, outcome.errors
    return readings(json.loads(outcome.output), "perf")


def test_a_loop_of_2n_instructions_reads_2n_more_than_an_empty_one(plain):
    read = {name: perf["instructions"]["median"] for name, perf in counters(plain["loops"]).items()}
    assert read["spin/5000"] - read["spin/1000"] == pytest.approx(8000, abs=0.01)
    # Loading the number of turns takes one more.
    assert read["spin/1000"] - read["empty"] == pytest.approx(2000, abs=1.1)
    assert read["empty"] == pytest.approx(2, abs=1.1)


def test_cycles_and_their_ratio_come_with_no_flags(plain):
    perf = counters(plain["loops"])["spin/5000"]
    assert perf["cycles"]["median"] == pytest.approx(10000, rel=0.01)
    assert perf["ipc"]["median"] == pytest.approx(1, rel=0.01)


def test_a_pause_is_not_counted(plain):
    perf = counters(plain["paused"])["paused"]
    assert perf["instructions"]["median"] == pytest.approx(JOB / 10, rel=0.005)


@pytest.mark.parametrize("case", ["thread", "child", "pool", "early_pool"])
def test_other_threads_and_children_count_once_in_every_sample(plain, case):
    [samples] = counters(plain["others"])[case]["instructions"]["samples"]
    assert samples == pytest.approx([JOB] * 12, rel=0.005)


@pytest.mark.parametrize("case", ["thread", "child", "pool"])
def test_thread_scope_leaves_them_out(plain, case):
    assert 0 < counters(plain["alone"])[case]["instructions"]["median"] < JOB / 100


@pytest.mark.parametrize("order", ["twelve", "reversed"])
def test_twelve_events_on_seven_counters_all_get_unscaled_values(plain, order):
    read = counters(plain[order])
    for event in TWELVE:
        short, long = read["spin/1000"][event], read["spin/5000"][event]
        assert long["median"] - short["median"] == pytest.approx(8000, abs=1), event
        assert long["time_running"] == long["time_enabled"] > 0


def test_passes_reach_a_pool(plain):
    perf = counters(plain["twelve in a pool"])["pool"]
    assert [perf[event]["median"] for event in TWELVE] == pytest.approx([JOB] * 12, rel=0.005)


def test_a_missing_event_exits_3_after_the_rest_are_measured(plain):
    perf = counters(plain["missing"], code=3)["spin/1000"]
    assert "median" not in perf["LLC-loads"]
    assert "doesn't count that event" in perf["LLC-loads"]["reason"]
    assert perf["instructions"]["median"] == pytest.approx(2000, abs=5)


@pytest.mark.parametrize("level", LEVELS)
def test_a_user_without_root_gets_what_each_paranoid_level_allows(plain, level):
    read = counters(plain[level], code=0 if level < 2 else 3)
    assert read["sleep"]["context-switches"]["median"] == pytest.approx(1, abs=0.2)
    if level < 3:
        assert read["spin/1000"]["instructions"]["median"] == pytest.approx(2000, abs=5)
        assert read["faults"]["page-faults"]["median"] == pytest.approx(16, abs=0.1)
    else:
        assert "paranoid is 3" in read["spin/1000"]["instructions"]["reason"]
    if level < 2:
        assert read["sleep"]["cpu-migrations"]["median"] == 0
    else:
        assert f"paranoid is {level}" in read["sleep"]["cpu-migrations"]["reason"]


def test_regions_count_instructions(plain):
    read = counters(plain["regions"])
    assert 20 < read["inner"]["instructions"]["median"] < read["outer"]["instructions"]["median"]
    assert read["outer"]["ipc"]["median"] == pytest.approx(1, rel=0.05)


def test_regions_with_more_events_than_counters_mark_what_they_scale(plain):
    exact = counters(plain["regions"])["inner"]["instructions"]["median"]
    perf = counters(plain["crowded regions"])["inner"]
    for event in INSTRUCTIONS:
        assert 0 < perf[event]["time_running"] < perf[event]["time_enabled"]
        assert perf[event]["median"] > exact / 2


def test_doctor_tells_working_events_from_the_rest(plain):
    assert plain["doctor"].code == 0
    assert "works: cycles, instructions" in plain["doctor"].output
    assert "doesn't count that event" in plain["doctor"].output


def test_two_kinds_of_core_are_summed(hybrid):
    perf = counters(hybrid["migrating"])["migrating"]
    assert perf["cpu-migrations"]["median"] >= 1.5
    for event in "cycles", "instructions", "r8":
        assert perf[event]["median"] == pytest.approx(JOB, rel=0.01), event
        assert perf[event]["time_running"] == perf[event]["time_enabled"]


def test_twelve_events_are_summed_over_two_kinds_of_core(hybrid):
    perf = counters(hybrid["twelve"])["migrating"]
    assert [perf[event]["median"] for event in TWELVE] == pytest.approx([JOB] * 12, rel=0.01)


def test_without_a_pmu_timing_goes_on_and_says_why(bare):
    perf = counters(bare["default"])["spin/1000"]
    assert not any("median" in metric for metric in perf.values())
    assert "no PMU" in bare["default"].errors
    assert json.loads(bare["default"].output)["cases"][0]["instruments"]["wall"]["time"]["median"]


def test_without_a_pmu_software_events_still_count(bare):
    perf = counters(bare["named"], code=3)["faults"]
    assert "no PMU" in perf["cycles"]["reason"]
    assert perf["page-faults"]["median"] == pytest.approx(16, abs=0.5)
