/* Every kind of axis, and cases added at run time. Each reports what it was given as counters. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>

static void take(tare_state *state, double nanoseconds)
{
    TARE_LOOP(state) {
        tare_add_time(state, nanoseconds);
    }
}

static void report(tare_state *state, const char *name, double value)
{
    tare_set_counter(state, name, value, "", TARE_NEITHER);
}

static void one_integer(tare_state *state)
{
    report(state, "first", (double)tare_arg(state, 0));
    take(state, 1);
}

BENCHMARK(product, .args = TARE_PRODUCT(TARE_INTS("m", 64, 128), TARE_INTS("n", 1, 2, 3)),
          .tags = "quick,full")
{
    report(state, "second", (double)tare_arg(state, 1));
    one_integer(state);
}

BENCHMARK(zip,
          .args = TARE_PRODUCT(TARE_ZIP(TARE_INTS("n", 3, 5), TARE_STRINGS("word", "one", "three")),
                               TARE_ARGS(-7)),
          .tags = "full")
{
    report(state, "length", (double)strlen(tare_arg_text(state, 1)));
    report(state, "spelled", strtod(tare_arg_text(state, 2), NULL));
    one_integer(state);
}

static void read_file(tare_state *state)
{
    size_t size, sum = 0;
    const unsigned char *bytes = tare_arg_file(state, 0, &size);

    for (size_t i = 0; i < size; i++)
        sum += bytes[i];
    report(state, "size", (double)size);
    report(state, "sum", (double)sum);
    report(state, "end", bytes[size]);
    take(state, 1);
}

static double constant(double n)
{
    return n / fabs(n);
}

static double n_log_n(double n)
{
    return n * log2(n);
}

static double square(double n)
{
    return n * n;
}

static double cube(double n)
{
    return n * n * n;
}

static double uneven(double n)
{
    return n == 64 || n == 1024 ? n * 1.1 : n == 16 ? n : n / 1.1;
}

static const struct curve {
    const char *name;
    double (*at)(double n);
} curves[] = {{"1", constant}, {"log n", log2}, {"n", fabs},       {"n log n", n_log_n},
              {"n^2", square}, {"n^3", cube},   {"uneven", uneven}};

static void follow_curve(tare_state *state)
{
    const struct curve *curve = tare_user(state);

    take(state, 3 * curve->at((double)tare_arg(state, 0)));
}

TARE_REGISTER(tables)
{
    char name[32];

    TARE_ADD("up", one_integer, .args = TARE_RANGE("n", 0, 10, 4));
    TARE_ADD("down", one_integer, .args = TARE_RANGE("n", 2, -2, -2));
    TARE_ADD("powers", one_integer, .args = TARE_POWERS(NULL, 3, 100, 3));
    TARE_ADD("widest", one_integer, .args = TARE_RANGE("n", INT64_MIN, INT64_MAX, INT64_MAX));
    if (getenv("CORPUS"))
        TARE_ADD("corpus", read_file, .args = TARE_FILES("file", getenv("CORPUS")));
    for (size_t i = 0; i < sizeof curves / sizeof *curves; i++) {
        snprintf(name, sizeof name, "grows %s", curves[i].name);
        TARE_ADD(name, follow_curve, .args = TARE_FIT(TARE_POWERS("n", 16, 4096, 4)),
                 .user = &curves[i]);
    }
}

BENCHMARK(two_sweeps, .args = TARE_PRODUCT(TARE_FIT(TARE_ARGS(2, 4, 8)), TARE_INTS("power", 1, 2)))
{
    take(state, pow((double)tare_arg(state, 0), (double)tare_arg(state, 1)));
}

BENCHMARK(described)
{
    double total = 0;

    tare_set_bytes(state, 1000);
    tare_set_items(state, 10);
    tare_set_rate(state, "flops", 500, "FLOP");
    TARE_LOOP(state) {
        tare_add_time(state, 150);
        tare_add_time(state, 100);
        total += 4;
    }
    tare_set_counter(state, "ratio", 2.5, "x", TARE_HIGHER);
    tare_set_counter(state, "misses", total / (double)tare_iterations(state), "", TARE_LOWER);
    report(state, "level", 9);
    report(state, "undefined", NAN);
}

BENCHMARK(two_modes)
{
    unsigned count = 0;

    TARE_LOOP(state) {
        tare_add_time(state, count++ % 2 ? 100 : 200);
    }
}
