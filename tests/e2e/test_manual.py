"""The man page and the shells' completion offer every command and flag that --help has."""
import re
import shlex

import pytest
from harness import BUILD, SOURCE, TARE, need, run, tare
from projects import Project

COMPLETION = SOURCE / "packaging" / "completion"
COMMANDS = ["compare", "diff", "bisect", "run", "time", "report", "export", "merge", "doctor"]
FORMATS = {"gbench", "csv", "markdown", "junit", "bencher", "github-action"}

BASH = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_tare
printf '%s\\n' "${COMPREPLY[@]}"
"""

# zsh completes only on a terminal. compadd is wrapped to print what would be offered.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "source $1"
zpty -r shell output '*READY*'
zpty -wn shell "$2"$'\t'
zpty -r shell output '*FINISHED*'
print -r -- $output
zpty -d shell
"""
ZSH_SETUP = r"""
fpath=(FOLDER $fpath)
autoload -Uz compinit && compinit -D -u
compadd() {
    local -a found
    if (( ${@[(I)-[ODA]]} )); then builtin compadd "$@"; return; fi
    builtin compadd -O found "$@"
    print -rl -- '' "offer "$^found
    builtin compadd "$@"
}
offer() { _main_complete; print FINISHED }
zle -C offer list-choices offer
bindkey '^I' offer
print READY
"""


@pytest.fixture(params=["bash", "zsh"])
def complete(request, tmp_path):
    need(request.param)
    project = Project(tmp_path).commit()
    project.git("tag", "v1")
    setup = tmp_path / "setup.zsh"
    setup.write_text(ZSH_SETUP.replace("FOLDER", shlex.quote(str(COMPLETION))))

    def offered(*words):
        if request.param == "bash":
            return set(run("bash", "-c", BASH, "bash", COMPLETION / "tare.bash", TARE, *words,
                           cwd=project.path).stdout.split())
        done = run("zsh", "-fc", ZSH, "zsh", setup, " ".join([shlex.quote(str(TARE)), *words]),
                   cwd=project.path, env={"TERM": "vt100"})
        return set(re.findall(r"^offer (\S+)", done.stdout, re.MULTILINE))
    return offered


def flags_in(text):
    flags = {line.split()[0] for line in text.splitlines() if line.lstrip().startswith("--")}
    assert flags
    return flags


def test_completion_offers_the_commands(complete):
    assert complete("") == {*COMMANDS, "--help", "--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_every_flag(complete, command):
    assert complete(command, "--") == flags_in(tare(command, "--help").stdout) | {"--help"}


def test_completion_offers_formats_and_revisions(complete):
    assert complete("export", "--format", "") == FORMATS
    assert complete("diff", "--no-cache", "") == {"HEAD", "main", "v1"}
    assert complete("bisect", "") == complete("run", "") == {"HEAD", "main", "v1"}
    assert complete("diff", "--layouts", "") == set()


def test_the_man_page_renders_cleanly_with_every_flag_under_its_command():
    need("groff")
    done = run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", BUILD / "packaging" / "tare.1")
    assert done.stderr == ""
    _, *pieces = re.split(r"^(?:   tare (\w+)|BENCHMARK EXECUTABLES)$", done.stdout, flags=re.M)
    sections = dict(zip(pieces[::2], pieces[1::2]))
    assert list(sections) == [*COMMANDS, None]
    for command, text in sections.items():
        program = [TARE, command] if command else [BUILD / "packaging" / "no-cases"]
        assert flags_in(run(*program, "--help").stdout) <= flags_in(text)
