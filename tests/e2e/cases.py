"""Runs the suites that exercise the authoring API, and picks values out of their results."""
from harness import by_name, measure, suite

# Fixed counts make a run brief, and the same every time.
BRIEF = ["--processes", "3", "--samples", "4", "--iterations", "100", "--instruments", "wall"]


def run_cases(name, glob, *flags, **options):
    return by_name(measure(suite(name), "--filter", glob, *BRIEF, *flags, **options))


def metric(case, name):
    instrument, key = name.split(".", 1)
    return case["instruments"][instrument][key]


def median(case, name):
    return metric(case, name)["median"]


def warnings(case):
    """The ids of the case's warnings, each of which must come with a cure."""
    assert all(warning["message"] and warning["cure"] for warning in case["warnings"])
    return {warning["id"] for warning in case["warnings"]}


def assert_failed(case, *words):
    assert case["status"] == "failed", case
    assert all(word in case["reason"] for word in words), case["reason"]
    assert not case.get("instruments") and "speedup" not in case


def splitmix64(state):
    """Yields the generator's outputs, as Steele, Lea and Flood define it."""
    while True:
        state = mixed = (state + 0x9e3779b97f4a7c15) % 2**64
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb % 2**64
        yield mixed ^ mixed >> 31


def stream(seed, number):
    """A thread's words are stream `index`, and its nth buffer's are stream `n << 32 | index`."""
    return splitmix64(next(splitmix64(next(splitmix64(seed)) ^ number)))
