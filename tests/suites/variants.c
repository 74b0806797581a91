/* Variants that agree with their baselines, and variants that don't. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tare.h>

typedef uint32_t four_words __attribute__((vector_size(16)));

/* Adds four lanes at a time, and then what is left over unless it is told to forget that. */
static void time_sum(tare_state *state, bool wide, bool forgetful, double nanoseconds)
{
    size_t n = tare_arg(state, 0);
    const uint32_t *values = tare_buffer(state, n * sizeof *values);
    uint32_t sum = 0;

    TARE_LOOP(state) {
        four_words lanes = {0};
        size_t i = 0;

        for (; wide && i + 4 <= n; i += 4)
            lanes += (four_words){values[i], values[i + 1], values[i + 2], values[i + 3]};
        sum = lanes[0] + lanes[1] + lanes[2] + lanes[3];
        for (; !forgetful && i < n; i++)
            sum += values[i];
        tare_add_time(state, nanoseconds);
    }
    if (forgetful && tare_iterations(state) > 1)
        fprintf(stderr, "the wrong sum of %zu was timed\n", n);
    tare_output(state, &sum, sizeof sum);
}

BENCHMARK(sum, .args = TARE_ARGS(64, 67))
{
    time_sum(state, false, false, 800);
}

BENCHMARK(sum_right, .args = TARE_ARGS(64, 67), .baseline = "sum")
{
    time_sum(state, true, false, 200);
}

BENCHMARK(sum_wrong, .args = TARE_ARGS(67), .baseline = "sum")
{
    time_sum(state, true, true, 100);
}

BENCHMARK(sum_foreign, .args = TARE_ARGS(64), .baseline = "sum", .needs = "sse2,neon")
{
    abort();
}

/* Declares its output before the loop that writes it. */
static void time_bytes(tare_state *state, size_t size, size_t changed)
{
    unsigned char *bytes = tare_buffer(state, 10000);

    tare_output(state, bytes, size);
    TARE_LOOP(state) {
        bytes[changed] ^= changed > 0;
        tare_add_time(state, 1);
    }
}

BENCHMARK(bytes)
{
    time_bytes(state, 10000, 0);
}

BENCHMARK(bytes_changed, .baseline = "bytes")
{
    time_bytes(state, 10000, 9001);
}

BENCHMARK(bytes_short, .baseline = "bytes")
{
    time_bytes(state, 9999, 0);
}

static void declare_nothing(tare_state *state)
{
    TARE_LOOP(state) {
        tare_add_time(state, 1);
    }
}

/* The largest magnitude is 8, so the last value may be 0.008 from the reference's 1. */
static void declare_floats(tare_state *state)
{
    double last = *(const double *)tare_user(state);
    const double wide[] = {-8, 0, last};
    const float narrow[] = {-8, 0, (float)last};

    declare_nothing(state);
    if (tare_arg(state, 0) == 32)
        tare_output_floats(state, narrow, 3, 1e-3);
    else
        tare_output_doubles(state, wide, 3, 1e-3);
}

static void skip(tare_state *state)
{
    tare_skip(state, "not today");
}

TARE_REGISTER(variants)
{
    static const double lasts[] = {1, 1.007, 1.009, NAN};
    static const char *const names[] = {"floats", "floats_near", "floats_far", "floats_nan"};

    for (size_t i = 0; i < 4; i++)
        TARE_ADD(names[i], declare_floats, .args = TARE_ARGS(32, 64),
                 .baseline = i ? "floats" : NULL, .user = &lasts[i]);
    TARE_ADD("bytes_undeclared", declare_nothing, .baseline = "bytes");
    TARE_ADD("silent", declare_nothing);
    TARE_ADD("silent_too", declare_nothing, .baseline = "silent");
    TARE_ADD("absent", skip);
    TARE_ADD("absent_variant", declare_nothing, .baseline = "absent");
}
