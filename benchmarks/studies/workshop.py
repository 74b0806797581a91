"""Builds the studies' programs against a finished build of tare, and runs things."""
import argparse
import contextlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence, Union

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
KERNELS = ["chain", "simd", "sort", "lz4", "chase", "malloc"]
CACHE_BOUND = "chase"  # no probe sees its neighbours, so it is reported apart
COMPARE_PY = ["/usr/bin/python3", "/usr/share/benchmark/compare.py"]
VERDICTS = (0, 1, 3)  # the exit codes of a comparison: passed, failed, not proven

Word = Union[str, Path, int, float]


def run(*words: Word, codes: Sequence[int] = (0,)) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode not in codes:
        sys.exit(f"{words[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_json(*words: Word, codes: Sequence[int] = (0,)) -> Any:
    return json.loads(run(*words, codes=codes))


@contextlib.contextmanager
def stress(wanted: bool) -> Iterator[None]:
    """Keeps every CPU busy with another process."""
    hog = subprocess.Popen(["stress-ng", "--cpu", "0", "--quiet"]) if wanted else None
    try:
        yield
    finally:
        if hog:
            hog.terminate()
            hog.wait()


def share(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}% of {len(hits)}" if hits else ""


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--build", type=Path, default=SOURCE / "build",
                           help="a finished, optimised build of tare")
    return arguments


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


class Workshop:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build.resolve()
        self.folder = folder
        self.tare = self.build / "tare"
        self.cc: list[Word] = ["cc", "-O2", f"-I{SOURCE / 'include'}"]
        self.link: list[Word] = [
            f"-L{self.build}", "-Wl,--no-as-needed", "-ltare", f"-Wl,-rpath,{self.build}"]

    def program(self, name: str, *sources: Word) -> Path:
        """Links with the shared library, as pkg-config would."""
        run(*self.cc, *sources, self.build / "libtare-main.a", *self.link, "-o", self.folder / name)
        return self.folder / name

    def kernels(self, percent: int) -> Path:
        path = self.folder / f"kernels{percent}.o"
        run(*self.cc, f"-DPERCENT={percent}", "-c", HERE / "kernels.c", "-o", path)
        return path

    def tare_side(self, name: str, percent: int) -> Path:
        """Each holds its name, or two would be identical builds, which are measured briefly."""
        return self.program(name, HERE / "tare_side.c", self.kernels(percent), "-llz4",
                            f"-Wl,-soname,{name}")

    def google_side(self, name: str, percent: int) -> Path:
        run("c++", "-O2", HERE / "google_side.cpp", self.kernels(percent), "-lbenchmark", "-llz4",
            "-pthread", "-o", self.folder / name)
        return self.folder / name
