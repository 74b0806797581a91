"""The folders keep to the rules in docs/architecture.md."""
import os
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness import SOURCE, run

FRAMEWORK = SOURCE / "framework"
MANUAL = (SOURCE / "docs" / "architecture.md").read_text()

# The manual's table is the rule: each folder, and those that it may include from.
ALLOWED = {folder: set(re.findall(r"`([\w/]+)/`", uses)) for folder, uses in
           re.findall(r"^\| `([\w/]+)/` \|.*\|(.*)\|$", MANUAL, re.MULTILINE)}
EVERYWHERE = {"base", "os"}


def sources(folder):
    """Each C file's text, without comments, by its path below the folder."""
    return {str(path.relative_to(folder)): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
            for path in sorted(folder.rglob("*.[ch]"))}


SOURCES = sources(FRAMEWORK)


def includes(text):
    return re.findall(r'^#include "(.*)"', text, re.MULTILINE)


def users(pattern):
    return {path for path, text in SOURCES.items() if re.search(pattern, text)}


def outside(paths, *places):
    return {path for path in paths if not path.startswith(places)}


def test_the_manual_lists_every_folder_with_the_lowest_first():
    folders = list(ALLOWED)
    assert set(folders) == {os.path.dirname(path) for path in SOURCES}
    for at, folder in enumerate(folders):
        assert ALLOWED[folder] <= set(folders[:at]), folder
    assert folders == sorted(folders, key=lambda folder: folder.startswith("tool/"))


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_includes_from_just_those_that_the_manual_names(folder):
    headers = {header for path, text in SOURCES.items() if os.path.dirname(path) == folder
               for header in includes(text)}
    used = {os.path.dirname(header) for header in headers - {"builtin.h"}}
    assert used - {folder} - (EVERYWHERE if folder != "base" else set()) == ALLOWED[folder]


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_is_wholly_in_the_library_or_wholly_in_the_tool(folder):
    lists = set(re.findall(r"(\w+)_sources", (FRAMEWORK / folder / "meson.build").read_text()))
    assert lists == {"tool" if folder.startswith("tool/") else "library"}


def test_instruments_include_nothing_of_the_framework():
    folder = SOURCE / "instruments"
    for path, text in sources(folder).items():
        for header in includes(text):
            assert folder in ((folder / path).parent / header).resolve(strict=True).parents


def test_only_commands_print():
    printing = users(r"\b(printf|puts|putchar|perror)\(|\b(tr_say|stdout|stderr)\b")
    assert outside(printing, "main/", "gbench/", "tool/commands/") == {
        "base/memory.c", "os/output.c", "os/output.h"}


def test_only_commands_choose_an_exit_code():
    assert not outside(users(r"\bEXIT_[A-Z]+\b"), "main/", "gbench/", "tool/commands/")


def test_there_is_one_way_to_start_a_child():
    assert users(r"\b(posix_spawnp?|v?fork|popen|system|exec[lv]p?e?)\(") == {"os/child.c"}


def test_only_os_tells_the_platforms_apart():
    # The first only includes a header, and the second writes assembly.
    assert outside(users(r"__APPLE__|__linux__|#\s*ifn?def (F_|CLOCK_)"), "os/") == {
        "base/number.h", "tool/sides/placement.c"}


def test_the_schedules_reach_the_real_machine_only_through_its_interface():
    direct = users(r"\btr_(seconds|probe_\w+|cpus_\w+|process_\w+)\(")
    assert {path for path in direct if path.startswith(("runner/", "tool/compare/"))} == {
        "runner/connection.c", "runner/machine.c", "runner/survey.c"}


def test_no_two_structs_share_a_name():
    texts = [*SOURCES.values(), *sources(SOURCE / "instruments").values()]
    names = Counter(name for text in texts for name in re.findall(r"\bstruct (\w+) \{", text))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_files_that_the_manual_names_exist():
    named = re.findall(r"`([\w/]+/\w+\.(?:[ch]|py|md|build))`", MANUAL)
    assert named
    assert [name for name in named
            if not (FRAMEWORK / name).exists() and not (SOURCE / name).exists()] == []


def test_every_test_file_is_in_the_build():
    for folder, pattern, prefix in ("e2e", "test_*.py", "test_"), ("unit", "*/test_*.c", ""):
        listed = "".join(path.read_text() for path in (SOURCE / "tests" / folder).rglob("*.build"))
        for path in (SOURCE / "tests" / folder).glob(pattern):
            assert re.search(rf"['/]{path.stem.removeprefix(prefix)}['.]", listed), path


@pytest.mark.parametrize("text, flags", [("", []), ("def test_one(): pass", ["-S"])],
                         ids=["no tests", "no pytest"])
def test_a_file_that_runs_no_test_fails(tmp_path, text, flags):
    (tmp_path / "test_it.py").write_text(text)
    done = run(sys.executable, *flags, Path(__file__).with_name("run.py"), "test_it.py",
               cwd=tmp_path, code=None)
    assert done.returncode != 0 and "ok" not in done.stdout
