/* Cases on a clock of their own, so that tests know every time exactly.
 *
 * This program's clock_gettime takes the place of the C library's. Once a worker has switched it,
 * each reading costs 30 ns and nothing else takes any time unless it says so. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tare.h>
#include <time.h>
#include <unistd.h>

#ifdef __GLIBC__
#define RUSAGE_WHO __rusage_who_t
#else
#define RUSAGE_WHO int
#endif

static _Thread_local enum { REAL, EXACT, STILL, COARSE } mode;
static _Thread_local int64_t spent;
static _Thread_local int64_t next_interruption; /* or 0 for none */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    enum { BILLION = 1000000000, TICK = 15000000 };
    int (*real)(clockid_t, struct timespec *);
    void *symbol = dlsym(RTLD_NEXT, "clock_gettime");

    memcpy(&real, &symbol, sizeof real);
    if (real(clock, time) != 0)
        return -1;
    if (mode == REAL || clock == CLOCK_PROCESS_CPUTIME_ID ||
        (clock == CLOCK_THREAD_CPUTIME_ID && !next_interruption))
        return 0;

    if (next_interruption && spent >= next_interruption) {
        spent += 20000;
        next_interruption += 60000;
    }

    int64_t now = mode == EXACT   ? spent += 30
                  : mode == STILL ? 0
                                  : (spent + time->tv_sec * BILLION + time->tv_nsec) / TICK * TICK;

    *time = (struct timespec){now / BILLION, now % BILLION};
    return 0;
}

/* The real scheduler's waits, which tare reads in this way, must not be taken off that clock. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
    return mode == REAL && lseek(fd, offset, SEEK_SET) >= 0 ? read(fd, buffer, size) : 0;
}

/* Nor may its preemptions pass for the cause of an interruption. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getrusage(RUSAGE_WHO who, struct rusage *usage)
{
    int (*real)(int, struct rusage *);
    void *symbol = dlsym(RTLD_NEXT, "getrusage");

    memcpy(&real, &symbol, sizeof real);
    if (real(who, usage) != 0)
        return -1;
    usage->ru_nivcsw *= !next_interruption;
    return 0;
}

static void spend(tare_state *state, int clock, int64_t each)
{
    mode = clock;
    TARE_LOOP(state) {
        spent += each;
    }
}

static int64_t setting(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoll(text, NULL, 10) : otherwise;
}

BENCHMARK(twenty_us)
{
    tare_set_bytes(state, 4000);
    tare_set_items(state, 10);
    spend(state, EXACT, 20000);
}

BENCHMARK(one_ns)
{
    spend(state, EXACT, 1);
}

BENCHMARK(two_seconds)
{
    spend(state, EXACT, 2000000000);
}

BENCHMARK(lazy)
{
    int64_t first = 50000000;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += first + 5;
        first = 0;
    }
}

BENCHMARK(first_use, .iterations = 1)
{
    int64_t first = 9900000000;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += first + 100000000;
        first = 0;
    }
}

BENCHMARK(once, .iterations = 2, .once = true)
{
    static int64_t first = 10000000000;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += first + 100000000;
        first = 0;
    }
}

BENCHMARK(still)
{
    spend(state, STILL, 20000);
}

BENCHMARK(coarse)
{
    spend(state, COARSE, 20000);
}

BENCHMARK(unseen)
{
    spend(state, EXACT, 0);
}

BENCHMARK(deleted)
{
    uint64_t count = 0;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += ++count % 100 == 0;
    }
}

BENCHMARK(paused, .args = TARE_ARGS(10, 1000))
{
    mode = EXACT;
    TARE_LOOP(state) {
        tare_pause(state);
        spent += 5000;
        tare_resume(state);
        spent += tare_arg(state, 0);
    }
}

BENCHMARK(flushing)
{
    uint64_t count = 0;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += ++count % 2000 ? 1000 : 40001000;
    }
}

/* One call in fifty is slow, and one in 500 is `slowest`. */
static void spend_with_tail(tare_state *state, int64_t first, int64_t slowest)
{
    int64_t usual = setting("USUAL", 1000), slow = setting("SLOW", 4000), count = 0;

    mode = EXACT;
    TARE_LOOP(state) {
        spent += count == 0                     ? first
                 : count % 500 == 25 && slowest ? slowest
                 : count % 50                   ? usual
                                                : slow;
        count++;
    }
}

BENCHMARK(with_tail)
{
    spend_with_tail(state, 900000, 50000);
}

/* One process in three is too fast for the clock. They count themselves in the file $TALLY. */
BENCHMARK(borderline)
{
    FILE *tally = fopen(getenv("TALLY") ? getenv("TALLY") : "/dev/null", "a");

    fputc('.', tally);

    long number = ftell(tally);

    fclose(tally);
    spend(state, EXACT, number % 3 ? 400 + number : 100);
}

BENCHMARK(interrupted)
{
    next_interruption = 1;
    spend_with_tail(state, 1000, 0);
}

BENCHMARK(own_batch, .time = 0.01, .iterations = 77)
{
    spend(state, EXACT, 1000);
}

BENCHMARK(in_blocks, .args = TARE_ARGS(64), .whole_name = "in_blocks/of:64")
{
    uint64_t block = (uint64_t)tare_arg(state, 0);

    mode = EXACT;
    for (uint64_t size; (size = tare_await_batch(state)) != 0;) {
        uint64_t beyond = (block - size % block) % block;

        spent += 1000000;
        tare_next_batch(state);
        spent += 500 * (int64_t)(size + beyond);
        tare_add_iterations(state, beyond);
    }
    tare_set_rate(state, NULL, 0.25, "items");
    tare_set_time_per(state, "pixel", 4);
}

/* How many processes have counted themselves in the file so far. */
static long count_process(const char *path)
{
    FILE *file = path ? fopen(path, "a") : NULL;
    long count = file && fputc('.', file) != EOF ? ftell(file) : 0;

    if (file)
        fclose(file);
    return count;
}

/* One side of a comparison, which its environment describes. */
static void side(tare_state *state)
{
    static const int64_t swings[] = {-2, 1, 0, 2, -1};
    int64_t answer = setting("ANSWER", 42), swing = swings[count_process(getenv("COUNT")) % 5];

    if (setting("CRASH", 0))
        abort();
    tare_set_bytes(state, 1000);
    tare_set_counter(state, "ratio", (double)setting("RATIO", 3), "", TARE_HIGHER);
    tare_set_counter(state, "leaks", (double)setting("LEAKS", 0), "count", TARE_LOWER);
    spend(state, EXACT, setting("COST", 1000) + swing * setting("SWING", 0));
    tare_output(state, &answer, sizeof answer);
}

static void reference(tare_state *state)
{
    int64_t answer = 42;

    spend(state, EXACT, 4000);
    tare_output(state, &answer, sizeof answer);
}

TARE_REGISTER(sides)
{
    TARE_ADD(getenv("NAME") ? getenv("NAME") : "side", side, .baseline = getenv("BASELINE"),
             .tags = "side");
    TARE_ADD("reference", reference);
}
