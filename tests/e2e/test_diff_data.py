"""`tare diff` gives both sides their data, whatever the checkout has, and leaves .git alone."""
import shutil

import pytest
from harness import need, run
from projects import COMPILE, CORPUS_BENCH, GIT_ENV, Project, contents, kernel, ratios, verdict

SIZES = {"size/file=grown": 2, "size/file=same": 1}


@pytest.fixture
def lfs(tmp_path, monkeypatch):
    """Git LFS is on, as its package leaves it."""
    need("git-lfs")
    monkeypatch.setitem(GIT_ENV, "GIT_CONFIG_GLOBAL", tmp_path / "settings")
    run("git", "lfs", "install", "--skip-repo", cwd=tmp_path, env=GIT_ENV)
    return {".gitattributes": "corpus/* filter=lfs -text\n"}


def origin(tmp_path, files=None):
    """The last commit doubled one file of the corpus."""
    project = Project(tmp_path, "origin").start({
        "bench.c": CORPUS_BENCH, "corpus/same": "s" * 5000, "corpus/grown": "g" * 3000,
        **(files or {})})
    return project.commit({"corpus/grown": "g" * 6000})


def clone_of_pointers(project):
    run("git", "clone", project.path.as_uri(), project.base / "clone",
        env={**GIT_ENV, "GIT_LFS_SKIP_SMUDGE": 1})
    return Project(project.base, "clone")


def compare_untouched(project):
    before = contents(project.path)
    done = project.diff("HEAD~1", code=1)
    assert ratios(done) == SIZES
    assert {row["new"] for row in done.result["cases"] if row["metric"] == "user.cost"} == {
        5000, 6000}
    assert contents(project.path) == before


def test_lfs_data_is_read_from_the_repositorys_store(tmp_path, lfs):
    project = origin(tmp_path, lfs)
    # git status then has to filter the file, which would store it.
    project.write({"corpus/same": "t" * 5000})
    compare_untouched(project)


def test_lfs_data_that_the_clone_lacks_is_downloaded_for_both_sides(tmp_path, lfs):
    compare_untouched(clone_of_pointers(origin(tmp_path, lfs)))


def test_a_download_has_the_settings_that_are_included_on_a_condition(tmp_path, lfs):
    clone = clone_of_pointers(origin(tmp_path, lfs))
    clone.git("config", "-f", tmp_path / "hidden", "lfs.url", (tmp_path / "origin").as_uri())
    clone.git("config", f"includeIf.gitdir:{clone.path}/.git.path", tmp_path / "hidden")
    clone.git("remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
    compare_untouched(clone)


def test_pointers_on_both_sides_are_pointed_out_with_the_failed_download(tmp_path, lfs):
    clone = clone_of_pointers(origin(tmp_path, lfs))
    shutil.rmtree(tmp_path / "origin/.git/lfs")
    message = clone.diff("HEAD").stderr
    assert "only Git LFS pointers" in message and "Error downloading object: corpus/" in message


def test_a_pointer_is_never_compared_with_data(tmp_path, lfs):
    clone = clone_of_pointers(origin(tmp_path, lfs))
    skip = {"GIT_LFS_SKIP_SMUDGE": 1}
    clone.git("lfs", "pull")
    message = clone.diff("HEAD~1", env=skip, code=3).stderr
    assert "HEAD~1 has only the Git LFS pointer of corpus/grown" in message
    run("sh", "-c", message.split("fetch it with: ")[1], cwd=clone.path, env=GIT_ENV)
    shutil.rmtree(tmp_path / "origin")
    assert ratios(clone.diff("HEAD~1", env=skip, code=1)) == SIZES


@pytest.mark.parametrize("flags", [[], ["--filter=blob:none"], ["--filter=tree:0"]],
                         ids=["whole", "partial", "treeless"])
def test_what_a_sparse_checkout_leaves_out_is_on_both_sides(tmp_path, flags):
    project = origin(tmp_path)
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone("--sparse", *flags)
    assert not (clone.path / "corpus").exists()
    compare_untouched(clone)


def test_a_sparse_checkout_keeps_its_own_edits_and_deletions(tmp_path):
    project = Project(tmp_path).start({"kernel.c": '#include "far/cost.c"\n', "gone": "",
                                       "far/cost.c": kernel("PRICE"), "price": "100"})
    project.git("sparse-checkout", "set", "--sparse-index", "near")
    (project.path / "gone").unlink()
    project.write({"price": "50"}).git("add", "price")
    before = set(contents(project.path))
    build = COMPILE + " -DPRICE=$(cat price)$(test -e gone && echo 0)"
    assert verdict(project.diff("main", build=build)) == ("improved", 0.05)
    assert set(contents(project.path)) == before
