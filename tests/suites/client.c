/* A program written against release 1.0, using all that it offered. It must never need a change. */
#include <math.h>
#include <string.h>
#include <tare.h>
#include <tare/counters.h>
#include <tare/instrument.h>
#include <tare/regions.h>

static double ticks, ticks_at_start;

static const char *ticks_open(void **self, const struct tare_instrument_options *options)
{
    return *self == &ticks && options->scope == TARE_PROCESS ? NULL : "wrong options";
}

static const struct tare_metric *ticks_metric(void *self, size_t index)
{
    static const struct tare_metric metric = {.size = sizeof metric,
                                              .name = "count",
                                              .unit = "count",
                                              .better = TARE_LOWER,
                                              .kind = TARE_TOTAL};

    (void)self;
    return index ? NULL : &metric;
}

static void ticks_start(void *self)
{
    ticks_at_start = *(double *)self;
}

static void ticks_stop(void *self)
{
    *(double *)self += 100;
}

static void ticks_measurement(void *self, size_t index, struct tare_measurement *out)
{
    (void)index;
    out->value = *(double *)self - ticks_at_start;
}

static const struct tare_instrument counter = {.size = sizeof counter,
                                               .id = "ticks",
                                               .context = &ticks,
                                               .open = ticks_open,
                                               .get_metric = ticks_metric,
                                               .start = ticks_start,
                                               .stop = ticks_stop,
                                               .get_measurement = ticks_measurement};
TARE_INSTRUMENT(counter)

static void *set_up(tare_state *state)
{
    return tare_buffer(state, (size_t)tare_arg(state, 0));
}

static void tear_down(void *data)
{
    TARE_KEEP(data);
}

static void sum(tare_state *state)
{
    const unsigned char *bytes = tare_data(state);
    size_t size = (size_t)tare_arg(state, 0);
    float total = 0;

    tare_set_bytes(state, size);
    tare_set_items(state, 2);
    tare_set_rate(state, "adds", 4, "FLOP");
    TARE_LOOP(state) {
        total = 0;
        for (size_t i = 0; i < size; i++)
            total += (float)bytes[i];
        ticks += 3;
        tare_add_time(state, tare_user(state) ? *(const double *)tare_user(state) : 40);
    }
    tare_set_counter(state, "total", total, "", TARE_NEITHER);
    tare_output_floats(state, &total, 1, 1e-6);
}

#define SIZES TARE_ZIP(TARE_INTS("n", 8), TARE_STRINGS(NULL, "a b"))

BENCHMARK(sum, .args = SIZES, .setup = set_up, .teardown = tear_down, .tags = "recorded")
{
    sum(state);
}

TARE_REGISTER(variant)
{
    static const double time = 10;

    TARE_ADD("quick", sum, .args = SIZES, .setup = set_up, .baseline = "sum", .user = &time);
}

TARE_BENCHMARK(grows,
               .args = TARE_PRODUCT(TARE_FIT(TARE_POWERS("n", 2, 8, 2)), TARE_RANGE(NULL, 1, 1, 1)))
{
    TARE_LOOP_FRESH(state, in, 4, NULL) {
        TARE_KEEP(in);
        tare_pause(state);
        tare_resume(state);
        tare_add_time(state, (double)(tare_arg(state, 0) * tare_arg(state, 0)));
    }
}

BENCHMARK(threads, .args = TARE_THREADS(2))
{
    double place = (double)(tare_thread_index(state) + tare_thread_count(state));
    char *bytes = tare_buffer_aligned(state, 3, 16, 1);

    tare_fill(state, bytes, 3);
    TARE_LOOP(state) {
        tare_clobber();
    }
    if (tare_iterations(state) == 0 || tare_random(state) == 0 || tare_random_unit(state) >= 1)
        tare_fail(state, "thread %g didn't run", place);
    tare_output(state, bytes, 3);
    tare_output_doubles(state, &place, 1, 0);
}

BENCHMARK(files, .args = TARE_FILES("file", "corpus"), .cold = true)
{
    size_t size;

    if (strlen(tare_arg_file(state, 0, &size)) == size)
        tare_skip(state, "read %s", tare_arg_text(state, 0));
}

BENCHMARK(counters, .args = TARE_ARGS(0))
{
    struct tare_reading earlier, later;
    char why[200];
    tare_counters *counters = tare_counters_open("page-faults", TARE_THREAD, why, sizeof why);

    tare_counters_read(counters, &earlier);
    tare_counters_start(counters);
    tare_region_begin("region");
    tare_region_end("region");
    tare_counters_stop(counters);
    tare_counters_read(counters, &later);
    tare_reading_subtract(&later, &earlier);
    if (tare_counters_name(counters, 0) && isnan(tare_counters_value(counters, &later, 0)))
        tare_fail(state, "%s", tare_counters_note(counters, &later, 0));
    tare_counters_close(counters);
    if (tare_regions_write("/dev/null", why, sizeof why))
        tare_skip(state, "counted");
}

int main(int argc, char **argv)
{
    return tare_main(argc, argv);
}
