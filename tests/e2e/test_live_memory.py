"""alloc.peak and alloc.retained, and the functions behind a change in allocations."""
import platform

import pytest

from cases import median, metric
from harness import SANITIZE, build, by_name, measure, strict_json, tare

pytestmark = [pytest.mark.skipif(platform.system() != "Linux", reason="alloc needs Linux"),
              pytest.mark.skipif("thread" in SANITIZE, reason="its hooks miss some allocations")]

BRIEF = ["--quick", "--processes=2", "--samples=1", "--iterations=64"]
CASES = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

const char *__asan_default_options(void) { return "detect_leaks=0:allocator_may_return_null=1"; }

#define TAKE(name) __attribute__((noinline)) void *name(size_t size) \
    { void *block = malloc(size + 0 * __LINE__); TARE_KEEP(block); TARE_KEEP(#name); return block; }
TAKE(take)
TAKE(scratch)

BENCHMARK(steps)
{
    TARE_LOOP(state) {
        void *a = take(1000), *b = scratch(SCRATCH);
        free(b);
        b = take(200);
        free(a);
        free(b);
    }
}
BENCHMARK(leak) { TARE_LOOP(state) { free(take(50)); if (LEAK) scratch(LEAK); } }
BENCHMARK(grown)
{
    TARE_LOOP(state) {
        void *block = realloc(take(100), 70000);
        TARE_KEEP(block);
        free(realloc(block, 10));
    }
}
BENCHMARK(refused)
{
    TARE_LOOP(state) {
        void *block = take(100), *larger = realloc(block, PTRDIFF_MAX / 2);
        free(larger ? larger : block);
    }
}
BENCHMARK(replaced)
{
    static void *cache[5000];
    for (size_t i = 0; i < 5000; i++)
        cache[i] = take(300);
    size_t at = 0;
    TARE_LOOP(state) {
        void *fresh = take(300);
        free(cache[at = (at + 7) % 5000]);
        cache[at] = fresh;
    }
}
BENCHMARK(rare)
{
    size_t done = 0;
    TARE_LOOP(state) { free(take(++done % 32 ? 10 : 9000)); }
}
BENCHMARK(paused)
{
    TARE_LOOP(state) {
        void *a = take(10);
        tare_pause(state);
        free(take(5000));
        tare_resume(state);
        free(take(20));
        free(a);
    }
}

BENCHMARK(cleared)
{
    TARE_LOOP(state) {
        void *made = take(4000);
        tare_pause(state);
        free(made);
        if (LEAK)
            scratch(LEAK);
        tare_resume(state);
    }
}
BENCHMARK(consumed)
{
    TARE_LOOP(state) {
        tare_pause(state);
        void *input = take(9000);
        tare_resume(state);
        free(input);
        free(take(600));
    }
}
static void give(tare_state *state, void *in, size_t size) { *(void **)in = take(700); }
BENCHMARK(given)
{
    TARE_LOOP_FRESH(state, in, sizeof(void *), give) {
        if (!LEAK)
            free(*(void **)in);
        free(take(60));
    }
}
BENCHMARK(team, .args = TARE_THREADS(3), .whole_name = "team/3")
{
    TARE_LOOP(state) { free(take(1000)); }
}
BENCHMARK(seldom)
{
    size_t done = 0;
    TARE_LOOP(state) { free(take(++done % 6000 ? 10 : 9000)); }
}

static void *help(void *asked)
{
    for (;;) {
        pthread_barrier_wait(asked);
        free(take(4000));
        pthread_barrier_wait(asked);
    }
}
BENCHMARK(helped)
{
    static pthread_barrier_t asked;
    pthread_barrier_init(&asked, NULL, 2);
    pthread_create(&(pthread_t){0}, NULL, help, &asked);
    TARE_LOOP(state) {
        void *own = take(7);
        pthread_barrier_wait(&asked);
        pthread_barrier_wait(&asked);
        free(own);
    }
}
BENCHMARK(copied) { TARE_LOOP(state) { char *p = realpath("/", NULL); TARE_KEEP(p); free(p); } }
BENCHMARK(blocks)
{
    TARE_LOOP(state) {
        free(take(10));
        tare_add_iterations(state, 9);
    }
}
BENCHMARK(forked)
{
    TARE_LOOP(state) {
        if (fork() == 0)
            _exit(!take(10));
        wait(NULL);
    }
}

static void *early[20000];
__attribute__((constructor)) static void fill(void)
{
    for (size_t i = 0; i < 20000; i++)
        early[i] = take(8);
}
BENCHMARK(older) { size_t at = 0; TARE_LOOP(state) { free(early[at++]); } }
"""


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    return [build(folder, CASES, f"-DSCRATCH={scratch}", f"-DLEAK={leak}", name=name)
            for name, scratch, leak in (("old", 500, 0), ("new", 800, 24))]


def case(program, name, *flags):
    return by_name(measure(program, "--instruments=alloc", "--filter", name, *BRIEF, *flags))[name]


@pytest.mark.parametrize("name, peak, retained", [
    ("steps", 1800, 0), ("leak", 50, 24), ("refused", 100, 0),
    ("grown", 70100 if "address" in SANITIZE else 70000, 0),
    ("replaced", 300, 0), ("rare", 9000, 0), ("paused", 30, 0), ("helped", 4007, 0),
    ("cleared", 4000, 24), ("consumed", 600, 0), ("given", 60, 700), ("team/3", 3000, 0)])
def test_peak_and_retained_bytes_are_exact(sides, name, peak, retained):
    result = case(sides[1], name)
    assert (median(result, "alloc.peak"), median(result, "alloc.retained")) == (peak, retained)


def test_the_scope_of_a_thread_leaves_out_its_helpers_blocks(sides):
    assert median(case(sides[0], "helped", "--scope=thread"), "alloc.peak") == 7


def test_the_peak_is_divided_among_the_functions_that_held_it(sides):
    steps = case(sides[0], "steps")
    assert metric(steps, "alloc.peak")["parts"] == {"take": 1000, "scratch": 500}
    assert metric(steps, "alloc.bytes")["parts"] == {"take": 1200, "scratch": 500}


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc walks the stack")
def test_what_the_c_library_allocates_is_put_down_to_its_caller(sides):
    assert list(metric(case(sides[0], "copied"), "alloc.bytes")["parts"]) == ["BENCHMARK(copied)"]


@pytest.mark.parametrize("name, words", [("forked", "child"), ("older", "before tare_main")])
def test_blocks_that_are_not_tracked_give_a_reason_and_no_number(sides, name, words):
    result = case(sides[0], name)
    assert set(result["instruments"]["alloc"]) == {"allocations", "bytes"}
    assert words in result["unavailable"]["alloc.peak"] == result["unavailable"]["alloc.retained"]


def test_a_block_of_iterations_has_no_peak(sides):
    assert "in blocks" in case(sides[0], "blocks")["unavailable"]["alloc.peak"]


@pytest.mark.parametrize("name, gated, old, new", [
    ("steps", "peak", 500, 800), ("steps", "bytes", 500, 800), ("leak", "retained", 0, 24),
    ("leak", "allocations", 0, 1)])
def test_a_changed_row_gates_and_names_the_function_that_grew(sides, name, gated, old, new):
    [row] = [row for row in strict_json(tare(
        "compare", *sides, "--filter", name, f"--metric=alloc.{gated}", *BRIEF, "--explain=0",
        "--json=-", code=1).stdout)["cases"] if row["fails"]]
    assert [(each["name"], each["old"], each["new"]) for each in row["functions"]] == [
        ("scratch", pytest.approx(old), pytest.approx(new))]


def test_the_table_gives_a_functions_part_in_bytes(sides):
    text = tare("compare", *sides, "--filter=steps", "--metric=alloc.peak", *BRIEF, "--explain=0",
                code=1).stdout
    assert "+300 B" in text


def test_a_fresh_input_that_the_loop_frees_is_no_loss(sides):
    assert median(case(sides[0], "given"), "alloc.retained") == 0


def test_a_batch_is_long_enough_for_a_rare_allocation(sides):
    [result] = measure(sides[0], "--instruments=alloc", "--filter=seldom", "--quick", "--time=2",
                       "--processes=1", "--samples=1")["cases"]
    assert median(result, "alloc.peak") == 9000
