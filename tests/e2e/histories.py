"""Git histories for `tare bisect` and `tare run`, whose commits state their costs."""
import functools
import tempfile

from harness import run, tare
from projects import FLAGS, GIT_ENV, LINK, QUICK, Project

# Each file *NAME.cost of a commit adds its number to the case NAME, so branches merge cleanly.
BENCH = r"""
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tare.h>
#include <unistd.h>
static void measure(tare_state *state, const char *pattern)
{
    FILE *log = getenv("LOG") ? fopen(getenv("LOG"), "a") : NULL;
    char own[4096] = "";
    glob_t found = {0};
    int cost = 0;
    if (access("crash", F_OK) == 0)
        abort();
    if (log) {
        fprintf(log, "%d\n", (int)((uintptr_t)measure % 4096));
        fclose(log);
    }
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        cost += fgets(own, sizeof own, file) ? atoi(own) : 0;
        fclose(file);
    }
    globfree(&found);
    if (access("left", F_OK) == 0 && access("right", F_OK) == 0)
        cost *= 2;
    tare_set_counter(state, "cost", cost, "ns", TARE_LOWER);
    TARE_LOOP(state) { tare_clobber(); }
}
#ifdef RENAMED
BENCHMARK(renamed) { measure(state, "*work.cost"); }
#else
BENCHMARK(work) { measure(state, "*work.cost"); }
#endif
BENCHMARK(other) { measure(state, "*other.cost"); }
"""

# A commit with a file `stop` interrupts tare, the parent of this shell, if $BASE has one too.
BUILD = ('(cd "$BASE" && echo >>builds); '
         'if [ -e stop ] && (cd "$BASE" && rm stop); then kill -INT $PPID; sleep 9; fi; '
         'test -e renamed && name=renamed || name=usual; test ! -e broken && '
         f"$CC {' '.join(FLAGS)} \"$OBJECTS/$name.o\" {' '.join(LINK)} -o bench")


@functools.cache
def objects():
    """A folder with the benchmark compiled, so that a commit's build is only a link."""
    folder = tempfile.TemporaryDirectory()
    for name in "usual", "renamed":
        run("cc", "-O2", *FLAGS, f"-D{name.upper()}", "-c", "-xc", "-", "-o", f"{name}.o",
            input=BENCH, cwd=folder.name)
    return folder


class History(Project):
    def __init__(self, folder):
        super().__init__(folder)
        self.first = self.add({"work.cost": "100", "other.cost": "100"})
        self.stop = self.base / "stop"

    def add(self, files=None, subject="change"):
        """Commits those files. The marks below last for just this commit."""
        for name in "broken", "crash", "renamed", "stop":
            (self.path / name).unlink(missing_ok=True)
        self.write(files or {}).git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def branch(self, name, start, *commits):
        self.git("checkout", "-b", name, start)
        hashes = [self.add(files) for files in commits]
        self.git("checkout", "main")
        return hashes

    def merge(self, *names):
        self.git("merge", "--no-ff", "-m", "merge", *names)
        return self.git("rev-parse", "HEAD")

    def builds(self):
        """How many were started since this was last asked."""
        log = self.base / "builds"
        count = len(log.read_text()) if log.exists() else 0
        log.unlink(missing_ok=True)
        return count

    def tare(self, command, *words, layouts=1, build=BUILD, **options):
        env = {**GIT_ENV, "LOG": self.log, "BASE": self.base, "OBJECTS": objects().name}
        return tare(command, "--cache", self.cache, "--layouts", layouts, "--build", build, *words,
                    cwd=self.path, env=env, **options)

    def bisect(self, *words, **options):
        return self.tare("bisect", *QUICK, "--processes", 2, *words, **options)

    def run(self, *words, **options):
        return self.tare("run", "--instruments", "wall", "--iterations", 10, "--samples", 2,
                         "--output", self.base / "out", *words, **options)
