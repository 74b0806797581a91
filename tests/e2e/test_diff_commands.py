"""Commands as the cases of commits, in projects that know nothing of tare."""
import os
import sys

import pytest

from harness import need, run, strict_json, tare
from projects import GIT_ENV, Project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what is run")

MAIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int cost(void);
int main(void)
{
    char path[4096] = "";
    FILE *log = fopen(getenv("LOG"), "a");

    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        fprintf(log, "%d\t%d\t%d\t%s\n", cost(), (int)((size_t)main % 4096),
                (int)((size_t)cost % 4096), path);
    usleep(20000);
    printf("cost %d\n", cost());
}
"""
SHARED = ("$CC -shared -fPIC cost.c -o libcost.so && "
          "$CC main.c -L. -lcost -Wl,-rpath,'$ORIGIN' -o made && cp made tool")
GATE = ["--parse=cost:lower=cost (.+)", "--explain=0", "--processes=8"]


def cost(value):
    return {"cost.c": f"int cost(void) {{ return {value}; }}\n"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).commit({"main.c": MAIN, "run.sh": "./tool; :\n", **cost(100)})


def command(project, verb, *words, code, build=SHARED, env=None):
    return tare(verb, "--cache", project.cache, *(["--build", build] if build else []), *words,
                cwd=project.path, code=code,
                env={**GIT_ENV, "LOG": project.log, "CCACHE_DISABLE": 1, **(env or {})})


def diff(project, *words, **options):
    return strict_json(command(project, "diff", "HEAD", "--json=-", *words, **options).stdout)


def test_what_a_script_runs_gets_layouts_where_the_build_left_it(project):
    row = diff(project.write(cost(110)), "--command=sh run.sh", "--layouts=8", *GATE,
               code=1)["cases"][0]
    assert (row["name"], row["old"], row["new"]) == ("sh run.sh", 100, 110)
    rows = [line.split("\t") for line in project.log.read_text().splitlines()]
    for side in "100", "110":
        mains, costs, paths = (set(column) for column in
                               zip(*(row[1:] for row in rows if row[0] == side)))
        assert len(mains) > 4 and len(costs) > 4
        assert [path.endswith("/tree/tool") for path in paths] == [True]


def test_saved_lines_and_the_build_folder_serve_a_cmake_project(project):
    need("cmake")
    project.commit({
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(p C)\n"
                          "add_executable(tool main.c cost.c)\n",
        ".tare-gate": "command {build}/tool\nparse cost:lower=cost (.+)\nlayouts 2\n"})
    row = diff(project.write(cost(90)), *GATE[1:], build=None, code=0)["cases"][0]
    assert (row["name"], row["verdict"], row["new"]) == ("{build}/tool", "improved", 90)


def test_an_installed_copy_in_place_of_the_sides_own_is_no_pass(project, tmp_path):
    run("sh", "-c", SHARED.replace("$CC", "cc"), cwd=project.path)
    (tmp_path / "bin").mkdir()
    for name in "made", "tool", "libcost.so":
        (project.path / name).rename(tmp_path / "bin" / name)
    for text in "made", f"env LD_LIBRARY_PATH={tmp_path}/bin ./tool":
        missing = diff(project, "--command", text, *GATE, code=3,
                       env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})["missing"]
        assert f"ran {tmp_path}/bin/" in missing[0]


def test_a_script_that_the_old_side_lacks_is_named_and_can_be_shared(project):
    project.write({"new.sh": "./tool\n"})
    words = ["diff", "HEAD", "--command=sh new.sh", "--layouts=1", *GATE]
    assert "HEAD doesn't have 'new.sh'" in command(project, *words, code=3).stderr
    command(project, *words, "--suite=new.sh", code=0)


def test_a_changed_count_is_explained_by_its_function(project):
    need("valgrind")
    if os.environ.get("TARE_SANITIZE", "none") != "none":
        pytest.skip("Valgrind can't run with a sanitizer")
    project.write({"cost.c": "int cost(void) { for (volatile int i = 0; i < 9999; i++); "
                             "return 100; }\n"})
    row = diff(project, "--command=./tool", "--metric=callgrind.instructions", "--processes=2",
               "--layouts=2", code=1)["cases"][0]
    assert row["functions"][0]["name"] == "cost"


def test_bisect_and_run_take_commands(project):
    first = project.git("rev-parse", "HEAD")
    culprit = project.commit().commit(cost(150)).git("rev-parse", "HEAD")
    project.commit()
    words = ["--command=./tool", GATE[0], "--processes=6", "--layouts=2"]
    found = command(project, "bisect", first, "HEAD", *words, "--explain=0", code=0)
    assert found.stdout.strip() == culprit
    command(project, "run", f"{first}..HEAD", *words, "--output", project.base / "out", code=0)
    files = sorted((project.base / "out").iterdir())
    assert sorted(strict_json(path.read_text())["cases"][0]["instruments"]["user"]["cost"]["median"]
                  for path in files)[-3:] == [100, 150, 150]
    tare("report", *files, "--html", project.base / "history.html")


def test_the_working_trees_copy_of_a_changed_script_is_no_pass(project):
    project.commit({"s.sh": "echo cost 1\n"}).write({"s.sh": "echo cost 2\n"})
    words = [f"--command=sh '{project.path}/s.sh'", *GATE]
    assert "working tree's s.sh" in diff(project, *words, build="true", code=3)["missing"][0]
    diff(project, *words, "--suite=s.sh", build="true", code=0)


def test_run_measures_again_when_a_commands_flags_change(project):
    project.commit({"one": "cost 1\n", "two": "cost 2\n"})
    for name, value in ("one", 1), ("two", 2), ("one", 1):
        command(project, "run", "HEAD", "--command=cat", "--input", name, GATE[0], "--processes=2",
                "--output", project.base / "out", build="true", code=0)
        [path] = (project.base / "out").iterdir()
        assert strict_json(path.read_text())["cases"][0]["instruments"]["user"]["cost"][
            "median"] == value


def test_the_lines_that_are_offered_read_back_the_same(project):
    project.commit({"my s": "#!/bin/sh\necho cost 7\n"})
    done = command(project, "diff", "HEAD", "--command='./my s'", "--command=: '#'; ./my* # x",
                   *GATE, build="chmod +x my*", code=0)
    project.write({".tare-gate": done.stderr.partition(".tare-gate:\n")[2]})
    assert [row["name"] for row in diff(project, *GATE[1:], build=None, code=0)["cases"]
            if row["metric"] == "user.cost"] == ["'./my s'", ": '#'; ./my* # x"]
