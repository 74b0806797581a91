"""The flags that are checked in as .tare-gate."""
import pytest
from documents import case, results, save
from harness import strict_json, tare
from projects import BENCH, COMPILE, GIT_ENV, Project, costs, kernel, ratios

MORE = 'BENCHMARK(more) { tare_set_counter(state, "cost", cost(), "ns", TARE_LOWER); ' \
       "TARE_LOOP(state) { tare_clobber(); } }\n"
LINES = f"""build {COMPILE}  # the project's own
layouts 1
metric user.cost
instruments wall
iterations 10
samples 2
processes 8
explain 0
"""


def bare(project, *words, **options):
    done = tare(*words, cwd=project.path, env={**GIT_ENV, "XDG_CACHE_HOME": project.base},
                **options)
    done.result = strict_json(done.stdout) if done.stdout.startswith("{") else None
    return done


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).start({".tare-gate": LINES, "bench.c": BENCH + MORE})


def test_every_command_that_builds_needs_no_flag(project):
    bad = project.commit({"kernel.c": kernel(150)}).git("rev-parse", "HEAD")
    done = bare(project, "diff", "HEAD~1", code=1)
    assert "+50.0%" in done.stdout and "save these" not in done.stderr
    assert bare(project, "bisect", "HEAD~1", "HEAD").stdout == bad + "\n"
    bare(project, "run", "HEAD")
    assert (project.path / f"tare-results/{bad}.json").exists()


def test_the_lines_that_are_offered_once_do_what_the_flags_did(tmp_path):
    main = "int main(int n, char **w) { return n == 2 && w[1][1] == ' ' ? tare_main(1, w) : 9; }"
    project = Project(tmp_path).start({"bench.c": BENCH + main, "kernel.c": kernel("sizeof TEXT")})
    flags = {"build": COMPILE + """ '-DTEXT="a # b"'"""}
    offer = project.diff("main", "--", "a b", **flags).stderr.split("in .tare-gate:\n")[1]
    assert "save these" not in project.diff("main", "--", "a b", **flags).stderr
    project.commit({".tare-gate": offer + LINES.split("\n", 1)[1]})
    assert costs(bare(project, "diff", "main", "--json", "-")) == (6, 6)


def test_a_flag_replaces_a_line_or_adds_to_it(project):
    project.commit({".tare-gate": LINES + "filter work\nexclude nothing\nthreshold 60%\n"})
    project.write({"kernel.c": kernel(150)})
    assert ratios(bare(project, "diff", "main", "--json", "-")) == {"work": 1.5}
    assert ratios(bare(project, "diff", "main", "--json", "-", "--filter", "more",
                       "--threshold", "@more=1%", code=1)) == {"more": 1.5}


@pytest.mark.parametrize("line, warning", [
    ("exclude work", "adds 'exclude work', which leaves out work"),
    ("suite kernel.c", "adds 'suite kernel.c'"),
    ("allow skipped", "adds 'allow skipped'"),
    ("markdown summary.md", None)])
def test_a_line_that_drops_or_spares_cases_is_warned_of(project, line, warning):
    done = bare(project.write({".tare-gate": LINES + line}), "diff", "main", "--json", "-")
    assert done.result.get("warnings") == (warning and [
        f".tare-gate differs between the sides: the new one {warning}"])


def test_comparing_files_runs_nothing_and_writes_nothing_that_the_file_names(tmp_path):
    (tmp_path / ".tare-gate").write_text(
        "build touch ran\nargs $(touch ran)\nplugin ./none.so\njson out\nmarkdown out.md\n"
        "shard 1/2\ntime 9\nthreshold 300%\n")
    done = tare("compare", save(tmp_path, results(case("a")), "old"),
                save(tmp_path, results(case("a", 200)), "new"), cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".tare-gate", "old", "new"}
    assert done.stdout.startswith("Passed") and done.stderr == ""


@pytest.mark.parametrize("line, cause", [
    ("tagret bench", "unknown flag 'tagret': did you mean target?"),
    ("time soon", "--time: 'soon' is not a time"), ("quick yes", "--quick takes no value"),
    ("filter", "--filter needs a value"), ("last", "for the command line alone"),
    ("args $(touch ran)", "args has"), ("allow everything", "unknown allowance")])
def test_a_bad_line_is_named_before_anything_is_built(project, line, cause):
    project.write({".tare-gate": f"# one\n\n{line}\n"})
    message = bare(project, "diff", "main", code=2).stderr
    assert message.startswith("tare: .tare-gate: line 3: ") and cause in message
    assert not (project.path / "ran").exists()
