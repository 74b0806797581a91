/* JSON for the services that track results over time: Bencher and github-action-benchmark. */
#include "tool/report/formats.h"

#include "base/memory.h"
#include "results/amortise.h"

#include <math.h>

/* A case's further time is a case of its own to these services. */
static void write_times(FILE *stream, const struct results *results, json_t *whole,
                        void (*put)(json_t *, const struct results *, const char *,
                                    const struct metric *))
{
    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];
        const struct metric *time = tr_result_time(result), *other = tr_result_other_time(result);
        TR_AUTOFREE char *name =
            other ? tr_format("%s %s.%s", result->name, other->instrument, other->name) : NULL;

        if (time)
            put(whole, results, result->name, time);
        if (other)
            put(whole, results, name, other);
    }
    tr_json_write(stream, whole, JSON_INDENT(1));
    fputc('\n', stream);
}

static void put_latency(json_t *cases, const struct results *results, const char *name,
                        const struct metric *time)
{
    struct interval cost = tr_metric_cost_interval(time);
    json_t *latency =
        tr_json_put(tr_json_put(cases, name, json_object()), "latency", json_object());

    (void)results;
    tr_json_put_number(latency, "value", cost.estimate);
    tr_json_put_number(latency, "lower_value", cost.low);
    tr_json_put_number(latency, "upper_value", cost.high);
}

void tr_write_bencher(FILE *stream, const void *data)
{
    write_times(stream, data, json_object(), put_latency);
}

/* The action shows one range on both sides, so this is the wider. */
static void put_range(json_t *row, const struct results *results, const struct metric *time)
{
    struct interval cost = tr_metric_cost_interval(time);
    const char *basis = tr_interval_basis(results, time);
    double range = fmax(cost.high - cost.estimate, cost.estimate - cost.low);

    if (!basis || isnan(range))
        return;
    tr_json_put(row, "range", json_sprintf("\u00b1 %.3g", range));
    tr_json_put(row, "extra",
                json_sprintf("%s, with a 95%% interval from %s%s",
                             isfinite(time->amortised) ? "amortised" : "median", basis,
                             results->source ? " within one process" : ""));
}

static void put_row(json_t *rows, const struct results *results, const char *name,
                    const struct metric *time)
{
    json_t *row = tr_json_put(rows, NULL, json_object());

    tr_json_put_text(row, "name", name);
    tr_json_put_number(row, "value", tr_metric_cost(time));
    tr_json_put_text(row, "unit", "ns");
    put_range(row, results, time);
}

void tr_write_github_action(FILE *stream, const void *data)
{
    write_times(stream, data, json_array(), put_row);
}
