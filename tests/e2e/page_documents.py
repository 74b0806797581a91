"""Makes the sweeps, rates and histories that the tests of the page draw."""
import hashlib

from documents import case, metric, results


def swept(family, size, time=100, axis=None, **more):
    argument = {"name": axis, "value": size} if axis else {"value": size}
    return case(f"{family}/{size}", time, family=family, args=[argument], **more)


def rated(item, rate, unit):
    item["instruments"]["user"] = {"rate": metric([[rate]], unit, "higher")}
    return item


def history(level_of, runs=20):
    return [results(*(case(name, level) for name, level in level_of(run).items()),
                    context={"commit": f"c{run}", "date": f"2026-01-{run + 1:02}T00:00:00Z"})
            for run in range(runs)]


def commits(level_of, runs=12):
    """As `tare run A..B` writes them: measured the newest first, and committed in one second."""
    documents = history(level_of, runs)
    for run, document in enumerate(documents):
        document["context"] = {
            "commit": hashlib.sha1(bytes([run])).hexdigest(), "dirty": False,
            "commit_count": 100 + run, "commit_date": "2026-01-01T00:00:00Z",
            "commit_subject": f"Change {run}", "date": f"2026-02-01T00:{59 - run:02}:00Z"}
    return documents
