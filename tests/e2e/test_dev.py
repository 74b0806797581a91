"""./dev's choice of packages, against stand-in package managers, and its count of tests."""
import json
import os
import shutil
import sys

import pytest
from harness import SOURCE, need, run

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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's packages are probed so")
def test_a_library_is_there_only_if_it_links(tmp_path):
    (tmp_path / "libhollow.so").write_text(f"INPUT ( {tmp_path}/libhollow.so.8 )\n")
    probe = f"source '{SOURCE}/.ci/install.sh'; have lib:libhollow.so"
    run("bash", "-c", probe, env={"LIBRARY_PATH": tmp_path}, code=1)
    run("cc", "-shared", "-x", "c", "-", "-o", tmp_path / "libhollow.so.8", input="int x;")
    run("bash", "-c", probe, env={"LIBRARY_PATH": tmp_path})


def test_on_a_mac_the_tests_run_in_the_virtualenv_of_homebrews_pytest(tmp_path):
    (tmp_path / "libexec/bin").mkdir(parents=True)
    for name, text in {"uname": "echo Darwin", "libexec/bin/python": 'echo "its own: $*"',
                       "brew": f'[ "$*" = "--prefix pytest" ] && echo "{tmp_path}"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    done = run(SOURCE / ".ci/python", "run.py", env={"PATH": tmp_path})
    assert done.stdout == "its own: run.py\n"


def test_the_tests_link_jansson_from_where_pkg_config_finds_it(tmp_path):
    (tmp_path / "jansson.pc").write_text(
        "Name: jansson\nDescription:\nVersion: 2.14\nLibs: -L/elsewhere -ljansson\n")
    done = run(sys.executable, "-Bc", "import harness; print(*harness.LIBS)",
               cwd=os.path.dirname(__file__), env={"PKG_CONFIG_PATH": tmp_path})
    assert " -L/elsewhere -ljansson " in done.stdout


@pytest.mark.parametrize("failing", ["nothing", "test-all", "test-macos", "lint format"])
def test_ci_totals_every_step_and_fails_with_any_of_them(tmp_path, failing):
    need("chrt", "setpriv")
    shutil.copytree(SOURCE / ".ci", tmp_path / ".ci")
    (tmp_path / ".ci/packages").write_text("")
    (tmp_path / "dev").write_text(f"""#!/bin/sh
        case $* in '{failing}'*) echo 'it broke' && exit 1 ;; esac
        case $1 in test-*) echo '2 passed, 0 failed' ;; esac\n""")
    (tmp_path / "dev").chmod(0o755)
    failed = int(failing != "nothing")
    lines = run(tmp_path / ".ci/run", code=failed).stdout.splitlines()
    assert lines[-1] == f"{8 if failing.startswith('test') else 10} passed, {failed} failed"
    assert lines.count("it broke") == failed
    assert [failing in line for line in lines if line.startswith("FAILED")] == [True] * failed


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
