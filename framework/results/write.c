/* Writes results and comparisons, with a line for each case. docs/results.md has the formats. */
#include "results/write.h"

#include "results/store.h"
#include "support/memory.h"

#include <math.h>

static void open_file(struct emitter *out, const char *format)
{
    tr_emit_open(out, NULL, '{');
    tr_emit_text(out, "format", format);
    tr_emit_count(out, "version", TR_FORMAT_VERSION);
}

static void open_line(struct emitter *out, const char *key, char bracket)
{
    tr_emit_line(out);
    tr_emit_open(out, key, bracket);
}

static void write_shards(struct emitter *out, const struct shard *shard, context *const *contexts,
                         size_t count)
{
    if (shard->count) {
        open_line(out, "shard", '{');
        tr_emit_count(out, "index", shard->index);
        tr_emit_count(out, "count", shard->count);
        tr_emit_text(out, "suite", shard->suite);
        tr_emit_close(out, '}');
    }
    if (!count)
        return;
    open_line(out, "shard_contexts", '[');
    for (size_t i = 0; i < count; i++) {
        tr_emit_line(out);
        tr_emit_context(out, NULL, contexts[i]);
    }
    tr_emit_close(out, ']');
}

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
    open_line(out, NULL, '{');
    tr_emit_case_heading(out, result);
    write_measured(out, result);
    write_unavailable(out, result);
    tr_emit_series(out, "probe", &result->probe);
    tr_emit_close(out, '}');
}

static void write_instruments(struct emitter *out, const struct results *results)
{
    open_line(out, "instruments", '[');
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
    open_line(out, "fits", '[');
    for (size_t i = 0; i < results->fit_count; i++) {
        open_line(out, NULL, '{');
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
    write_shards(out, &results->shard, results->shard_contexts, results->shard_count);
    write_instruments(out, results);
}

void tr_write_results(FILE *stream, const void *subject)
{
    const struct results *results = subject;
    struct emitter out = {.stream = stream};

    open_file(&out, "tare-results");
    tr_emit_results_heading(&out, results);
    open_line(&out, "cases", '[');
    for (size_t i = 0; i < results->case_count; i++)
        write_case(&out, &results->cases[i]);
    tr_emit_close(&out, ']');
    tr_emit_fits(&out, results);
    tr_emit_close(&out, '}');
}

void tr_emit_change(struct emitter *out, const char *key, const struct change *change)
{
    open_line(out, key, '{');
    tr_emit_text(out, "name", change->name);
    tr_emit_text(out, "metric", change->metric);
    tr_emit_text(out, "verdict", tr_verdict_names[change->verdict]);
    tr_emit_ratio(out, change->ratio);
    tr_emit_number(out, "threshold", change->threshold);
    tr_emit_flag(out, "fails", change->fails);
    if (change->advisory)
        tr_emit_flag(out, "advisory", true);
    if (change->output_changed)
        tr_emit_flag(out, "output_changed", true);
    tr_emit_number(out, "old", change->old_value);
    tr_emit_number(out, "new", change->new_value);
    tr_emit_text(out, "unit", change->unit);
    tr_emit_text(out, "better", tr_better_names[change->better]);
    tr_emit_number(out, "detectable", change->detectable);
    tr_emit_count(out, "pairs", change->pairs);
    tr_emit_count(out, "shard", change->shard);
    tr_emit_text(out, "note", change->note);
    tr_emit_close(out, '}');
}

static void write_summary(struct emitter *out, const struct comparison *comparison)
{
    const struct change *worst = tr_comparison_worst(comparison);
    struct tally tally = tr_comparison_tally(comparison);
    size_t timed;

    open_line(out, "summary", '{');
    tr_emit_open(out, "verdicts", '{');
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        tr_emit_integer(out, tr_verdict_names[i], (int64_t)tally.verdicts[i]);
    tr_emit_close(out, '}');
    tr_emit_number(out, "geomean", tr_comparison_geomean(comparison, &timed));
    if (worst)
        tr_emit_change(out, "worst", worst);
    tr_emit_close(out, '}');
}

static void write_side(struct emitter *out, const char *key, const struct side *side)
{
    open_line(out, key, '{');
    tr_emit_text(out, "label", side->label);
    tr_emit_context(out, "context", side->context);
    tr_emit_close(out, '}');
}

static void write_differences(struct emitter *out, const struct comparison *comparison)
{
    if (!comparison->difference_count)
        return;
    open_line(out, "differences", '[');
    for (size_t i = 0; i < comparison->difference_count; i++) {
        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "key", comparison->differences[i].key);
        tr_emit_text(out, "old", comparison->differences[i].old_value);
        tr_emit_text(out, "new", comparison->differences[i].new_value);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

void tr_emit_comparison_heading(struct emitter *out, const struct comparison *comparison)
{
    tr_emit_flag(out, "passed", tr_comparison_outcome(comparison) == OUTCOME_PASSED);
    tr_emit_flag(out, "complete", comparison->complete);
    write_summary(out, comparison);
    tr_emit_line(out);
    tr_emit_text(out, "method", comparison->method);
    if (comparison->confidence > 0)
        tr_emit_number(out, "confidence", comparison->confidence);
    tr_emit_strings(out, "fail_on", &comparison->fail_on);
    tr_emit_strings(out, "wanted", &comparison->wanted);
    tr_emit_strings(out, "missing", &comparison->missing);
    tr_emit_strings(out, "notes", &comparison->notes);
    write_side(out, "old", &comparison->old_side);
    write_side(out, "new", &comparison->new_side);
    write_differences(out, comparison);
    write_shards(out, &comparison->shard, comparison->shard_contexts, comparison->shard_count);
}

void tr_write_comparison(FILE *stream, const void *subject)
{
    const struct comparison *comparison = subject;
    struct emitter out = {.stream = stream};

    open_file(&out, "tare-comparison");
    tr_emit_comparison_heading(&out, comparison);
    open_line(&out, "cases", '[');
    for (size_t i = 0; i < comparison->change_count; i++)
        tr_emit_change(&out, NULL, &comparison->changes[i]);
    tr_emit_close(&out, ']');
    tr_emit_close(&out, '}');
}
