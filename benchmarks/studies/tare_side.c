/* The studies' cases for tare. */
#include "kernels.h"

#include <sys/random.h>
#include <tare.h>
#include <time.h>

static void run_kernel(tare_state *state)
{
    const struct kernel *kernel = tare_user(state);
    size_t units = scaled_units((size_t)tare_arg(state, 0));

    kernel->prepare();
    TARE_LOOP(state) {
        kernel->run(units);
    }
}

TARE_REGISTER(kernels)
{
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        TARE_ADD(kernels[i].name, run_kernel, .args = TARE_ARGS(1, 10, 100, 300), .tags = "kernel",
                 .user = &kernels[i]);
}

/* With `tiny`, these run from about 10 ns to 10 ms and more. */
TARE_REGISTER(spans)
{
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        TARE_ADD(kernels[i].name, run_kernel, .args = TARE_ARGS(2000, 15000), .user = &kernels[i]);
}

BENCHMARK(tiny)
{
    uint64_t x = 3;

    TARE_LOOP(state) {
        for (int i = 0; i < 8; i++) {
            x *= x;
            TARE_KEEP(x);
        }
    }
}

/* A chain of dependent operations that each take one cycle. */
BENCHMARK(cycles, .args = TARE_ARGS(4000))
{
    uint64_t a = 1, b = 2, cycles = (uint64_t)tare_arg(state, 0);

    TARE_LOOP(state) {
        for (uint64_t i = 0; i < cycles / 8; i++) {
#pragma GCC unroll 4
            for (int link = 0; link < 4; link++) {
                a += b;
                TARE_KEEP(a);
                b ^= a;
                TARE_KEEP(b);
            }
        }
    }
}

/* In the cases below, what a build adds to 100 units is paid rarely, or in only some processes. */
static size_t added_units(size_t units)
{
    return scaled_units(units) - units;
}

/* The argument is the units of ordinary work between two rare costs: some 2,000 to a millisecond.
 */
#define PERIODS TARE_ARGS(1000, 30000, 600000)
static const struct kernel *const ordinary = &kernels[1];

BENCHMARK(rare_by_count, .args = PERIODS)
{
    size_t period = (size_t)tare_arg(state, 0), added = added_units(period), done = 0;

    ordinary->prepare();
    TARE_LOOP(state) {
        ordinary->run(1);
        if (++done % period == 0)
            ordinary->run(added);
    }
}

BENCHMARK(rare_at_random, .args = PERIODS)
{
    size_t period = (size_t)tare_arg(state, 0), added = added_units(period), left = period;

    ordinary->prepare();
    TARE_LOOP(state) {
        ordinary->run(1);
        if (--left == 0) {
            ordinary->run(added);
            left = period / 2 + tare_random(state) % period;
        }
    }
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Here the period is in microseconds. */
BENCHMARK(rare_on_a_timer, .args = TARE_ARGS(500, 15000, 330000))
{
    double period = 1e-6 * (double)tare_arg(state, 0), due = seconds() + period;
    double added = period * (double)added_units(100) / 100;

    ordinary->prepare();
    TARE_LOOP(state) {
        ordinary->run(10);
        if (seconds() >= due) {
            for (double end = seconds() + added; seconds() < end;)
                continue;
            due = seconds() + period;
        }
    }
}

BENCHMARK(slow_set_up)
{
    size_t units = scaled_units(100);

    for (double end = seconds() + 1; seconds() < end;)
        continue;
    TARE_LOOP(state) {
        kernels[0].run(units);
    }
}

/* One process in five pays for all five. */
BENCHMARK(some_processes)
{
    unsigned luck = 0;
    size_t units =
        10 + (getentropy(&luck, sizeof luck) == 0 && luck % 5 == 0 ? added_units(50) : 0);

    kernels[0].prepare();
    TARE_LOOP(state) {
        kernels[0].run(units);
    }
}

BENCHMARK(empty)
{
    TARE_LOOP(state) {
    }
}

BENCHMARK(fresh)
{
    TARE_LOOP_FRESH(state, in, 32, NULL) {
        TARE_KEEP(in);
    }
}
