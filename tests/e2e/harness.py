"""Finds the built programs and runs them. TARE_BUILD names the build folder."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TARE_BUILD", SOURCE / "build")).resolve()
TARE = BUILD / "tare"
SANITIZE = os.environ.get("TARE_SANITIZE", "none").replace("none", "")

# For a program built against this tree's static library.
CFLAGS = [f"-I{SOURCE / 'include'}"] + ([f"-fsanitize={SANITIZE}"] if SANITIZE else [])
JANSSON = subprocess.run(["pkg-config", "--libs", "jansson"], capture_output=True,
                         text=True).stdout.split()
LIBS = [str(BUILD / "libtare-main.a"), str(BUILD / "libtare.a"), *JANSSON, "-lm", "-pthread"]
LIBS += ["-liconv"] if sys.platform == "darwin" else []


def suite(name):
    return BUILD / "tests" / "suites" / name


def need(*programs):
    """Skips the test unless each program is installed."""
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def run(*command, code=0, env=None, timeout=120, **options):
    """Runs a command and checks its exit code, unless that is None. `env` adds variables."""
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, errors="replace",
        env={**os.environ, **{k: str(v) for k, v in (env or {}).items()}}, timeout=timeout,
        **options)
    assert code is None or done.returncode == code, f"{done.stdout}\n{done.stderr}"
    return done


def tare(*arguments, **options):
    return run(TARE, *arguments, **options)


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")
    return json.loads(text, parse_constant=refuse)


def measure(program, *flags, **options):
    """Runs a benchmark executable and returns its results."""
    return strict_json(run(program, "--json", "-", *flags, **options).stdout)


def by_name(document):
    return {case["name"]: case for case in document["cases"]}


def readings(document, instrument):
    """Each case's metrics from one instrument. One that was not measured has only a reason."""
    prefix = instrument + "."
    return {case["name"]: {
        **case.get("instruments", {}).get(instrument, {}),
        **{name[len(prefix):]: {"reason": reason}
           for name, reason in case.get("unavailable", {}).items() if name.startswith(prefix)},
    } for case in document["cases"]}


def build(folder, source, *flags, name="bench"):
    """Compiles C source into a benchmark executable in `folder`."""
    path = Path(folder) / f"{name}.c"
    path.write_text(source)
    run(os.environ.get("CC", "cc"), "-O2", *CFLAGS, path, *flags, *LIBS, "-o", path.with_suffix(""))
    return path.with_suffix("")
