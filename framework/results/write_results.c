/* Writes results, with a line for each case. */
#include "results/write.h"

#include "base/memory.h"
#include "tool/read/document.h"

#include <math.h>

static bool measured(const struct metric *metric)
{
    return isfinite(metric->summary.median);
}

static void write_metric(struct emitter *out, const struct metric *metric)
{
    const struct summary *summary = &metric->summary;

    tr_emit_open(out, metric->name, '{');
    tr_emit_text(out, "unit", metric->unit);
    tr_emit_text(out, "better", tr_better_names[metric->better]);
    tr_emit_number(out, "median", summary->median);
    tr_emit_number(out, "ci_low", summary->ci_low);
    tr_emit_number(out, "ci_high", summary->ci_high);
    tr_emit_number(out, "mean", summary->mean);
    tr_emit_number(out, "stddev", summary->stddev);
    tr_emit_number(out, "mad", summary->mad);
    tr_emit_number(out, "min", summary->min);
    tr_emit_number(out, "max", summary->max);
    tr_emit_number(out, "p05", summary->p05);
    tr_emit_number(out, "p95", summary->p95);
    if (metric->time_enabled > 0) {
        tr_emit_number(out, "time_enabled", metric->time_enabled);
        tr_emit_number(out, "time_running", metric->time_running);
    }
    if (metric->time_running < metric->time_enabled)
        tr_emit_flag(out, "scaled", true);
    tr_emit_series(out, "samples", &metric->samples);
    tr_emit_close(out, '}');
}

/* An instrument's metrics need not be next to each other, but its key may come only once. */
static void write_measured(struct emitter *out, const struct result *result)
{
    bool *done = tr_alloc(result->metric_count, sizeof *done);

    tr_emit_open(out, "instruments", '{');
    for (size_t first = 0; first < result->metric_count; first++) {
        const char *instrument = result->metrics[first].instrument;

        if (done[first] || !measured(&result->metrics[first]))
            continue;
        tr_emit_open(out, instrument, '{');
        for (size_t i = first; i < result->metric_count; i++) {
            const struct metric *metric = &result->metrics[i];

            if (measured(metric) && tr_same(metric->instrument, instrument)) {
                write_metric(out, metric);
                done[i] = true;
            }
        }
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, '}');
    free(done);
}

static void write_unavailable(struct emitter *out, const struct result *result)
{
    size_t count = 0;

    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];

        if (measured(metric))
            continue;
        if (count++ == 0)
            tr_emit_open(out, "unavailable", '{');

        char *key = tr_format("%s.%s", metric->instrument, metric->name);

        tr_emit_text(out, key, metric->reason ? metric->reason : "it gave no finite value");
        free(key);
    }
    if (count)
        tr_emit_close(out, '}');
}

static void write_arguments(struct emitter *out, const struct result *result)
{
    if (!result->arg_count)
        return;
    tr_emit_open(out, "args", '[');
    for (size_t i = 0; i < result->arg_count; i++) {
        const struct argument *argument = &result->args[i];

        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "name", argument->name);
        if (argument->text)
            tr_emit_text(out, "value", argument->text);
        else
            tr_emit_integer(out, "value", argument->number);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

static void write_warnings(struct emitter *out, const struct result *result)
{
    tr_emit_open(out, "warnings", '[');
    for (size_t i = 0; i < result->warning_count; i++) {
        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "id", result->warnings[i].id);
        tr_emit_text(out, "message", result->warnings[i].message);
        tr_emit_text(out, "cure", result->warnings[i].cure);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

void tr_emit_case_heading(struct emitter *out, const struct result *result)
{
    tr_emit_text(out, "name", result->name);
    tr_emit_text(out, "status", tr_status_names[result->status]);
    tr_emit_text(out, "reason", result->reason);
    write_warnings(out, result);
    tr_emit_text(out, "family", result->family);
    write_arguments(out, result);
    tr_emit_strings(out, "tags", &result->tags);
    tr_emit_text(out, "file", result->file);
    tr_emit_count(out, "line", result->line);
    tr_emit_count(out, "shard", result->shard);
    tr_emit_count(out, "iterations", result->iterations);
    tr_emit_count(out, "threads", result->threads);
    tr_emit_number(out, "scaling", result->scaling);
    tr_emit_text(out, "baseline", result->baseline);
    if (isfinite(result->speedup.estimate)) {
        tr_emit_open(out, "speedup", '{');
        tr_emit_ratio(out, result->speedup);
        tr_emit_close(out, '}');
    }
    tr_emit_text(out, "output", result->output);
}

static void write_case(struct emitter *out, const struct result *result)
{
    tr_emit_open_line(out, NULL, '{');
    tr_emit_case_heading(out, result);
    write_measured(out, result);
    write_unavailable(out, result);
    tr_emit_series(out, "probe", &result->probe);
    tr_emit_close(out, '}');
}

static void write_instruments(struct emitter *out, const struct results *results)
{
    tr_emit_open_line(out, "instruments", '[');
    for (size_t i = 0; i < results->instrument_count; i++) {
        const struct instrument_status *instrument = &results->instruments[i];

        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "id", instrument->id);
        tr_emit_text(out, "status", instrument->reason ? "unavailable" : "ok");
        tr_emit_text(out, "reason", instrument->reason);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

void tr_emit_fits(struct emitter *out, const struct results *results)
{
    if (!results->fit_count)
        return;
    tr_emit_open_line(out, "fits", '[');
    for (size_t i = 0; i < results->fit_count; i++) {
        tr_emit_open_line(out, NULL, '{');
        tr_emit_text(out, "name", results->fits[i].name);
        tr_emit_text(out, "complexity", results->fits[i].complexity);
        tr_emit_number(out, "coefficient", results->fits[i].coefficient);
        tr_emit_number(out, "error", results->fits[i].error);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

void tr_emit_results_heading(struct emitter *out, const struct results *results)
{
    tr_emit_flag(out, "complete", results->complete);
    if (results->dry_run)
        tr_emit_flag(out, "dry_run", true);
    tr_emit_text(out, "source", results->source);
    tr_emit_line(out);
    tr_emit_context(out, "context", results->context);
    tr_emit_shards(out, &results->shard, results->shard_contexts, results->shard_count);
    write_instruments(out, results);
}

void tr_write_results(FILE *stream, const void *data)
{
    const struct results *results = data;
    struct emitter out = {.stream = stream};

    tr_emit_open_file(&out, "tare-results");
    tr_emit_results_heading(&out, results);
    tr_emit_open_line(&out, "cases", '[');
    for (size_t i = 0; i < results->case_count; i++)
        write_case(&out, &results->cases[i]);
    tr_emit_close(&out, ']');
    tr_emit_fits(&out, results);
    tr_emit_close(&out, '}');
}
