"""Small git projects for `tare diff`. Their case reports a stated cost, so verdicts are exact."""
import os
from pathlib import Path

from harness import BUILD, SANITIZE, SOURCE, run, strict_json, tare

# The shared library links faster than the static one, and leaves only the project's own symbols.
FLAGS = [f"-I{SOURCE / 'include'}"] + ([f"-fsanitize={SANITIZE}"] if SANITIZE else [])
LINK = [str(BUILD / "libtare-main.a"), f"-L{BUILD}", "-ltare", f"-Wl,-rpath,{BUILD}"]
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull, "GIT_ALLOW_PROTOCOL": "file",
    "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
}
QUICK = ["--metric", "user.cost", "--instruments", "wall", "--iterations", "10", "--samples", "2",
         "--processes", "8", "--time", "60"]

BENCH = r"""
#include <stdio.h>
#include <stdlib.h>
#include <tare.h>
int cost(void);
void describe(FILE *log);
BENCHMARK(work)
{
    FILE *log = getenv("LOG") ? fopen(getenv("LOG"), "a") : NULL;
    if (log) {
        describe(log);
        fclose(log);
    }
    tare_set_counter(state, "cost", cost(), "ns", TARE_LOWER);
    TARE_LOOP(state) { tare_clobber(); }
}
"""

KERNEL = r"""
#include <stdint.h>
#include <stdio.h>
#include <tare/build.h>
#include <unistd.h>
int cost(void) { return COST; }
static int first(int x) { return x * 3; }
static int second(int x) { return x * 5; }
static char table[100];
void describe(FILE *log)
{
    char folder[4096];
    fprintf(log, "%d\t%d\t%ld\t%d\t%s\t%s\n", COST, (int)((uintptr_t)first % 4096),
            (long)((intptr_t)second - (intptr_t)first), (int)((uintptr_t)table % 4096),
            TARE_LEVEL_, getcwd(folder, sizeof folder));
}
"""

# Its cost is the size of each file in the folder `corpus`.
CORPUS_BENCH = r"""
#include <tare.h>
BENCHMARK(size, .args = TARE_FILES("file", "corpus"))
{
    size_t size;
    tare_arg_file(state, 0, &size);
    tare_set_counter(state, "cost", (double)size, "ns", TARE_LOWER);
    TARE_LOOP(state) { tare_clobber(); }
}
"""

COMPILE = f"$CC {' '.join(FLAGS)} bench.c kernel.c {' '.join(LINK)} -o bench"
MESON = f"""
project('demo', 'c')
add_project_arguments({FLAGS}, language: 'c')
add_project_link_arguments({FLAGS[1:]}, language: 'c')
kernel = library('kernel', 'kernel.c', version: '1.2.3')
executable('bench', 'bench.c', link_with: kernel, link_args: {LINK})
"""
CMAKE = f"""
cmake_minimum_required(VERSION 3.13)
project(demo C)
add_compile_options({' '.join(FLAGS)})
add_link_options({' '.join(FLAGS[1:])})
add_library(kernel STATIC kernel.c)
add_executable(bench bench.c)
target_link_libraries(bench kernel {' '.join(LINK)})
"""


def kernel(cost):
    return KERNEL.replace("COST", str(cost))


class Project:
    def __init__(self, folder, name="my project"):
        self.base = Path(folder)
        self.path = self.base / name
        self.cache = self.base / "it's a cache"
        self.log = self.base / "log"
        self.path.mkdir(exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-b", "main")

    def git(self, *words):
        return run("git", *words, cwd=self.path, env=GIT_ENV).stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)
        return self

    def commit(self, files=None):
        self.write(files or {}).git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "change")
        return self

    def start(self, files=None):
        return self.commit({"bench.c": BENCH, "kernel.c": kernel(100), **(files or {})})

    def clone(self, *flags):
        self.git("clone", *flags, self.path.as_uri(), self.base / "clone")
        return Project(self.base, "clone")

    def diff(self, *words, build=COMPILE, layouts=1, folder="", env=None, **options):
        """With build=None, meson or CMake is left to be detected. Profiles would take longer than
        the builds, so there are none unless `words` has --explain."""
        done = tare("diff", "--cache", self.cache, "--layouts", layouts, "--json", "-", *QUICK,
                    "--explain", 0, *(["--build", build] if build else []), *words,
                    cwd=self.path / folder,
                    env={**GIT_ENV, "LOG": self.log, "CCACHE_DIR": self.base / "ccache",
                         **(env or {})}, **options)
        done.result = strict_json(done.stdout) if done.stdout else None
        return done

    def seen(self, cost):
        """What the processes of the side with this cost saw: one row for each distinct view."""
        rows = {tuple(line.split("\t")) for line in self.log.read_text().splitlines()}
        return [dict(zip(("offset", "distance", "data", "level", "folder"), row[1:]))
                for row in rows if row[0] == str(cost)]

    def entries(self):
        """The folders that the commands so far have left."""
        return sorted(path for path in self.cache.glob("diff/[0-9]*/*") if path.is_dir())


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None
            for path in folder.rglob("*")}


def ratios(done):
    return {row["name"]: round(row["ratio"], 6) if row.get("ratio") else row["verdict"]
            for row in done.result["cases"] if row["metric"] == "user.cost"}


def costs(done):
    assert done.result, done.stderr
    [row] = [row for row in done.result["cases"] if row["metric"] == "user.cost"]
    return row["old"], row["new"]


def verdict(done):
    [row] = [row for row in done.result["cases"] if row["metric"] == "user.cost"]
    return row["verdict"], round(row["ratio"], 6)
