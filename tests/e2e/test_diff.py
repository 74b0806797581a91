"""`tare diff` on local repositories: revisions, the working tree, the cache and failures."""
import os
import re
import shlex
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import SOURCE, TARE, need, run, tare
from projects import (BENCH, COMPILE, CORPUS_BENCH, FLAGS, GIT_ENV, LINK, Project, contents, costs,
                      kernel, ratios, verdict)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).start()


def test_the_working_tree_is_compared_and_never_touched(project):
    project.write({"kernel.c": '#include "new.h"\n', "new.h": kernel(150)})
    before = contents(project.path)
    done = project.diff("main", code=1)
    assert verdict(done) == ("regressed", 1.5)
    assert contents(project.path) == before


def test_two_revisions_leave_the_working_tree_out(project):
    project.commit({"kernel.c": kernel(50), ".gitattributes": "bench.c export-ignore\n"})
    project.write({"kernel.c": "not C"})
    assert verdict(project.diff("HEAD~1", "HEAD")) == ("improved", 0.5)


def test_objects_from_the_users_own_builds_are_not_reused(project):
    run("cc", "-c", "kernel.c", FLAGS[0], cwd=project.path)
    project.write({"kernel.c": kernel(200)})
    build = f"! test -e kernel.o && {COMPILE}"
    assert verdict(project.diff("main", build=build, code=1)) == ("regressed", 2)


def test_each_command_builds_each_commit_once(project):
    count = project.base / "count"
    build = f'echo >>"$COUNT" && {COMPILE}'

    def builds(*words):
        count.write_text("")
        project.diff(*words, build=build, env={"COUNT": count})
        return len(count.read_text())

    assert [builds("main"), builds("main"), builds("main", "HEAD")] == [2, 2, 1]


def test_the_sides_are_built_at_once(project):
    os.mkfifo(project.base / "meeting")
    meet = 'if test -e mine; then echo >"$MEETING"; else cat "$MEETING"; fi'
    done = project.write({"mine": ""}).diff("main", build=f"{meet} && {COMPILE}",
                                            env={"MEETING": project.base / "meeting"})
    assert verdict(done) == ("unchanged", 1)


def test_a_side_that_fails_does_not_wait_for_the_other(project):
    done = project.write({"mine": ""}).diff("main", build="test ! -e mine && sleep 600", code=3)
    assert "the working tree: the --build command failed" in done.stderr


def test_only_the_latest_builds_stay_and_what_was_abandoned_goes(project):
    for name in "0/left", "7/left", "notes/mine":
        (project.cache / "diff" / name).mkdir(parents=True)
    (project.cache / "diff/7/lock").touch()
    assert str(project.cache) not in project.diff("main").stderr
    assert project.entries() == [project.cache / "diff/0/new", project.cache / "diff/0/old"]
    assert (project.cache / "diff/notes/mine").exists()
    project.diff("main", "--no-cache")
    assert project.entries() == []


def test_runs_at_once_share_a_cache(project):
    project.write({"kernel.c": kernel(50)})
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: project.diff("main"), range(3)))
    assert [verdict(done) for done in runs] == [("improved", 0.5)] * 3


def test_last_compares_with_the_previous_attempt_that_was_measured(project):
    assert "start with one" in project.diff("--last", code=2).stderr
    project.write({"kernel.c": '#include "new.h"\n', "new.h": kernel(80)}).diff("main")
    build = f"! test -e bench && git describe --always --dirty | grep dirty && {COMPILE}"
    done = project.write({"new.h": kernel(40)}).diff("--last", build=build)
    assert costs(done) == (80, 40) and done.result["old"]["label"] == "the last attempt"
    project.write({"new.h": "#error a slip\n"}).diff("--last", code=3)
    project.diff("main", "HEAD")
    assert costs(project.write({"new.h": kernel(60)}).diff("--last", code=1)) == (40, 60)
    assert "give no revision" in project.diff("--last", "main", code=2).stderr


def test_the_markdown_has_a_command_that_repeats_it(project):
    summary = project.base / "summary.md"
    project.commit({"kernel.c": kernel(150)})
    project.diff("HEAD~1", "--markdown", summary, "--", "--filter", "it's", code=1)
    command = summary.read_text().split("To repeat it:\n\n    ")[1].strip()
    assert shlex.split(command)[-3:] == ["--", "--filter", "it's"] and "summary" not in command
    project.commit({"kernel.c": kernel(100)})
    done = run("sh", "-c", command, cwd=project.path, code=1, env={
        **GIT_ENV, "XDG_CACHE_HOME": project.base, "PATH": f"{TARE.parent}:{os.environ['PATH']}"})
    assert "+50.0%" in done.stdout


def test_a_change_that_loses_the_optimisation_level_is_measured_without_it(project):
    code = "#ifdef __OPTIMIZE__\n#define PRICE 100\n#else\n#define PRICE 400\n#endif\n"
    project.commit({"kernel.c": code + kernel("PRICE"), "level": "-O2"}).write({"level": ""})
    done = project.diff("main", build=COMPILE + " $(cat level)", code=1)
    assert costs(done) == (100, 400) and "; the new side is unoptimised\n" in done.stderr


def test_response_files_are_read_as_the_compiler_reads_them(project):
    project.commit({"empty": "", "outer": "@inner\r\n-DMORE=\\\"a\\ b\\\"",
                    "inner": r"""'-DSEP="\\n"'""",
                    "kernel.c": kernel("(int)(10 * sizeof SEP + sizeof MORE)")})
    assert costs(project.diff("main", build=f"{COMPILE} @empty @outer", layouts=2)) == (24, 24)


def test_a_main_that_wants_an_argument_is_quoted_with_the_cure(project):
    project.commit({"bench.c": BENCH + """int main(int count, char **words)
        { return count == 2 ? tare_main(1, words) : puts("usage: bench PATTERN") > 0; }"""})
    message = project.diff("main", code=2).stderr
    assert "usage: bench PATTERN" in message and "-- ARGS" in message and "tare-main" not in message
    assert verdict(project.diff("main", "--", "x")) == ("unchanged", 1)


def test_no_more_copies_of_main_are_alive_than_the_two_sides(project):
    need("pgrep")
    count = '(void)!system("pgrep -cx tare-one-main >>\\"$LOG.alive\\"");\n    FILE *log'
    project.commit({"bench.c": BENCH.replace("FILE *log =", count + " =")})
    project.diff("main", build=COMPILE.replace("-o bench", "-o tare-one-main"))
    assert max(map(int, (project.base / "log.alive").read_text().split())) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_build_and_removes_its_trees(project, number):
    mark = project.base / "mark"
    os.mkfifo(mark)
    child = subprocess.Popen(
        [TARE, "diff", "main", "--cache", project.cache, "--build", f"sleep 600 >'{mark}' & wait"],
        cwd=project.path, stderr=subprocess.PIPE, text=True)
    with open(mark) as pipe:
        child.send_signal(number)
        started = time.monotonic()
        assert pipe.read() == ""  # it ends only when the build's grandchild does
    assert "interrupted" in child.communicate(timeout=60)[1]
    assert child.returncode == 130 and time.monotonic() - started < 60
    assert project.entries() == []


@pytest.mark.parametrize("broken", ["the working tree", "HEAD"])
def test_a_failed_build_names_the_side_and_shows_the_compilers_words(project, broken):
    project.write({"kernel.c": "#error no such luck\n"})
    if broken == "HEAD":
        project.commit().write({"kernel.c": kernel(100)})
    done = project.diff("HEAD", code=3)
    assert f"{broken}: the --build command failed" in done.stderr
    assert "no such luck" in done.stderr
    log = project.cache / "diff" / "failed-build.log"
    assert str(log) in done.stderr and "no such luck" in log.read_text()


def test_a_failed_builds_summary_has_the_error_however_much_followed_it(project):
    project.write({"kernel.c": "#error no such luck\n"})
    summary = project.base / "summary.md"
    summary.write_text("Passed")
    done = project.diff("HEAD", "--markdown", summary, code=3,
                        build=f"{COMPILE} || {{ seq 100; exit 1; }}")
    heading, _, *cause = summary.read_text().splitlines()
    assert heading == "**tare could not compare.**"
    assert all(line.startswith("    ") for line in cause)
    for text in (done.stderr, summary.read_text()):
        assert "the --build command failed" in text and "no such luck" in text and "| 100" in text


@pytest.mark.parametrize("words, message", [
    (["mian"], "unknown revision 'mian': did you mean main?"),
    (["master"], "did you mean main?"),
    (["HEAD~5"], "git fetch"),
    (["main", "0123abc"], "unknown revision '0123abc'"),
    (["main..HEAD"], "is a range"),
    ([], "one or two revisions"),
    (["main", "--layouts", "5000"], "the most is 1000"),
    (["main", "--bench", "/bin/true"], "must be relative"),
    (["main", "--suite", "bench.cc"], "has no 'bench.cc': did you mean bench.c?"),
    (["main", "--suite", ".."], "lies outside the working tree"),
    (["main", "--suite", ".git"], "lies outside the working tree"),
    (["main", "--suite", "."], "the whole working tree"),
    (["main", "--new-env", "clang"], "is not NAME=VALUE"),
    (["main", "--old-configure=-Dx=1"], "--old-env K=V"),
    (["main", "--json", "missing/out.json"], "missing/out.json"),
])
def test_bad_usage_is_refused_before_anything_is_built(project, words, message):
    done = project.diff(*words, code=2)
    assert message in done.stderr and "building" not in done.stderr


def test_outside_a_repository_the_cure_is_compare(tmp_path):
    done = tare("diff", "main", cwd=tmp_path, code=2,
                env={**GIT_ENV, "GIT_CEILING_DIRECTORIES": tmp_path.parent})
    assert "tare compare" in done.stderr


def test_a_shallow_clone_gets_a_cure_that_works(project):
    clone = project.commit({"kernel.c": kernel(50)}).clone("--depth=1")
    message = clone.diff("HEAD~1", code=2).stderr
    assert "shallow clone" in message
    [cure] = [line for line in message.splitlines() if "git fetch" in line]
    run("sh", "-c", cure, cwd=clone.path, env=GIT_ENV)
    assert verdict(clone.diff("HEAD~1")) == ("improved", 0.5)


def test_a_branch_that_is_only_on_the_remote_is_suggested(project):
    project.git("branch", "release")
    assert "did you mean origin/release?" in project.clone().diff("release", code=2).stderr


def test_a_base_that_has_moved_on_is_pointed_out(project):
    base = project.git("rev-parse", "HEAD")
    project.commit().git("checkout", base)
    assert f"tare diff {base[:12]}" in project.diff("main").stderr


@pytest.mark.parametrize("build", [COMPILE, f"! test -e bench.c || {COMPILE}"], ids=["fails", "ok"])
def test_a_baseline_with_no_benchmarks_gives_added_cases_and_no_pass(tmp_path, build):
    project = Project(tmp_path).commit({"README": "soon"}).start()
    done = project.diff("HEAD~1", build=build, code=3)
    assert [(row["name"], row["verdict"]) for row in done.result["cases"]] == [("work", "added")]
    assert "has no benchmarks" in done.stderr and "--suite PATH" in done.stderr


def test_a_copy_of_an_executable_is_left_out_unless_it_is_named(project):
    build = f"{COMPILE} && mkdir more && cp bench more/other && ln -s bench alias"
    assert ratios(project.diff("main", build=build)) == {"work": 1}
    for name in ("more/other", "other"):
        assert verdict(project.diff("main", "--bench", name, build=build)) == ("unchanged", 1)
    assert "such as: bench\n" in project.diff("main", "--bench", "typo", build=build, code=3).stderr


EACH = ("for source in $(find . -name '*.c'); do "
        f"$CC {' '.join(FLAGS)} $source {' '.join(LINK)} -o ${{source%.c}} || exit; done")


def cases(**costs):
    return "#include <tare.h>\n" + "".join(
        f'BENCHMARK({name}) {{ tare_set_counter(state, "cost", {cost}, "ns", TARE_LOWER);'
        " TARE_LOOP(state) tare_clobber(); }\n" for name, cost in costs.items())


def outcomes(done):
    return {**{row["name"]: row["verdict"] for row in done.result["cases"]}, **ratios(done)}


def test_all_executables_are_compared_whichever_side_has_them(tmp_path):
    project = Project(tmp_path).commit({
        "a/bench.c": cases(work=10), "b/bench.c": cases(work=20), "empty.c": cases(),
        "gone.c": cases(lost=1), "whole.c": cases(moved=10),
        "lib/tare/include/tare.h": "", "lib/tare/framework/registry/registry.h": "",
        "lib/tare/benchmarks/example.c": cases(example=1)})
    project.git("rm", "gone.c", "whole.c")
    project.write({"b/bench.c": cases(work=60), "part.c": cases(moved=20, fresh=1)})
    done = project.diff("main", build=EACH, layouts=8, code=1)
    assert outcomes(done) == {"work/bench=a/bench": 1, "work/bench=b/bench": 3, "moved": 2,
                              "lost": "removed", "fresh": "added"}
    assert "empty has no cases" in done.stderr and done.stderr.count("building ") == 2
    assert ratios(project.diff("main", "--filter", "moved", build=EACH, code=1)) == {"moved": 2}
    assert ratios(project.diff("main", "--bench", "a/bench", "--filter", "work/bench=bench",
                               build=EACH)) == {"work/bench=bench": 1}
    for name, code, cause in ("empty", 3, "nothing registered"), ("bench", 2, "--bench b/bench"):
        assert cause in project.diff("main", "--bench", "part", "--bench", name, build=EACH,
                                     code=code).stderr


def test_a_renamed_executable_is_followed_and_one_that_crashes_is_named(tmp_path):
    project = Project(tmp_path).commit({"kept.c": cases(work=1), "before.c": cases(work=10)})
    project.git("rm", "before.c")
    done = project.write({"after.c": cases(work=5)}).diff("main", build=EACH)
    assert ratios(done) == {"work/bench=kept": 1, "work/bench=after": 0.5}
    project.write({"after.c": cases() + "int main(int count, char **words)"
                   "{ return count ? 7 : tare_main(count, words); }"})
    assert "the executable is after" in project.diff("main", build=EACH, code=2).stderr


def test_every_executable_that_is_named_is_compared_from_one_build(project):
    project.write({"kernel.c": kernel(200), "other.c": kernel(7)})
    project.git("add", "other.c")
    project.git("commit", "-m", "other")
    other = COMPILE.replace("kernel.c", "other.c").replace("-o bench", "-o other")
    done = project.diff("main", "--bench", "bench", "--bench", "other", layouts=8, code=1,
                        build=f"{COMPILE} && {other}")
    assert ratios(done) == {"work/bench=bench": 2, "work/bench=other": 1}
    assert done.stderr.count("building ") == 2


def test_an_executable_that_is_named_twice_is_compared_once(project):
    assert ratios(project.diff("main", "--bench", "bench", "--bench", "./bench")) == {"work": 1}


def test_a_new_executable_is_not_compared_with_its_namesake(project):
    project.write({"new": ""})
    build = f"mkdir a b && {COMPILE} && mv bench a && if test -e new; then cp a/bench b; fi"
    done = project.diff("main", "--bench", "b/bench", build=build, code=3)
    assert [row["verdict"] for row in done.result["cases"]] == ["added"]


def test_the_manuals_build_command_runs(project):
    need("pkg-config")
    [build] = re.findall(r"--build '(\$CC[^']*)'", (SOURCE / "docs/diff.md").read_text())
    (project.base / "tare-main.pc").write_text(
        f"Name: tare\nDescription:\nVersion: 1\nCflags: {shlex.join(FLAGS)}\n"
        f"Libs: {shlex.join(LINK)}\n")
    project.write({"kernel.c": kernel(50)})
    done = project.diff("main", build=build, env={"PKG_CONFIG_PATH": project.base})
    assert verdict(done) == ("improved", 0.5)


def test_a_folder_that_a_side_lacks_is_named_with_the_reason(project):
    project.write({".gitignore": "out\n", "out/log": "", "new/bench.c": BENCH,
                   "new/kernel.c": kernel(100)})
    for folder, cause in (("out", "git ignores the current folder, out"),
                          ("new", "main has no files in the current folder, new")):
        message = project.diff("main", folder=folder, code=2).stderr
        assert cause in message and "meson.build" not in message


@pytest.mark.parametrize("files, corpus, cause", [
    ({".gitignore": "corpus\n"}, "corpus", "git ignores 'corpus'"),
    ({".gitignore": "*.bin\n", "corpus/.keep": ""}, "corpus", "git ignores 'corpus'"),
    ({}, "corpus", "main doesn't have 'corpus'"),
    ({}, "../corpus", "'../corpus' lies outside the repository"),
], ids=["ignored", "files-ignored", "uncommitted", "outside"])
def test_a_corpus_that_a_side_lacks_is_named_with_the_reason(tmp_path, files, corpus, cause):
    project = Project(tmp_path).start({**files, "bench.c": CORPUS_BENCH.replace("corpus", corpus)})
    project.write({f"{corpus}/a.bin": "data"})
    message = project.diff("main", code=2).stderr
    assert cause in message and f"absolute path, {(project.path / corpus).resolve()}" in message
    assert "working directory" not in message


def test_a_project_with_no_known_build_is_told_of_the_flags(project):
    assert "--build" in project.diff("main", build=None, code=2).stderr


def test_the_build_and_the_cases_run_in_the_current_folders_counterpart(tmp_path):
    project = Project(tmp_path).commit({"a/b/bench.c": BENCH, "a/b/kernel.c": kernel(100)})
    project.diff("main", folder="a/b")
    assert project.seen(100)[0]["folder"].endswith("/tree/a/b")


def test_a_git_hooks_variables_do_not_lead_to_the_users_index(project):
    project.write({"kernel.c": kernel(50)})
    before = contents(project.path)
    hook = {"GIT_DIR": project.path / ".git", "GIT_INDEX_FILE": project.path / ".git/index"}
    assert verdict(project.diff("main", env=hook)) == ("improved", 0.5)
    assert contents(project.path) == before


@pytest.fixture
def outer(tmp_path):
    """Its kernel is in a submodule, where the last commit halved the cost."""
    library = Project(tmp_path, "library").commit({"kernel.c": kernel(100)})
    project = Project(tmp_path).start({"kernel.c": '#include "lib/kernel.c"\n'})
    project.git("submodule", "add", library.path.as_uri(), "lib")
    project.commit()
    library.commit({"kernel.c": kernel(50)})
    project.git("submodule", "update", "--remote")
    return project.commit()


def test_each_side_gets_its_own_commit_of_a_submodule(outer):
    assert verdict(outer.diff("HEAD~1", "HEAD")) == ("improved", 0.5)
    outer.write({"lib/kernel.c": kernel(25)})
    before = contents(outer.path)
    assert verdict(outer.diff("HEAD~1")) == ("improved", 0.25)
    assert contents(outer.path) == before


def test_a_build_that_updates_its_submodules_keeps_each_sides_own(outer):
    outer.git("-C", "lib", "checkout", "HEAD~1")
    before = contents(outer.path)
    done = outer.diff("HEAD", build=f"git submodule update --init && {COMPILE}", code=1)
    assert verdict(done) == ("regressed", 2) and contents(outer.path) == before


def test_a_submodule_that_has_since_been_removed_is_still_found(outer):
    outer.git("rm", "lib")
    outer.commit({"kernel.c": kernel(25)})
    assert verdict(outer.diff("HEAD~1")) == ("improved", 0.5)


def test_a_submodule_that_is_absent_or_shallow_gets_its_cure(outer):
    clone = outer.clone()
    assert "git submodule update --init" in clone.diff("HEAD~1", code=3).stderr
    clone.git("submodule", "update", "--init", "--depth=1")
    message = clone.diff("HEAD~1", code=3).stderr
    assert "the submodule lib lacks the commit" in message
    run("sh", "-c", message.split("fetch it with: ")[1], env=GIT_ENV)
    assert verdict(clone.diff("HEAD~1")) == ("improved", 0.5)


def test_another_users_repository_gets_a_cure_that_covers_its_submodules(outer):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1, "GIT_CONFIG_GLOBAL": outer.base / "settings"}

    def cure(code):
        message = outer.diff("HEAD~1", env=env, code=code).stderr
        assert "another user owns it" in message and "tare compare" not in message
        return [line for line in message.splitlines() if "safe.directory" in line]

    top, submodules = cure(2)
    run("sh", "-c", top, env={**GIT_ENV, **env})
    assert cure(3)[0].rstrip("'").endswith("/lib")
    run("sh", "-c", submodules, env={**GIT_ENV, **env})
    assert verdict(outer.diff("HEAD~1", env=env)) == ("improved", 0.5)
