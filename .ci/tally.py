"""Counts single tests in meson's testlog.json, and prints `N passed, N failed`."""
import json
import re
import sys
from collections import Counter
from pathlib import Path


def count(result: str, output: str) -> Counter[str]:
    """Counts one test program's TAP lines."""
    counts: Counter[str] = Counter()
    for negation, rest in re.findall(r"^(not )?ok\b(.*)$", output, re.MULTILINE):
        skipped = re.search(r"#\s*skip", rest, re.IGNORECASE)
        counts["skipped" if skipped else "failed" if negation else "passed"] += 1
    # A program can crash, leak or time out without a line that says so.
    if result not in ("OK", "SKIP", "EXPECTEDFAIL"):
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["skipped" if result == "SKIP" else "passed"] = 1
    return counts


def main() -> int:
    log = Path(sys.argv[1])
    total: Counter[str] = Counter()
    for line in log.read_text().splitlines() if log.exists() else []:
        test = json.loads(line)
        total += count(test["result"], test["stdout"])
    if not total:
        print("no test ran", file=sys.stderr)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())
