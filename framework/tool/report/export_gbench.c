/* Google Benchmark's JSON. A repetition is a process's median: samples within one process are not
 * independent, and would make compare.py's U test sure of differences that aren't there. */
#include "base/memory.h"
#include "stats/order.h"
#include "tool/read/gbench.h"
#include "tool/report/formats.h"

#include <math.h>

enum { MEAN, MEDIAN, STDDEV, AGGREGATE_COUNT };
static const char *const aggregate_names[AGGREGATE_COUNT] = {"mean", "median", "stddev"};

/* One key of a case's rows. */
struct exported_metric {
    char *key;
    double *values; /* by repetition, or NULL if it was not measured in each */
    double aggregates[AGGREGATE_COUNT];
};

struct exported_case {
    const struct result *result;
    size_t family, repetitions;
    struct exported_metric *metrics; /* real_time is the first */
    size_t count;
    bool has_cpu_time;
};

static void add_metric(struct exported_case *exported, char *key, const struct metric *metric)
{
    struct exported_metric *entry = TR_PUSH(exported->metrics, exported->count);
    const struct summary *summary = &metric->summary;
    size_t count = metric->samples.processes;

    *entry = (struct exported_metric){key, NULL, {summary->mean, summary->median, summary->stddev}};
    if (count) {
        double *medians = tr_series_medians(&metric->samples);

        entry->aggregates[MEAN] = tr_mean(medians, count);
        entry->aggregates[STDDEV] = sqrt(tr_variance(medians, count));
        if (count == exported->repetitions)
            entry->values = medians;
        else
            free(medians);
    }
}

static void add_metrics(struct exported_case *exported, const struct metric *time)
{
    add_metric(exported, tr_copy("real_time"), time);
    for (size_t i = 0; i < exported->result->metric_count; i++) {
        const struct metric *metric = &exported->result->metrics[i];
        char *key = tr_gbench_key(metric);
        bool is_cpu_time = tr_same(key, "cpu_time");

        if (metric == time || tr_same(key, "real_time") || !isfinite(metric->summary.median) ||
            metric->estimated ||
            (is_cpu_time && metric->samples.processes != exported->repetitions)) {
            free(key);
            continue;
        }
        exported->has_cpu_time |= is_cpu_time;
        add_metric(exported, key, metric);
    }
    /* Readers require the key. Each row then says that it is a copy. */
    if (!exported->has_cpu_time)
        add_metric(exported, tr_copy("cpu_time"), time);
}

static json_t *begin_row(const struct exported_case *exported, const char *name, const char *type)
{
    json_t *row = json_object();

    tr_json_put_text(row, "name", name);
    tr_json_put_number(row, "family_index", (double)exported->family);
    tr_json_put_number(row, "per_family_instance_index", 0);
    tr_json_put_text(row, "run_name", exported->result->name);
    tr_json_put_text(row, "run_type", type);
    tr_json_put_count(row, "repetitions", exported->repetitions);
    tr_json_put_count(row, "threads", exported->result->threads ? exported->result->threads : 1);
    tr_json_put_text(row, "time_unit", "ns");
    tr_json_put_text(row, "label", exported->result->label);
    tr_json_put_flag(row, "cpu_time_is_real_time", !exported->has_cpu_time);
    return row;
}

static json_t *repetition_row(const struct exported_case *exported, size_t index)
{
    json_t *row = begin_row(exported, exported->result->name, "iteration");

    tr_json_put_number(row, "repetition_index", (double)index);
    tr_json_put_count(row, "iterations", exported->result->iterations);
    for (size_t i = 0; i < exported->count; i++)
        if (exported->metrics[i].values)
            tr_json_put_number(row, exported->metrics[i].key, exported->metrics[i].values[index]);
    return row;
}

static json_t *aggregate_row(const struct exported_case *exported, size_t kind)
{
    TR_AUTOFREE char *name = tr_format("%s_%s", exported->result->name, aggregate_names[kind]);
    json_t *row = begin_row(exported, name, "aggregate");

    tr_json_put_text(row, "aggregate_name", aggregate_names[kind]);
    tr_json_put_text(row, "aggregate_unit", "time");
    tr_json_put_count(row, "iterations", exported->repetitions);
    for (size_t i = 0; i < exported->count; i++)
        tr_json_put_number(row, exported->metrics[i].key, exported->metrics[i].aggregates[kind]);
    return row;
}

static void write_case(struct json_list *list, const struct result *result, size_t family)
{
    const struct metric *time = tr_result_time(result);

    if (!time)
        return;

    struct exported_case exported = {result, family, time->samples.processes, NULL, 0, false};

    add_metrics(&exported, time);
    for (size_t i = 0; i < exported.repetitions; i++)
        tr_json_write_item(list, repetition_row(&exported, i));
    for (size_t kind = 0; kind < AGGREGATE_COUNT && exported.repetitions != 1; kind++)
        if (isfinite(exported.metrics[0].aggregates[kind]))
            tr_json_write_item(list, aggregate_row(&exported, kind));
    for (size_t i = 0; i < exported.count; i++) {
        free(exported.metrics[i].key);
        free(exported.metrics[i].values);
    }
    free(exported.metrics);
}

void tr_write_gbench(FILE *stream, const void *data)
{
    const struct results *results = data;
    json_t *heading = json_object(), *context = tr_json_put(heading, "context", json_object());

    tr_json_put_text(context, "host_name", tr_json_text(results->context, "host"));
    tr_json_put_number(context, "num_cpus", tr_json_number(results->context, "cpus"));
    for (const char *const *key =
             TR_WORDS("date", "cpu", "compiler", "flags", "libc", "arch", "kernel", "commit");
         *key; key++)
        tr_json_put_text(context, *key, tr_json_text(results->context, *key));
    tr_json_put_text(context, "exported_by", "tare " TARE_VERSION);
    tr_json_put_text(context, "repetitions_are",
                     results->source ? "within one process" : "processes");

    struct json_list list = tr_json_begin_list(stream, heading, "benchmarks");

    for (size_t i = 0; i < results->case_count; i++)
        write_case(&list, &results->cases[i], i);
    tr_json_end_list(&list);
}
