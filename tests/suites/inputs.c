/* Buffers, random data, fresh inputs, cold caches and pauses, used well and badly.
 * The instrument `steps` counts what the bodies add to `steps`, so it shows exactly what is timed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <tare.h>
#include <tare/instrument.h>

static uint64_t steps, at_start, at_stop;

static const struct tare_metric *get_metric(void *self, size_t index)
{
    static const struct tare_metric count = {.size = sizeof count, .name = "count"};

    (void)self;
    return index == 0 ? &count : NULL;
}

static void start(void *self)
{
    (void)self;
    at_start = steps;
}

static void stop(void *self)
{
    (void)self;
    at_stop = steps;
}

static void get_measurement(void *self, size_t index, struct tare_measurement *out)
{
    (void)self, (void)index;
    out->value = (double)(at_stop - at_start);
}

static const struct tare_instrument stepper = {.size = sizeof stepper,
                                               .id = "steps",
                                               .get_metric = get_metric,
                                               .start = start,
                                               .stop = stop,
                                               .get_measurement = get_measurement};
TARE_INSTRUMENT(stepper)

static void report(tare_state *state, const char *name, uint64_t value)
{
    tare_set_counter(state, name, (double)value, "", TARE_NEITHER);
}

static void idle(tare_state *state)
{
    TARE_LOOP(state) {
        tare_add_time(state, 1);
    }
}

BENCHMARK(seeded)
{
    uint64_t first = tare_random(state), filled[2] = {0};
    const uint64_t *one = tare_buffer(state, 16), *two = tare_buffer(state, 8);

    tare_fill(state, filled, sizeof filled);
    fprintf(stderr,
            "words %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
            first, filled[0], filled[1], one[0], one[1], two[0]);
    idle(state);
}

BENCHMARK(aligned, .args = TARE_ZIP(TARE_ARGS(1, 64, 4096, 1 << 21), TARE_ARGS(0, 63, 1, 24)))
{
    size_t alignment = tare_arg(state, 0), offset = tare_arg(state, 1);

    if ((uintptr_t)tare_buffer_aligned(state, 100, alignment, offset) % alignment != offset ||
        (uintptr_t)tare_buffer(state, 3) % 64 != 0)
        tare_fail(state, "misplaced");
    idle(state);
}

static struct rusage usage(void)
{
    struct rusage now;

    getrusage(RUSAGE_SELF, &now);
    return now;
}

BENCHMARK(faulted_in)
{
    enum { SIZE = 8 << 20 };
    char *bytes = tare_buffer(state, SIZE);
    long before = usage().ru_minflt;

    memset(bytes, 1, SIZE);
    tare_clobber();
    report(state, "faults", usage().ru_minflt - before);
    idle(state);
}

BENCHMARK(touch,
          .args = TARE_ZIP(TARE_STRINGS(NULL, "write", "read", "write", "write", "read", "write"),
                           TARE_INTS("size", 100, 128, 100, 100, 65536, 128),
                           TARE_INTS("at", 99, 128, 100, -1, -1, 128)))
{
    bool writing = strcmp(tare_arg_text(state, 0), "write") == 0;
    volatile char *byte = (char *)tare_buffer(state, tare_arg(state, 1)) + tare_arg(state, 2);

    TARE_LOOP(state) {
        if (writing)
            *byte = 0;
        else
            (void)*byte;
        tare_add_time(state, 1);
    }
}

BENCHMARK(touch_fresh)
{
    TARE_LOOP_FRESH(state, in, 64, NULL) {
        ((volatile char *)in)[64] = 0;
    }
}

static void number_input(tare_state *state, void *in, size_t size)
{
    static uint64_t prepared;

    (void)state;
    memset(in, 0, size);
    memcpy(in, &(uint64_t){++prepared}, sizeof prepared);
    steps += 1000;
}

BENCHMARK(fresh, .args = TARE_ARGS(8, 100, 1 << 20))
{
    size_t size = tare_arg(state, 0);
    uint64_t seen = 0;
    long before = usage().ru_maxrss;

    TARE_LOOP_FRESH(state, in, size, number_input) {
        if ((uintptr_t)in % (size < 64 ? 16 : 64) || *(uint64_t *)in != ++seen)
            tare_fail(state, "input %" PRIu64 " is misplaced or stale", seen);
        memset(in, 0xff, size);
        steps++;
    }
    report(state, "growth", usage().ru_maxrss - before);
}

/* An insertion sort makes one move for each pair that is out of order. */
BENCHMARK(disorder)
{
    enum { KEYS = 8 };
    uint64_t moves = 0;

    TARE_LOOP_FRESH(state, in, KEYS * sizeof(uint32_t), NULL) {
        uint32_t *keys = in;

        for (size_t i = 1; i < KEYS; i++) {
            for (size_t at = i; at > 0 && keys[at - 1] > keys[at]; at--, moves++) {
                uint32_t key = keys[at];

                keys[at] = keys[at - 1];
                keys[at - 1] = key;
            }
        }
    }
    tare_set_counter(state, "moves", (double)moves / (double)tare_iterations(state), "",
                     TARE_NEITHER);
}

BENCHMARK(paused)
{
    TARE_LOOP(state) {
        steps += 1;
        tare_pause(state);
        steps += 1000;
        tare_resume(state);
        steps += 2;
        tare_add_time(state, 1);
    }
}

static void time_chase(tare_state *state)
{
    enum { LINES = 64, STRIDE = 520 };
    size_t *next = tare_buffer(state, sizeof *next * LINES * STRIDE), at = 0;

    for (size_t i = 0; i < LINES; i++)
        next[i * STRIDE] = (5 * i + 1) % LINES * STRIDE;
    TARE_LOOP(state) {
        for (size_t i = 0; i < LINES; i++)
            at = next[at];
        TARE_KEEP(at);
    }
}

BENCHMARK(chase)
{
    time_chase(state);
}

BENCHMARK(chase_cold, .cold = true)
{
    time_chase(state);
}

static bool is(tare_state *state, const char *misuse)
{
    return strcmp(tare_arg_text(state, 0), misuse) == 0;
}

static void misuse_before_the_loop(tare_state *state)
{
    if (is(state, "pause-outside"))
        tare_pause(state);
    if (is(state, "time-outside"))
        tare_add_time(state, 1);
    if (is(state, "no-such-axis"))
        tare_arg(state, 1);
    if (is(state, "text-as-integer"))
        tare_arg(state, 0);
    if (is(state, "text-as-file"))
        tare_arg_file(state, 0, NULL);
    if (is(state, "odd-alignment"))
        tare_buffer_aligned(state, 8, 24, 0);
    if (is(state, "huge-buffer"))
        tare_buffer(state, SIZE_MAX);
    if (is(state, "nameless-counter"))
        report(state, "", 1);
    if (is(state, "negative-tolerance"))
        tare_output_doubles(state, &(double){0}, 1, -1);
    if (is(state, "two-loops"))
        idle(state);
}

BENCHMARK(misuse,
          .args = TARE_STRINGS(NULL, "pause-outside", "time-outside", "no-such-axis",
                               "text-as-integer", "text-as-file", "odd-alignment", "huge-buffer",
                               "nameless-counter", "negative-tolerance", "two-loops", "pause-twice",
                               "no-resume", "no-pause", "negative-time", "buffer-inside"))
{
    misuse_before_the_loop(state);
    TARE_LOOP(state) {
        if (is(state, "pause-twice") || is(state, "no-resume"))
            tare_pause(state);
        if (is(state, "pause-twice"))
            tare_pause(state);
        if (is(state, "no-pause"))
            tare_resume(state);
        if (is(state, "negative-time"))
            tare_add_time(state, -1);
        if (is(state, "buffer-inside"))
            tare_buffer(state, 1);
    }
}
