"""Prints the man page: the template, filled from the programs' own --help.

Usage: write.py TEMPLATE TARE BENCHMARK_EXECUTABLE
"""
import os
import re
import subprocess
import sys
from pathlib import Path


def printed(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def escaped(text: str) -> str:
    """Keeps roff from reading requests in the text, or making quotes and dashes untypeable."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    return r"\&" + re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)


def paragraph(text: str) -> list[str]:
    """Converts one of the help's paragraphs: its usage, prose, flags or examples."""
    lines = text.splitlines()
    if lines[0].startswith("Usage: "):
        return [".PP", *(rf"\fB{escaped(line[len('Usage: '):])}\fR" + "\n.br" for line in lines)]
    if len(lines) == 1 or not lines[1].startswith("  "):
        return [".PP", *map(escaped, lines)]
    out = [".PP", escaped(lines[0]), ".RS 2"]
    for line in lines[1:]:
        if flag := re.fullmatch(r"  (--\S+) (\S*) +(.*)", line):
            out += [".TP", rf"\fB{escaped(flag[1])}\fR \fI{escaped(flag[2])}\fR", escaped(flag[3])]
        else:
            out += [".nf", escaped(line.strip()), ".fi"]
    return [*out, ".RE"]


def section(help_text: str) -> str:
    return "\n".join(line for text in help_text.strip().split("\n\n") for line in paragraph(text))


def main() -> None:
    template, tare, bench = (os.path.abspath(path) for path in sys.argv[1:])
    names = re.findall(r"^  ([a-z]+)  ", printed(tare, "--help"), re.MULTILINE)
    parts = {
        "VERSION": printed(tare, "--version").strip(),
        "COMMANDS": "\n".join(
            f".SS tare {name}\n{section(printed(tare, name, '--help'))}" for name in names),
        "BENCHMARK": section(printed(bench, "--help").replace(bench, "./bench")),
    }
    page = re.sub(r"@([A-Z]+)@", lambda found: parts[found[1]], Path(template).read_text())
    print(re.sub(r"^(\.S[SH] .*\n)\.PP\n", r"\1", page, flags=re.MULTILINE), end="")


if __name__ == "__main__":
    main()
