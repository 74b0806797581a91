"""The CI script, and the Action's and the GitLab job's own lines, on clones such as CI makes."""
import json
import os
import shlex

import pytest
from harness import BUILD, SOURCE, run, strict_json
from projects import BENCH, COMPILE, GIT_ENV, QUICK, Project, kernel

CI = SOURCE / "packaging" / "ci"
FLAGS = ["--build", COMPILE, "--layouts", "1", "--explain", "0", *QUICK]
MORE = 'BENCHMARK(more) { tare_set_counter(state, "cost", 1, "ns", TARE_LOWER); ' \
       "TARE_LOOP(state) { tare_clobber(); } }\n"


@pytest.fixture
def origin(tmp_path):
    """The branch doubled the cost. Since it left, main has tripled it, which would hide that."""
    project = Project(tmp_path, "origin").start({"bench.c": BENCH + MORE})
    project.git("checkout", "-b", "topic")
    project.commit({"kernel.c": kernel(200)}).commit().git("checkout", "main")
    return project.commit({"kernel.c": kernel(300)})


@pytest.fixture
def clone(origin):
    return origin.clone("--depth=1", "--branch=topic")


def job(clone, *command, code, **variables):
    outer = {name: "" for name in os.environ if name.startswith(("GITHUB_", "CI_"))}
    return run(*command, cwd=clone.path, code=code, env={
        **GIT_ENV, **outer, "PATH": f"{BUILD}:{CI}:{os.environ['PATH']}",
        "XDG_CACHE_HOME": clone.cache, "RUNNER_TEMP": clone.base, **variables})


def ratios(clone, folder="tare-results"):
    rows = strict_json((clone.path / folder / "comparison.json").read_text())["cases"]
    return {row["name"]: round(row["ratio"], 6) for row in rows if row["metric"] == "user.cost"}


def load(name):
    return pytest.importorskip("yaml").safe_load((CI / name).read_text())


def action(clone, code, args="", merge="", **variables):
    step = load("action.yml")["runs"]["steps"][-1]
    assert set(step["env"]) == {"TARE_ARGS", "TARE_BASE", "TARE_MERGE"}
    return job(clone, "bash", "-eo", "pipefail", "-c", step["run"], code=code, TARE_ARGS=args,
               TARE_BASE="", TARE_MERGE=merge, GITHUB_BASE_REF="main",
               GITHUB_STEP_SUMMARY=clone.base / "summary", **variables)


def test_the_action_compares_with_the_merge_base_and_writes_the_summary(origin, clone):
    base = origin.git("merge-base", "main", "topic")
    assert (f"tare-ci: the base is {base[:12]}: the merge base with 'main', which GITHUB_BASE_REF "
            "names\n") in action(clone, 1, shlex.join([*FLAGS, "--explain", "1"])).stderr
    assert ratios(clone) == {"work": 2, "more": 1}
    summary = (clone.base / "summary").read_text()
    assert "regressed" in summary and "work" in summary
    assert f"| Commit | {base} | {clone.git('rev-parse', 'HEAD')} |\n| Compiler | " in summary
    assert "<failure" in (clone.path / "tare-results/junit.xml").read_text()
    assert "<html" in (clone.path / "tare-results/report.html").read_text()


def test_the_summary_names_the_requests_own_commit_and_how_to_get_its_merge(origin):
    request = origin.git("rev-parse", "topic")
    origin.git("merge", "--no-ff", "-X", "theirs", "-m", "merge", "topic")
    merge = origin.git("rev-parse", "HEAD")
    origin.git("checkout", "-B", "merged")
    origin.git("branch", "-f", "main", "HEAD^")
    clone = origin.clone("--branch=merged")
    action(clone, 0, shlex.join(FLAGS), GITHUB_REF="refs/pull/7/merge", GITHUB_SHA=merge)
    summary = (clone.base / "summary").read_text()
    assert f"The request's commit is {request}." in summary
    base = origin.git("rev-parse", "main")
    assert f"\n    git fetch origin {merge} && tare diff {base[:12]} {merge[:12]} --" in summary


def test_the_jobs_keep_the_folder_that_they_give_ccache(tmp_path):
    gitlab, steps = load("gitlab.yml")["benchmarks"], load("action.yml")["runs"]["steps"]
    [kept] = gitlab["cache"]["paths"]
    assert gitlab["variables"]["CCACHE_DIR"] + "/" == f"$CI_PROJECT_DIR/{kept}"
    run("bash", "-e", "-c", "ccache() { :; }\n" + steps[1]["run"],
        env={"RUNNER_TEMP": "/runner", "GITHUB_ENV": tmp_path / "env", "CCACHE_DIR": ""})
    assert "CCACHE_DIR=/runner/tare-ccache\n" in (tmp_path / "env").read_text()
    assert steps[2]["with"]["path"] == "${{ env.CCACHE_DIR }}"


def test_the_request_that_first_adds_benchmarks_is_gated_with_its_own_suite(tmp_path):
    project = Project(tmp_path, "origin").commit({"kernel.c": kernel(100)})
    project.git("checkout", "-b", "topic")
    clone = project.start({"kernel.c": kernel(200)}).clone("--branch=topic")
    action(clone, 1, shlex.join([*FLAGS, "--suite", "bench.c"]))
    assert ratios(clone) == {"work": 2}


def test_a_matrix_of_shards_ends_in_one_verdict_and_misses_none(clone):
    for shard in (1, 2):
        action(clone, None, shlex.join([*FLAGS, "--shard", f"{shard}/2"]),
               TARE_OUTPUT=f"all shards/{shard}")
    action(clone, 1, merge="all shards/*/comparison.json")
    assert ratios(clone) == {"work": 2, "more": 1}
    action(clone, 2, merge="all shards/1/comparison.json")
    assert "could not compare" in (clone.path / "tare-results/summary.md").read_text()


def test_the_gitlab_job_leaves_the_artifacts_that_it_names(origin, clone):
    gitlab = load("gitlab.yml")["benchmarks"]
    [line] = gitlab["script"]
    job(clone, "sh", "-c", f"{line} {shlex.join(FLAGS)}", code=1,
        CI_MERGE_REQUEST_DIFF_BASE_SHA=origin.git("merge-base", "main", "topic"))
    assert ratios(clone)["work"] == 2
    for path in [*gitlab["artifacts"]["paths"], gitlab["artifacts"]["reports"]["junit"]]:
        assert (clone.path / path).exists()


def event(clone, name, **payload):
    path = clone.base / "event.json"
    path.write_text(json.dumps({"commits": [{"message": '{"before": "HEAD"}'}], **payload,
                                "repository": {"default_branch": "main"}}, indent=2))
    return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": path}


@pytest.fixture(params=["GitHub", "GitLab"])
def push(request, clone):
    if request.param == "GitHub":
        return lambda before: event(clone, "push", before=before)
    return lambda before: {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BEFORE_SHA": before,
                           "CI_COMMIT_REF_NAME": "topic", "CI_DEFAULT_BRANCH": "main"}


def refusal(clone, code, **variables):
    job(clone, "tare-ci", *FLAGS, code=code, GITHUB_STEP_SUMMARY=clone.base / "said", **variables)
    assert not (clone.path / "tare-results/comparison.json").exists()
    return (clone.base / "said").read_text().rsplit("could not compare", 1)[1]


@pytest.mark.parametrize("new_branch", [False, True])
def test_every_commit_of_a_push_counts(origin, clone, push, new_branch):
    before = "0" * 40 if new_branch else origin.git("rev-parse", "topic~2")
    job(clone, "tare-ci", *FLAGS, code=1, **push(before))
    assert ratios(clone)["work"] == 2


def test_a_force_push_is_compared_with_what_it_replaced(origin, clone, push):
    origin.git("checkout", "topic")
    before = origin.commit({"kernel.c": kernel(50)}).git("rev-parse", "HEAD")
    origin.git("reset", "--hard", "HEAD^")
    assert f"can't find '{'1' * 40}'" in refusal(clone, 2, **push("1" * 40))
    job(clone, "tare-ci", *FLAGS, code=1, **push(before))
    assert ratios(clone)["work"] == 4


def test_every_commit_of_an_entry_in_the_merge_queue_counts(origin, clone):
    assert "can't read 'base_sha'" in refusal(clone, 2, **event(clone, "merge_group"))
    group = {"base_sha": origin.git("rev-parse", "topic~2")}
    job(clone, "tare-ci", *FLAGS, code=1, **event(clone, "merge_group", merge_group=group))
    assert ratios(clone)["work"] == 2


@pytest.fixture
def reused(origin):
    """Its main and origin/main cost 300. The real one costs 100 now, and the checkout 200."""
    clone = origin.clone()
    origin.commit({"kernel.c": kernel(100)}).git("checkout", "-b", "later")
    origin.commit({"kernel.c": kernel(200)})
    clone.git("fetch", "origin", "later")
    clone.git("checkout", "FETCH_HEAD")
    return clone


@pytest.mark.parametrize("name, base", [("GITHUB_BASE_REF", "main"), ("TARE_BASE", "origin/main"),
                                        ("TARE_BASE", "refs/heads/main")])
def test_an_old_copy_of_the_base_is_not_used(reused, name, base):
    job(reused, "tare-ci", *FLAGS, code=1, **{name: base})
    assert ratios(reused)["work"] == 2


def test_without_origin_only_a_base_that_cannot_be_old_is_used(reused):
    reused.git("remote", "set-url", "origin", reused.base / "gone")
    assert "may be out of date" in refusal(reused, 2, TARE_BASE="main")
    job(reused, "tare-ci", *FLAGS, code=1, TARE_BASE=reused.git("rev-parse", "HEAD^"))
    job(reused, "tare-ci", *FLAGS, code=1, GITHUB_BASE_REF="main", GITHUB_REF="refs/pull/7/merge",
        GITHUB_SHA=reused.git("rev-parse", "HEAD"))


def test_a_branch_that_origin_lacks_can_be_the_base(reused):
    reused.git("branch", "mine", "HEAD^")
    job(reused, "tare-ci", *FLAGS, code=1, TARE_BASE="mine")


def test_a_commit_is_not_compared_with_itself(origin):
    clone = origin.clone()
    origin.commit()
    for variables in [{"TARE_BASE": "main"}, {"TARE_BASE": "HEAD"}, {"GITHUB_BASE_REF": "main"},
                      event(clone, "push", before="0" * 40)]:
        said = refusal(clone, 3, **variables)
        assert "the checkout is its own base" in said and "earlier commit in TARE_BASE" in said
    job(clone, "tare-ci", *FLAGS, "--new-env", "A=b", code=0, TARE_BASE="HEAD")
    job(clone.write({"kernel.c": kernel(600)}), "tare-ci", *FLAGS, code=1, TARE_BASE="HEAD")


@pytest.mark.parametrize("target", ["main", "topic"])
def test_the_default_checkout_of_pull_request_target_is_refused(origin, target):
    assert "run on pull_request," in refusal(
        origin.clone(), 3, GITHUB_EVENT_NAME="pull_request_target", GITHUB_BASE_REF=target,
        GITHUB_SHA=origin.git("rev-parse", "main"))


def test_the_matrix_finds_a_lone_shard_where_it_finds_several(clone):
    shard, verdict = (each["steps"] for each in load("github-matrix.yml")["jobs"].values())
    name, upload = (text.replace("${{ matrix.shard }}", "1")
                    for text in (shard[-2]["run"], shard[-1]["with"]["path"]))
    download = verdict[1]["with"]
    assert download["merge-multiple"] and upload != shard[-1]["with"]["path"]
    action(clone, 1, shlex.join([*FLAGS, "--shard", "1/1"]))
    job(clone, "sh", "-ec", f"{name}; mkdir {download['path']}; mv {upload} {download['path']}",
        code=0)
    action(clone, 1, merge=verdict[2]["with"]["merge"])


def test_any_other_job_is_compared_with_its_parent(clone):
    assert "with 'HEAD^', as neither TARE_BASE" in job(clone, "tare-ci", *FLAGS, code=0).stderr
    assert ratios(clone)["work"] == 1


def test_an_unknown_base_fails_the_job_and_leaves_no_earlier_report(clone):
    clone.write({"tare-results/comparison.json": "{}"})
    assert "TARE_BASE" in job(clone, "tare-ci", *FLAGS, code=2, TARE_BASE="nowhere").stderr
    assert [path.name for path in (clone.path / "tare-results").iterdir()] == ["summary.md"]
    assert "can't find 'nowhere'" in (clone.path / "tare-results/summary.md").read_text()


def test_the_summary_of_a_failed_build_has_the_compilers_words(clone):
    clone.write({"kernel.c": "#error no such luck\n"})
    done = action(clone, 3, shlex.join(FLAGS))
    summary = (clone.base / "summary").read_text()
    assert "\n    the working tree: the --build command failed\n" in summary
    assert "no such luck" in summary and "no such luck" in done.stderr
    assert "tare: building" not in summary


@pytest.mark.parametrize("workspace", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR", "ELSEWHERE"])
def test_only_a_jobs_own_workspace_is_trusted_when_another_user_owns_it(tmp_path, workspace):
    library = Project(tmp_path, "library").commit({"kernel.c": kernel(200)})
    project = Project(tmp_path).start()
    project.git("submodule", "add", library.path.as_uri(), "lib")
    project.commit({"kernel.c": '#include "lib/kernel.c"\n'})
    settings = tmp_path / "settings"
    settings.write_text("")
    job(project, "tare-ci", *FLAGS, code=2 if workspace == "ELSEWHERE" else 1,
        GIT_TEST_ASSUME_DIFFERENT_OWNER=1, GIT_CONFIG_GLOBAL=settings, **{workspace: project.path})
    if workspace == "ELSEWHERE":
        assert "another user owns it" in (project.path / "tare-results/summary.md").read_text()
    else:
        assert ratios(project) == {"work": 2}
    assert settings.read_text() == ""


def test_the_action_installs_tare_where_later_steps_look(tmp_path):
    # ./dev is a stand-in here, as test_packaging.py covers the installation itself.
    (tmp_path / "packaging/ci").mkdir(parents=True)
    (tmp_path / "dev").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "dev").chmod(0o755)
    done = run("bash", "-e", "-c", load("action.yml")["runs"]["steps"][0]["run"], env={
        "RUNNER_TEMP": "/runner", "GITHUB_ACTION_PATH": tmp_path / "packaging/ci",
        "GITHUB_PATH": tmp_path / "path", "GITHUB_ENV": tmp_path / "env",
        "PKG_CONFIG_PATH": "/mine", "CMAKE_PREFIX_PATH": ""})
    assert done.stdout == "install /runner/tare\n"
    assert (tmp_path / "path").read_text() == "/runner/tare/bin\n"
    assert (tmp_path / "env").read_text().split() == [
        "PKG_CONFIG_PATH=/runner/tare/lib/pkgconfig:/mine", "CMAKE_PREFIX_PATH=/runner/tare"]
