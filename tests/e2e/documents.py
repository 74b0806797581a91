"""Makes results, comparisons and Google Benchmark files for tests, and checks tare's own."""
import csv
import io
import json
import statistics

import pytest

from harness import SOURCE, strict_json, tare

COMPAT = SOURCE / "tests" / "compat"

HOSTILE_NAMES = [
    "</script><script>document.title='hit'</script>", "<!--<script>",
    "<img src=x onerror=\"document.title='hit'\">", "a|b", "=SUM(A1)", "+1", "-1", "@team",
    "\x1b[2Jclear", "\x9b2J", "two\nlines", 'say "hi", twice', "]]>&amp;", "[link](x) `c` *b* _i_",
    "back\\|slash", "\u202eright", "\uffff", "__proto__", "漢字🙂",
]


def metric(samples, unit="ns", better="lower"):
    """With two processes or more, the interval is the range of their medians."""
    medians = [statistics.median(process) for process in samples]
    made = {"unit": unit, "better": better, "median": statistics.median(medians)}
    if len(medians) > 1:
        made.update(ci_low=min(medians), ci_high=max(medians))
    return {**made, "samples": samples}


def case(name, time=100, processes=10, **more):
    """A case whose processes' medians are spread evenly over 1% around `time`."""
    centres = [time * (1 + (2 * i - processes + 1) / 200 / processes) for i in range(processes)]
    samples = [[centre * 0.999, centre, centre * 1.02] for centre in centres]
    return {"name": name, "status": "ok", "warnings": [],
            "instruments": {"wall": {"time": metric(samples)}}, **more}


def results(*cases, **more):
    return {"format": "tare-results", "version": 1, "complete": True, "context": {},
            "instruments": [{"id": "wall", "status": "ok"}], "cases": list(cases), **more}


def change(name, verdict="unchanged", ratio=1.0, **more):
    return {"name": name, "metric": "wall.time", "verdict": verdict, "ratio": ratio,
            "ci_low": ratio - 0.01, "ci_high": ratio + 0.01, "threshold": 0.02, **more}


def comparison(*changes, **more):
    return {"format": "tare-comparison", "version": 1,
            "passed": all(row["verdict"] != "regressed" for row in changes),
            "cases": list(changes), **more}


def save(folder, document, name="in.json"):
    path = folder / name
    path.write_text(json.dumps(document))
    return path


def validate(text):
    """Checks a file against its schema, and also refuses a key that the schema doesn't list."""
    jsonschema = pytest.importorskip("jsonschema", reason="jsonschema is not installed")

    def closed(node):
        if not isinstance(node, dict):
            return node
        made = {key: closed(value) for key, value in node.items()}
        return {"additionalProperties": False, **made} if made.get("type") == "object" else made

    document = strict_json(text)
    schema = json.loads((SOURCE / "docs/schema" / f"{document['format']}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    jsonschema.Draft7Validator(closed(schema)).validate(document)
    return document


def table(path):
    """The file's CSV export, as dictionaries."""
    return list(csv.DictReader(io.StringIO(tare("export", path, "--format", "csv").stdout)))


def times(path):
    """Each case's wall.time row."""
    return {row["name"]: row for row in table(path) if row["metric"] == "wall.time"}
