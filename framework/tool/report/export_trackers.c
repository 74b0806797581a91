/* JSON for the services that track results over time: Bencher and github-action-benchmark. */
#include "tool/report/formats.h"

#include "results/amortise.h"

#include <math.h>

static void write_whole(FILE *stream, json_t *value)
{
    tr_json_write(stream, value, JSON_INDENT(1));
    fputc('\n', stream);
}

void tr_write_bencher(FILE *stream, const void *data)
{
    const struct results *results = data;
    json_t *cases = json_object();

    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *time = tr_result_time(&results->cases[i]);

        if (!time)
            continue;

        struct interval cost = tr_metric_cost_interval(time);
        json_t *latency = tr_json_put(tr_json_put(cases, results->cases[i].name, json_object()),
                                      "latency", json_object());

        tr_json_put_number(latency, "value", cost.estimate);
        tr_json_put_number(latency, "lower_value", cost.low);
        tr_json_put_number(latency, "upper_value", cost.high);
    }
    write_whole(stream, cases);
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

void tr_write_github_action(FILE *stream, const void *data)
{
    const struct results *results = data;
    json_t *rows = json_array();

    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *time = tr_result_time(&results->cases[i]);

        if (!time)
            continue;

        json_t *row = tr_json_put(rows, NULL, json_object());

        tr_json_put_text(row, "name", results->cases[i].name);
        tr_json_put_number(row, "value", tr_metric_cost(time));
        tr_json_put_text(row, "unit", "ns");
        put_range(row, results, time);
    }
    write_whole(stream, rows);
}
