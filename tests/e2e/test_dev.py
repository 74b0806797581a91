"""./dev's choice of packages, against stand-in package managers, and its count of tests."""
import json
import shutil
import sys

import pytest
from harness import SOURCE, run

PACKAGES = """# group need probe apt dnf brew
build required grep    has-apt  has-dnf  has-brew
build required missing one,two  one-dnf  one-brew
build optional lacking extra    extra    -
other required absent  never    never    never
"""


def provide(folder, manager, script="", code=0, **env):
    """Runs `provide build` with nothing on PATH but the stand-ins, and returns their calls."""
    (folder / ".ci").mkdir()
    (folder / ".ci/packages").write_text(PACKAGES)
    for name in ("grep", "env"):
        (folder / name).symlink_to(shutil.which(name))
    stand_ins = {"sudo": 'case $1 in -*) ;; *) exec "$@" ;; esac',
                 manager: f'echo "$*" >>calls\n{script}'}
    for name, text in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    (folder / "calls").touch()
    done = run(shutil.which("bash"), "-euc", f"source '{SOURCE}/.ci/install.sh'; provide build",
               cwd=folder, env={"PATH": folder, "TARE_NO_INSTALL": "", **env}, code=code)
    return (folder / "calls").read_text().splitlines(), done.stderr


@pytest.mark.parametrize("manager, names", [
    ("apt-get", "recommends one two extra"), ("dnf", "install -y one-dnf extra"),
    ("brew", "install one-brew")])
def test_only_what_is_missing_is_installed_and_the_command_is_shown(tmp_path, manager, names):
    calls, said = provide(tmp_path, manager)
    assert calls[-1].endswith(names) and f"{manager} {calls[-1]}" in said


def test_an_optional_package_that_cannot_be_had_stops_nothing(tmp_path):
    calls, said = provide(tmp_path, "dnf", 'case "$*" in *extra*) exit 1 ;; esac')
    assert "install -y one-dnf" in calls and "going on without extra" in said


def test_a_required_package_that_cannot_be_had_is_a_failure(tmp_path):
    provide(tmp_path, "dnf", "exit 7", code=7)


def test_installing_can_be_turned_off(tmp_path):
    calls, said = provide(tmp_path, "apt-get", code=2, TARE_NO_INSTALL=1)
    assert calls == [] and "one two" in said


@pytest.mark.parametrize("programs, line, code", [
    ([("OK", "1..2\nok 1 a\nok 2 b\n# ok - tests\n"), ("OK", "")], "3 passed, 0 failed", 0),
    ([("OK", "ok 1\nok 2 b # SKIP why\n"), ("SKIP", "1..0")], "1 passed, 0 failed, 2 skipped", 0),
    ([("FAIL", "ok 1\nnot ok 2\nnot ok 3\n")], "1 passed, 2 failed", 1),
    ([("ERROR", "ok 1\n"), ("TIMEOUT", "")], "1 passed, 2 failed", 1),
    ([], "0 passed, 0 failed", 1),
], ids=["passes", "skips", "failures", "crashes", "nothing"])
def test_single_tests_are_counted(tmp_path, programs, line, code):
    log = tmp_path / "testlog.json"
    log.write_text("".join(json.dumps({"result": r, "stdout": o}) + "\n" for r, o in programs))
    assert run(sys.executable, SOURCE / ".ci/tally.py", log, code=code).stdout == line + "\n"
