/* Google Benchmark's JSON. A repetition is a process's median: samples within one process are not
 * independent, and would make compare.py's U test sure of differences that aren't there. */
#include "base/memory.h"
#include "results/emit.h"
#include "stats/order.h"
#include "tool/read/gbench.h"
#include "tool/report/export.h"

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
    struct exported_metric *columns; /* real_time is the first */
    size_t count;
    bool has_cpu_time;
};

static void add_column(struct exported_case *exported, char *key, const struct metric *metric)
{
    struct exported_metric *column = TR_PUSH(exported->columns, exported->count);
    const struct summary *summary = &metric->summary;
    size_t count = metric->samples.processes;

    *column =
        (struct exported_metric){key, NULL, {summary->mean, summary->median, summary->stddev}};
    if (count) {
        double *medians = tr_series_medians(&metric->samples);

        column->aggregates[MEAN] = tr_mean(medians, count);
        column->aggregates[STDDEV] = sqrt(tr_variance(medians, count));
        if (count == exported->repetitions)
            column->values = medians;
        else
            free(medians);
    }
}

static void add_columns(struct exported_case *exported, const struct metric *time)
{
    add_column(exported, tr_copy("real_time"), time);
    for (size_t i = 0; i < exported->result->metric_count; i++) {
        const struct metric *metric = &exported->result->metrics[i];
        char *key = tr_gbench_key(metric);
        bool is_cpu_time = tr_same(key, "cpu_time");

        if (metric == time || tr_same(key, "real_time") || !isfinite(metric->summary.median) ||
            (is_cpu_time && metric->samples.processes != exported->repetitions)) {
            free(key);
            continue;
        }
        exported->has_cpu_time |= is_cpu_time;
        add_column(exported, key, metric);
    }
    /* Readers require the key. Each row then says that it is a copy. */
    if (!exported->has_cpu_time)
        add_column(exported, tr_copy("cpu_time"), time);
}

static void open_row(struct emitter *out, const struct exported_case *exported, const char *name,
                     const char *type)
{
    tr_emit_line(out);
    tr_emit_open(out, NULL, '{');
    tr_emit_text(out, "name", name);
    tr_emit_integer(out, "family_index", (int64_t)exported->family);
    tr_emit_integer(out, "per_family_instance_index", 0);
    tr_emit_text(out, "run_name", exported->result->name);
    tr_emit_text(out, "run_type", type);
    tr_emit_count(out, "repetitions", exported->repetitions);
    tr_emit_count(out, "threads", exported->result->threads ? exported->result->threads : 1);
    tr_emit_text(out, "time_unit", "ns");
    if (!exported->has_cpu_time)
        tr_emit_flag(out, "cpu_time_is_real_time", true);
}

static void write_repetition(struct emitter *out, const struct exported_case *exported,
                             size_t index)
{
    open_row(out, exported, exported->result->name, "iteration");
    tr_emit_integer(out, "repetition_index", (int64_t)index);
    tr_emit_count(out, "iterations", exported->result->iterations);
    for (size_t i = 0; i < exported->count; i++)
        if (exported->columns[i].values)
            tr_emit_number(out, exported->columns[i].key, exported->columns[i].values[index]);
    tr_emit_close(out, '}');
}

static void write_aggregate(struct emitter *out, const struct exported_case *exported, size_t kind)
{
    char *name = tr_format("%s_%s", exported->result->name, aggregate_names[kind]);

    open_row(out, exported, name, "aggregate");
    tr_emit_text(out, "aggregate_name", aggregate_names[kind]);
    tr_emit_text(out, "aggregate_unit", "time");
    tr_emit_count(out, "iterations", exported->repetitions);
    for (size_t i = 0; i < exported->count; i++)
        tr_emit_number(out, exported->columns[i].key, exported->columns[i].aggregates[kind]);
    tr_emit_close(out, '}');
    free(name);
}

static void write_case(struct emitter *out, const struct result *result, size_t family)
{
    const struct metric *time = tr_result_time(result);

    if (!time)
        return;

    struct exported_case exported = {result, family, time->samples.processes, NULL, 0, false};

    add_columns(&exported, time);
    for (size_t i = 0; i < exported.repetitions; i++)
        write_repetition(out, &exported, i);
    for (size_t kind = 0; kind < AGGREGATE_COUNT && exported.repetitions != 1; kind++)
        if (isfinite(exported.columns[0].aggregates[kind]))
            write_aggregate(out, &exported, kind);
    for (size_t i = 0; i < exported.count; i++) {
        free(exported.columns[i].key);
        free(exported.columns[i].values);
    }
    free(exported.columns);
}

static void write_context(struct emitter *out, const struct results *results)
{
    static const char *const kept[] = {"date", "cpu",  "compiler", "flags",
                                       "libc", "arch", "kernel",   "commit"};

    tr_emit_open(out, "context", '{');
    tr_emit_text(out, "host_name", tr_context_text(results->context, "host"));
    tr_emit_number(out, "num_cpus", tr_context_number(results->context, "cpus"));
    for (size_t i = 0; i < TR_COUNT(kept); i++)
        tr_emit_text(out, kept[i], tr_context_text(results->context, kept[i]));
    tr_emit_text(out, "exported_by", "tare " TARE_VERSION);
    tr_emit_text(out, "repetitions_are", results->source ? "within one process" : "processes");
    tr_emit_close(out, '}');
}

void tr_write_gbench(FILE *stream, const void *data)
{
    const struct results *results = data;
    struct emitter out = {.stream = stream};

    tr_emit_open(&out, NULL, '{');
    write_context(&out, results);
    tr_emit_line(&out);
    tr_emit_open(&out, "benchmarks", '[');
    for (size_t i = 0; i < results->case_count; i++)
        write_case(&out, &results->cases[i], i);
    tr_emit_close(&out, ']');
    tr_emit_close(&out, '}');
}
