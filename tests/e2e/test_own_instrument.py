"""An instrument from outside tare that declares its metrics, drains and names parts."""
import pytest

from cases import metric
from documents import save, validate
from harness import build, by_name, readings, run, tare

# A device whose work counts only once it has been drained.
DEVICE = """#include <stdlib.h>
#include <tare.h>
#include <tare/instrument.h>

static double queued[2], done[2];
static const struct tare_metric metrics[] = {
    {sizeof *metrics, "busy", "ns", TARE_LOWER, TARE_TIME, .clock = true, .shortest = SHORTEST},
    {sizeof *metrics, "stalls", "count", TARE_LOWER, TARE_NOISY_COUNT},
    {sizeof *metrics, "cycles", "count", TARE_LOWER, TARE_EXACT_COUNT}};

static const struct tare_metric *get_metric(void *self, size_t index)
{
    return index < 3 ? &metrics[index] : NULL;
}

static void start(void *self) { done[0] = done[1] = 0; }
static void stop(void *self) {}

static void drain(void *self)
{
    for (int i = 0; i < 2; i++)
        done[i] = queued[i], queued[i] = 0;
}

static void get_measurement(void *self, size_t index, struct tare_measurement *out)
{
    out->value = done[0] + done[1];
    out->unused = out->value == 0;
}

static const char *get_part(void *self, size_t index, size_t part, double *value)
{
    if (index > 0 || part > 1 || done[part] == 0)
        return NULL;
    *value = done[part];
    return part ? "scale 100%" : "copy";
}

static const struct tare_instrument device = {
    sizeof device, "device", .get_metric = get_metric, .start = start, .stop = stop,
    .get_measurement = get_measurement, .drain = drain, .get_part = get_part};
TARE_INSTRUMENT(device)

BENCHMARK(launch)
{
    TARE_LOOP(state) {
        queued[0] += 10;
        queued[1] += COST;
        tare_clobber();
    }
}

BENCHMARK(host) { TARE_LOOP(state) { tare_clobber(); } }
"""
FLAGS = ["--instruments", "wall,device", "--quick", "--processes", 6]


def device(folder, name="bench", cost=30, shortest=0):
    return build(folder, DEVICE, f"-DCOST={cost}", f"-DSHORTEST={shortest}", name=name)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return device(tmp_path_factory.mktemp("device"))


@pytest.fixture(scope="module")
def results(program):
    return validate(run(program, *FLAGS, "--json", "-").stdout)


def test_drained_work_is_counted_and_divided_into_its_parts(results):
    busy = metric(by_name(results)["launch"], "device.busy")
    assert (busy["median"], busy["kind"], busy["clock"]) == (40, "time", True)
    assert busy["parts"] == pytest.approx({"copy": 10, "scale 100%": 30})


def test_a_case_that_never_uses_it_does_not_have_its_metrics(results):
    assert readings(results, "device")["host"] == {}


def test_all_that_it_declares_is_read_back(results, tmp_path):
    path = save(tmp_path, {**results, "shard": {"index": 1, "count": 1}})
    merged = by_name(validate(tare("merge", path).stdout))
    assert merged["launch"]["instruments"] == by_name(results)["launch"]["instruments"]


def test_the_kind_and_not_the_name_decides_the_threshold(results, tmp_path):
    path = save(tmp_path, results)
    rows = validate(tare("compare", path, path, "--filter", "launch", "--json", "-", "--metric",
                         "device.stalls,device.cycles").stdout)["cases"]
    assert {row["metric"]: row["threshold"] for row in rows if not row.get("advisory")} == {
        "device.stalls": 0.05, "device.cycles": 0.01}


def test_its_clock_gates_unasked(program, tmp_path):
    rows = validate(tare("compare", program, device(tmp_path, cost=70), *FLAGS, "--filter",
                         "launch", "--explain", 0, "--json", "-", code=1).stdout)["cases"]
    assert (rows[0]["metric"], rows[0]["ratio"]) == ("device.busy", pytest.approx(2))


def test_a_batch_is_no_shorter_than_it_can_measure(tmp_path):
    [case] = validate(run(device(tmp_path, shortest=2e7), *FLAGS, "--filter", "launch", "--samples",
                          1, "--json", "-").stdout)["cases"]
    assert case["iterations"] * metric(case, "wall.time")["median"] > 2e6
