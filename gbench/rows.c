/* Makes rows of a case's result. A case has one for each repetition that it asks for, and its
 * processes are dealt out among them. */
#include "rows.h"

#include "counters.h"
#include "flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool tr_gb_is_row_key(const char *key)
{
    static const char *const keys[] = {"name",       "family_index",    "per_family_instance_index",
                                       "run_name",   "run_type",        "repetitions",
                                       "threads",    "aggregate_name",  "aggregate_unit",
                                       "iterations", "real_time",       "repetition_index",
                                       "cpu_time",   "time_unit",       "cpu_time_is_real_time",
                                       "label",      "error_occurred",  "error_message",
                                       "skipped",    "skip_message",    "real_coefficient",
                                       "big_o",      "cpu_coefficient", "rms"};

    for (size_t i = 0; i < COUNT(keys); i++)
        if (tr_gb_same(key, keys[i]))
            return true;
    return false;
}

int tr_gb_unit_of(const struct google_case *the_case)
{
    return the_case->family->unit < 0 ? tare_gbench_default_unit() : the_case->family->unit;
}

void tr_gb_put_number(json_t *row, const char *key, double number)
{
    if (isfinite(number))
        json_object_set_new(row, key, json_real(number));
}

double tr_gb_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static double median_of(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Which of the processes a row is made of. */
struct share {
    size_t index, count;
};

/* Google Benchmark gives a mean, so each row is raised to the whole cost. */
static double value_of(const json_t *metric, struct share share)
{
    const json_t *processes = json_object_get(metric, "samples");
    double typical = tr_gb_number_at(metric, "median");
    double whole = tr_gb_number_at(metric, "amortised");
    double *values = NULL;
    size_t count = 0;

    if (share.count == 1)
        return isnan(whole) ? typical : whole;
    for (size_t i = share.index; i < json_array_size(processes); i += share.count)
        for (size_t j = 0; j < json_array_size(json_array_get(processes, i)); j++)
            *PUSH(values, count) =
                json_number_value(json_array_get(json_array_get(processes, i), j));

    double median = median_of(values, count);

    free(values);
    return isnan(whole) ? median : typical > 0 ? median * whole / typical : whole;
}

static json_t *instrument_of(const json_t *result, const char *id)
{
    return json_object_get(json_object_get(result, "instruments"), id);
}

/* The wall clock comes first, and any other takes its place. */
static json_t *clock_of(const json_t *result)
{
    json_t *instrument, *clock = NULL;
    const char *id;

    json_object_foreach(json_object_get(result, "instruments"), id, instrument)
        if (json_is_true(json_object_get(json_object_get(instrument, "time"), "clock")))
            clock = instrument;
    return clock;
}

/* The events of --benchmark_perf_counters, spelled as they were given. */
static void put_events(json_t *values, const json_t *result, struct share share)
{
    char *list = tr_gb_format("%s", tare_gbench_flag("perf_counters")), *rest = list;
    const char *name;
    json_t *metric;

    for (char *event; (event = strsep(&rest, ","));)
        json_object_foreach(instrument_of(result, "perf"), name, metric)
            if (strcasecmp(name, event) == 0)
                tr_gb_put_number(values, event, value_of(metric, share));
    free(list);
}

/* The CPU's time is that of one thread's iteration. A time in a counter is in seconds. */
static json_t *values_of(const struct google_case *the_case, const json_t *result,
                         struct share share)
{
    const json_t *clock = clock_of(result);
    const json_t *cpu = json_object_get(instrument_of(result, "rusage"), "cpu-time");
    double scale = 1e-9 * tare_gbench_units_a_second(tr_gb_unit_of(the_case));
    json_t *values = tr_gb_checked(json_object()), *metric;
    const char *name;

    tr_gb_put_number(values, "real_time", scale * value_of(json_object_get(clock, "time"), share));
    tr_gb_put_number(values, "cpu_time", scale * value_of(cpu, share) / fmax(the_case->threads, 1));
    tr_gb_put_number(values, "bytes_per_second",
                     value_of(json_object_get(clock, "bytes-per-second"), share));
    tr_gb_put_number(values, "items_per_second",
                     value_of(json_object_get(clock, "items-per-second"), share));
    put_events(values, result, share);
    json_object_foreach(instrument_of(result, "user"), name, metric) {
        bool is_time = tr_gb_same(json_string_value(json_object_get(metric, "kind")), "time");
        char *key = tr_gb_format("%s%s", tr_gb_is_row_key(name) ? "user." : "", name);

        if (!(the_case->family->curve && tr_gb_same(name, SIZE_COUNTER)))
            tr_gb_put_number(values, key, value_of(metric, share) / (is_time ? 1e9 : 1));
        free(key);
    }
    return values;
}

json_t *tr_gb_add_row(json_t *rows, const struct google_case *the_case, const char *name,
                      const char *aggregate)
{
    char *whole = tr_gb_format("%s%s%s", name, aggregate ? "_" : "", aggregate ? aggregate : "");
    bool is_fraction = tr_gb_same(aggregate, "cv") || tr_gb_same(aggregate, "RMS");
    json_t *row = tr_gb_checked(json_pack(
        "{ss sI sI ss ss si si ss* ss* ss}", "name", whole, "family_index",
        (json_int_t)the_case->family_index, "per_family_instance_index",
        (json_int_t)the_case->index, "run_name", name, "run_type",
        aggregate ? "aggregate" : "iteration", "repetitions", tr_gb_repetitions_of(the_case),
        "threads", the_case->threads ? the_case->threads : 1, "aggregate_name", aggregate,
        "aggregate_unit",
        !aggregate    ? NULL
        : is_fraction ? "percentage"
                      : "time",
        "time_unit", tare_gbench_unit_name(tr_gb_unit_of(the_case))));

    json_array_append_new(rows, row);
    free(whole);
    return row;
}

/* Readers require the CPU's time, so a row that lacks it says that it has a copy. */
static void put_values(json_t *row, json_t *values, const json_t *result, json_int_t iterations)
{
    json_object_set_new(row, "iterations", json_integer(iterations));
    json_object_update(row, values);
    if (!json_object_get(values, "cpu_time")) {
        json_object_set(row, "cpu_time", json_object_get(values, "real_time"));
        json_object_set_new(row, "cpu_time_is_real_time", json_true());
    }
    json_object_set(row, "label", json_object_get(result, "label"));
}

enum { MEAN, MEDIAN, STDDEV, CV, AGGREGATES };

static void aggregate(const json_t *repetitions, const char *key, json_t *const *aggregates)
{
    size_t count = json_array_size(repetitions);
    double *values = tr_gb_checked(calloc(count, sizeof *values)), mean = 0, variance = 0;

    for (size_t i = 0; i < count; i++)
        mean += values[i] = tr_gb_number_at(json_array_get(repetitions, i), key);
    mean /= (double)count;
    for (size_t i = 0; i < count; i++)
        variance += pow(values[i] - mean, 2) / (double)(count - 1);
    tr_gb_put_number(aggregates[MEAN], key, mean);
    tr_gb_put_number(aggregates[MEDIAN], key, isnan(mean) ? NAN : median_of(values, count));
    tr_gb_put_number(aggregates[STDDEV], key, sqrt(variance));
    tr_gb_put_number(aggregates[CV], key, sqrt(variance) / mean);
    free(values);
}

static void add_aggregates(json_t *rows, const struct google_case *the_case, const char *name,
                           const json_t *result, const json_t *repetitions)
{
    static const char *const names[AGGREGATES] = {"mean", "median", "stddev", "cv"};
    json_t *aggregates[AGGREGATES], *value;
    const char *key;

    for (size_t i = 0; i < AGGREGATES; i++)
        aggregates[i] = tr_gb_checked(json_object());
    json_object_foreach(json_array_get(repetitions, 0), key, value)
        aggregate(repetitions, key, aggregates);
    for (size_t i = 0; i < AGGREGATES; i++) {
        put_values(tr_gb_add_row(rows, the_case, name, names[i]), aggregates[i], result,
                   (json_int_t)json_array_size(repetitions));
        json_decref(aggregates[i]);
    }
}

static void add_repetitions(json_t *rows, const struct google_case *the_case, const char *name,
                            const json_t *result)
{
    size_t processes =
        json_array_size(json_object_get(json_object_get(clock_of(result), "time"), "samples"));
    size_t wanted = (size_t)tr_gb_repetitions_of(the_case);
    struct share share = {0, processes < wanted ? processes : wanted};
    int own = the_case->family->aggregates_only;
    bool shown = share.count == 1 || !(own < 0 ? tr_gb_is_on("report_aggregates_only") : own);
    json_int_t iterations = json_integer_value(json_object_get(result, "iterations")) *
                            (the_case->threads ? the_case->threads : 1);
    json_t *repetitions = tr_gb_checked(json_array());

    for (; share.index < share.count; share.index++) {
        json_t *values = values_of(the_case, result, share);

        json_array_append_new(repetitions, values);
        if (shown) {
            json_t *row = tr_gb_add_row(rows, the_case, name, NULL);

            json_object_set_new(row, "repetition_index", json_integer((json_int_t)share.index));
            put_values(row, values, result, iterations);
        }
    }
    if (share.count > 1)
        add_aggregates(rows, the_case, name, result, repetitions);
    json_decref(repetitions);
}

/* It has no time, where Google Benchmark would write 0. */
static void add_unmeasured(json_t *rows, const struct google_case *the_case, const char *name,
                           const json_t *result)
{
    const char *status = json_string_value(json_object_get(result, "status"));
    const json_t *unseen = json_object_get(json_object_get(result, "unavailable"), "wall.time");
    const char *reason = json_string_value(unseen ? unseen : json_object_get(result, "reason"));
    bool failed = !tr_gb_same(status, "ok") && !tr_gb_same(status, "skipped");
    json_t *row = tr_gb_add_row(rows, the_case, name, NULL);

    json_object_set_new(row, "repetition_index", json_integer(0));
    json_object_set_new(row, failed ? "error_occurred" : "skipped", json_true());
    json_object_set_new(row, failed ? "error_message" : "skip_message",
                        json_string(reason ? reason : "it was not timed"));
}

struct point tr_gb_add_rows(json_t *rows, const struct google_case *the_case, const json_t *result)
{
    const char *name = the_case->name;
    json_t *values = values_of(the_case, result, (struct share){0, 1});
    struct point point = {
        tr_gb_number_at(json_object_get(instrument_of(result, "user"), SIZE_COUNTER), "median"),
        tr_gb_number_at(values, "real_time"), tr_gb_number_at(values, "cpu_time")};

    json_decref(values);
    if (isnan(point.size) && the_case->arg_count)
        point.size = (double)the_case->args[0];
    (isnan(point.real) ? add_unmeasured : add_repetitions)(rows, the_case, name, result);
    return point;
}
