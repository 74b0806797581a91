/* Makes rows of a case's result. A case has one for each repetition that it asks for, and its
 * processes are dealt out among them. */
#include "gbench/rows.h"

#include "base/memory.h"
#include "base/text.h"
#include "gbench/counters.h"
#include "results/amortise.h"
#include "stats/order.h"

#include <math.h>
#include <string.h>
#include <strings.h>

bool tr_gb_is_row_key(const char *key)
{
    return tr_is_among(key, TR_WORDS("name", "family_index", "per_family_instance_index",
                                     "run_name", "run_type", "repetitions", "threads",
                                     "aggregate_name", "aggregate_unit", "iterations", "real_time",
                                     "repetition_index", "cpu_time", "time_unit",
                                     "cpu_time_is_real_time", "label", "error_occurred",
                                     "error_message", "skipped", "skip_message", "real_coefficient",
                                     "big_o", "cpu_coefficient", "rms", REPORTERS_KEY));
}

int tr_gb_unit_of(const struct google_case *the_case)
{
    return the_case->family->unit < 0 ? tare_gbench_default_unit() : the_case->family->unit;
}

void tr_gb_put_number(json_t *row, const char *key, double number)
{
    if (isfinite(number))
        tr_json_put(row, key, json_real(number));
}

/* Which of the processes a row is made of. */
struct row_share {
    size_t index, count;
};

/* Google Benchmark gives a mean, so each row is raised to the whole cost. A counter is one
 * process's own, so that a total covers just the iterations that its row gives. The metric may be
 * NULL. */
static double value_of(const struct metric *metric, struct row_share share)
{
    double *values = NULL;
    size_t count = 0, length;

    if (!metric || metric->reason)
        return NAN;
    if (share.count == 1 && tr_is_noisy(metric->kind))
        return tr_metric_cost(metric);
    for (size_t i = share.index; i < metric->samples.processes; i += share.count) {
        const double *samples = tr_series_process(&metric->samples, i, &length);

        while (length--)
            *TR_PUSH(values, count) = samples[length];
    }

    TR_AUTOFREE double *sorted = tr_sorted(values, count);
    double middle = count ? sorted[(count - 1) / 2] : NAN;

    free(values);
    return isnan(metric->amortised)     ? middle
           : metric->summary.median > 0 ? middle * metric->amortised / metric->summary.median
                                        : metric->amortised;
}

static double own_value(const struct result *result, const char *name, struct row_share share)
{
    return value_of(tr_result_metric(result, "user", name), share);
}

/* The events of --benchmark_perf_counters, spelled as they were given. */
static void put_events(json_t *values, const struct result *result, struct row_share share)
{
    TR_AUTO(strings) events = {0};

    tr_strings_split(&events, tare_gbench_flag("perf_counters"), ",");
    for (size_t i = 0; i < events.count; i++)
        for (size_t j = 0; j < result->metric_count; j++)
            if (tr_same(result->metrics[j].instrument, "perf") &&
                strcasecmp(result->metrics[j].name, events.items[i]) == 0)
                tr_gb_put_number(values, events.items[i], value_of(&result->metrics[j], share));
}

/* The CPU's time is that of one thread's iteration. A time in a counter is in seconds. */
static json_t *values_of(const struct google_case *the_case, const struct result *result,
                         struct row_share share)
{
    const struct metric *time = tr_result_time(result);
    const char *clock = time ? time->instrument : "wall";
    double scale = 1e-9 * tare_gbench_units_a_second(tr_gb_unit_of(the_case));
    double cpu = value_of(tr_result_metric(result, "rusage", "cpu-time"), share);
    json_t *values = json_object();

    tr_gb_put_number(values, "real_time", scale * value_of(time, share));
    tr_gb_put_number(values, "cpu_time", scale * cpu / fmax(the_case->threads, 1));
    tr_gb_put_number(values, "bytes_per_second",
                     value_of(tr_result_metric(result, clock, "bytes-per-second"), share));
    tr_gb_put_number(values, "items_per_second",
                     value_of(tr_result_metric(result, clock, "items-per-second"), share));
    put_events(values, result, share);
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];
        TR_AUTOFREE char *key =
            tr_format("%s%s", tr_gb_is_row_key(metric->name) ? "user." : "", metric->name);

        if (tr_same(metric->instrument, "user") && !tr_same(key, ITERATIONS_COUNTER) &&
            !(the_case->family->curve && tr_same(key, SIZE_COUNTER)))
            tr_gb_put_number(values, key,
                             value_of(metric, share) / (metric->kind == KIND_TIME ? 1e9 : 1));
    }
    return values;
}

json_t *tr_gb_add_row(json_t *rows, const struct google_case *the_case, unsigned parts,
                      const char *aggregate, bool is_fraction)
{
    static const char *const part_keys[NAME_PARTS] = {
        "name.function",   "name.args",        "name.min_time",  "name.min_warmup_time",
        "name.iterations", "name.repetitions", "name.time_type", "name.threads"};
    TR_AUTOFREE char *name = tr_gb_join_name(the_case, parts);
    TR_AUTOFREE char *whole =
        tr_format("%s%s%s", name, aggregate ? "_" : "", aggregate ? aggregate : "");
    json_t *row = tr_json_put(rows, NULL, json_object());

    tr_json_put_text(row, "name", whole);
    tr_json_put(row, "family_index", json_integer((json_int_t)the_case->family_index));
    tr_json_put(row, "per_family_instance_index", json_integer((json_int_t)the_case->index));
    tr_json_put_text(row, "run_name", name);
    tr_json_put_text(row, "run_type", aggregate ? "aggregate" : "iteration");
    tr_json_put(row, "repetitions", json_integer(tr_gb_repetitions_of(the_case)));
    tr_json_put(row, "threads", json_integer(the_case->threads ? the_case->threads : 1));
    tr_json_put_text(row, "aggregate_name", aggregate);
    tr_json_put_text(row, "aggregate_unit",
                     !aggregate    ? NULL
                     : is_fraction ? "percentage"
                                   : "time");
    tr_json_put_text(row, "time_unit", tare_gbench_unit_name(tr_gb_unit_of(the_case)));

    json_t *hidden = tr_json_put(row, REPORTERS_KEY, json_object());

    for (int i = 0; i < NAME_PARTS; i++)
        tr_json_put_text(hidden, part_keys[i], parts >> i & 1 ? the_case->parts[i] : NULL);
    tr_json_put_number(hidden, "min_time", tr_gb_seconds_of(the_case));
    tr_json_put_count(hidden, "fixed_iterations", (uint64_t)tr_gb_iterations_of(the_case));
    return row;
}

static double size_of(const struct google_case *the_case, const struct result *result)
{
    double size = own_value(result, SIZE_COUNTER, (struct row_share){0, 1});

    return isnan(size) && the_case->arg_count ? (double)the_case->args[0] : size;
}

/* Readers require the CPU's time, so a row that lacks it says that it has a copy. */
static void put_values(json_t *row, json_t *values, const struct result *result, double iterations)
{
    tr_json_put(row, "iterations", json_integer((json_int_t)iterations));
    json_object_update(row, values);
    if (!json_object_get(values, "cpu_time")) {
        json_object_set(row, "cpu_time", json_object_get(values, "real_time"));
        tr_json_put_flag(row, "cpu_time_is_real_time", true);
    }
    tr_json_put_text(row, "label", result->label);
}

static double standard_deviation(const double *values, size_t count)
{
    return sqrt(tr_variance(values, count));
}

static double variation(const double *values, size_t count)
{
    return tr_variance(values, count) == 0
               ? 0
               : standard_deviation(values, count) / tr_mean(values, count);
}

static const struct {
    const char *name;
    double (*compute)(const double *values, size_t count);
} usual[] = {
    {"mean", tr_mean}, {"median", tr_median}, {"stddev", standard_deviation}, {"cv", variation}};

/* The family's own statistics follow the usual ones. */
static void add_aggregate(json_t *rows, const struct google_case *the_case, size_t which,
                          const struct result *result, const json_t *repetitions)
{
    const struct tare_gbench_statistic *own =
        which < TR_COUNT(usual) ? NULL : &the_case->family->statistics[which - TR_COUNT(usual)];
    size_t count = json_array_size(repetitions);
    TR_AUTOFREE double *numbers = tr_alloc(count, sizeof *numbers);
    json_auto_t *values = json_object();
    json_t *unused;
    const char *key;

    json_object_foreach(json_array_get(repetitions, 0), key, unused) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = tr_json_number(json_array_get(repetitions, i), key);
        if (!isnan(tr_mean(numbers, count)))
            tr_gb_put_number(values, key,
                             own ? own->compute(own, numbers, count)
                                 : usual[which].compute(numbers, count));
    }
    put_values(tr_gb_add_row(rows, the_case, ~0U, own ? own->name : usual[which].name,
                             own ? own->is_fraction : usual[which].compute == variation),
               values, result, (double)count);
}

static void add_repetitions(json_t *rows, const struct google_case *the_case,
                            const struct result *result)
{
    const struct tare_gbench_family *family = the_case->family;
    size_t processes = tr_result_time(result)->samples.processes;
    size_t wanted = (size_t)tr_gb_repetitions_of(the_case);
    struct row_share share = {0, processes < wanted ? processes : wanted};
    bool shown = share.count == 1 ||
                 !(family->aggregates_only < 0 ? tare_gbench_is_on("report_aggregates_only")
                                               : family->aggregates_only);
    double batch = (double)result->iterations * fmax(the_case->threads, 1);
    json_auto_t *repetitions = json_array();

    for (; share.index < share.count; share.index++) {
        json_t *values = tr_json_put(repetitions, NULL, values_of(the_case, result, share));
        json_t *row = shown ? tr_gb_add_row(rows, the_case, ~0U, NULL, false) : NULL;
        double total = own_value(result, ITERATIONS_COUNTER, share);

        if (!row)
            continue;
        tr_json_put(row, "repetition_index", json_integer((json_int_t)share.index));
        put_values(row, values, result, isnan(total) ? batch : total);
        if (family->curve)
            tr_gb_put_number(json_object_get(row, REPORTERS_KEY), SIZE_COUNTER,
                             size_of(the_case, result));
    }
    for (size_t i = 0; share.count > 1 && i < TR_COUNT(usual) + family->statistic_count; i++)
        add_aggregate(rows, the_case, i, result, repetitions);
}

/* It has no time, where Google Benchmark would write 0. */
static void add_unmeasured(json_t *rows, const struct google_case *the_case,
                           const struct result *result)
{
    const struct metric *unseen = tr_result_metric(result, "wall", "time");
    const char *reason = unseen && unseen->reason ? unseen->reason : result->reason;
    bool failed = result->status > STATUS_SKIPPED;
    json_t *row = tr_gb_add_row(rows, the_case, ~0U, NULL, false);

    tr_json_put(row, "repetition_index", json_integer(0));
    tr_json_put_flag(row, failed ? "error_occurred" : "skipped", true);
    tr_json_put_text(row, failed ? "error_message" : "skip_message",
                     reason ? reason : "it was not timed");
}

struct point tr_gb_add_rows(json_t *rows, const struct google_case *the_case,
                            const struct result *result)
{
    json_auto_t *values = values_of(the_case, result, (struct row_share){0, 1});
    struct point point = {size_of(the_case, result), tr_json_number(values, "real_time"),
                          tr_json_number(values, "cpu_time")};

    (isnan(point.real) ? add_unmeasured : add_repetitions)(rows, the_case, result);
    return point;
}
