/* Writes results, with a line for each case. */
#include "results/write.h"

#include "base/memory.h"

#include <math.h>

json_t *tr_file_heading(const char *format)
{
    return json_pack("{ss si}", "format", format, "version", TR_FORMAT_VERSION);
}

void tr_put_context(json_t *parent, json_t *context)
{
    tr_json_put(parent, "context", context ? json_incref(context) : json_object());
}

void tr_put_shards(json_t *parent, const struct shard *shard, json_t *shard_contexts)
{
    if (shard->count) {
        json_t *object = tr_json_put(parent, "shard", json_object());

        tr_json_put_count(object, "index", shard->index);
        tr_json_put_count(object, "count", shard->count);
        tr_json_put_text(object, "suite", shard->suite);
    }
    if (json_array_size(shard_contexts))
        tr_json_put(parent, "shard_contexts", json_incref(shard_contexts));
}

void tr_put_ratio(json_t *parent, struct interval ratio)
{
    tr_json_put_number(parent, "ratio", ratio.estimate);
    tr_json_put_number(parent, "ci_low", ratio.low);
    tr_json_put_number(parent, "ci_high", ratio.high);
}

static void put_series(json_t *parent, const char *key, const struct series *series)
{
    json_t *processes = series->processes ? tr_json_put(parent, key, json_array()) : NULL;

    for (size_t process = 0, at = 0; process < series->processes; process++) {
        json_t *values = tr_json_put(processes, NULL, json_array());

        for (; at < series->ends[process]; at++)
            tr_json_put_number(values, NULL, series->values[at]);
    }
}

static json_t *metric_json(const struct result *result, const struct metric *metric)
{
    const struct summary *summary = &metric->summary;
    json_t *object = json_object();

    tr_json_put_text(object, "unit", metric->unit);
    tr_json_put_text(object, "better", tr_better_names[metric->better]);
    tr_json_put_text(object, "kind", tr_kind_names[metric->kind]);
    tr_json_put_flag(object, "clock", metric->clock);
    for (size_t i = 0; i < TR_STATISTICS; i++)
        tr_json_put_number(object, tr_statistic_names[i], summary->statistics[i]);
    if (metric->time_enabled > 0) {
        tr_json_put_number(object, "time_enabled", metric->time_enabled);
        tr_json_put_number(object, "time_running", metric->time_running);
    }
    tr_json_put_flag(object, "scaled", metric->time_running < metric->time_enabled);
    tr_json_put_flag(object, "single", metric->single);
    tr_json_put_flag(object, "estimated", metric->estimated);
    if (metric->parts)
        tr_json_put(object, "parts", json_incref(metric->parts));
    tr_json_put_number(object, "amortised", metric->amortised);
    tr_json_put_count(object, "period", metric->period);
    put_series(object, "amortised_samples", &metric->wholes);
    put_series(object, "samples", &metric->samples);
    if (tr_is_noisy(metric->kind) && !metric->estimated && tr_has_states(result, metric))
        put_series(object, "bursts", &metric->bursts);
    return object;
}

static json_t *inner_object(json_t *parent, const char *key)
{
    json_t *object = json_object_get(parent, key);

    return object ? object : tr_json_put(parent, key, json_object());
}

json_t *tr_case_heading(const struct result *result)
{
    json_t *object = json_object();

    tr_json_put_text(object, "name", result->name);
    tr_json_put_text(object, "label", result->label);
    tr_json_put_text(object, "status", tr_status_names[result->status]);
    tr_json_put_text(object, "reason", result->reason);

    json_t *warnings = tr_json_put(object, "warnings", json_array());

    for (size_t i = 0; i < result->warning_count; i++) {
        json_t *warning = tr_json_put(warnings, NULL, json_object());

        tr_json_put_text(warning, "id", result->warnings[i].id);
        tr_json_put_text(warning, "message", result->warnings[i].message);
        tr_json_put_text(warning, "cure", result->warnings[i].cure);
    }
    tr_json_put_text(object, "family", result->family);

    json_t *args = result->arg_count ? tr_json_put(object, "args", json_array()) : NULL;

    for (size_t i = 0; i < result->arg_count; i++) {
        json_t *argument = tr_json_put(args, NULL, json_object());

        tr_json_put_text(argument, "name", result->args[i].name);
        tr_json_put_text(argument, "value", result->args[i].text);
        if (!result->args[i].text)
            tr_json_put(argument, "value", json_integer(result->args[i].number));
    }
    tr_json_put_strings(object, "tags", &result->tags);
    tr_json_put_strings(object, "gates", &result->gates);
    tr_json_put_text(object, "file", result->file);
    tr_json_put_count(object, "line", result->line);
    tr_json_put_count(object, "shard", result->shard);
    tr_json_put_count(object, "iterations", result->iterations);
    tr_json_put_count(object, "reach", result->long_run);
    tr_json_put_flag(object, "quiet", result->quiet);
    tr_json_put_number(object, "idle", result->idle > 0 ? result->idle : NAN);
    tr_json_put_count(object, "threads", result->threads);
    tr_json_put_number(object, "scaling", result->scaling);
    tr_json_put_text(object, "baseline", result->baseline);
    if (isfinite(result->speedup.estimate))
        tr_put_ratio(inner_object(object, "speedup"), result->speedup);
    tr_json_put_text(object, "output", result->output);
    tr_json_put_text(object, "input", result->input);
    tr_json_put_number(object, "bytes", result->bytes > 0 ? result->bytes : NAN);
    tr_json_put_number(object, "items", result->items > 0 ? result->items : NAN);
    tr_put_functions(object, &result->functions);
    return object;
}

static json_t *case_json(const struct result *result)
{
    json_t *object = tr_case_heading(result), *measured = inner_object(object, "instruments");

    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];

        if (isfinite(metric->summary.median)) {
            tr_json_put(inner_object(measured, metric->instrument), metric->name,
                        metric_json(result, metric));
        } else {
            TR_AUTOFREE char *full_name = tr_format("%s.%s", metric->instrument, metric->name);

            tr_json_put_text(inner_object(object, "unavailable"), full_name,
                             metric->reason ? metric->reason : "it gave no finite value");
            if (metric->below > 0)
                tr_json_put_number(inner_object(object, "below"), full_name, metric->below);
        }
    }
    put_series(object, "probe", &result->probe);
    put_series(object, "states", &result->states);
    return object;
}

json_t *tr_results_heading(const struct results *results)
{
    json_t *heading = tr_file_heading("tare-results");

    tr_json_put(heading, "complete", json_boolean(results->complete));
    tr_json_put_flag(heading, "dry_run", results->dry_run);
    tr_json_put_text(heading, "source", results->source);
    tr_json_put_strings(heading, "missing", &results->missing);
    tr_put_context(heading, results->context);
    tr_put_shards(heading, &results->shard, results->shard_contexts);

    json_t *instruments = tr_json_put(heading, "instruments", json_array());
    json_t *fits = results->fit_count ? tr_json_put(heading, "fits", json_array()) : NULL;

    for (size_t i = 0; i < results->instrument_count; i++) {
        json_t *instrument = tr_json_put(instruments, NULL, json_object());

        tr_json_put_text(instrument, "id", results->instruments[i].id);
        tr_json_put_text(instrument, "status",
                         results->instruments[i].reason ? "unavailable" : "ok");
        tr_json_put_text(instrument, "reason", results->instruments[i].reason);
    }
    for (size_t i = 0; i < results->fit_count; i++) {
        json_t *fit = tr_json_put(fits, NULL, json_object());

        tr_json_put_text(fit, "name", results->fits[i].name);
        tr_json_put_text(fit, "complexity", results->fits[i].complexity);
        tr_json_put_number(fit, "coefficient", results->fits[i].coefficient);
        if (results->fits[i].constant > 0)
            tr_json_put_number(fit, "constant", results->fits[i].constant);
        tr_json_put_number(fit, "error", results->fits[i].error);
    }
    return heading;
}

void tr_write_joined_results(FILE *stream, const struct results *earlier,
                             const struct results *later)
{
    struct results heading = earlier->case_count ? *earlier : *later;

    heading.complete = later->complete;
    heading.missing = (struct strings){0};
    tr_strings_merge(&heading.missing, &earlier->missing);
    tr_strings_merge(&heading.missing, &later->missing);

    struct json_list list = tr_json_begin_list(stream, tr_results_heading(&heading), "cases");

    for (size_t i = 0; i < earlier->case_count; i++)
        tr_json_write_item(&list, case_json(&earlier->cases[i]));
    for (size_t i = 0; i < later->case_count; i++)
        tr_json_write_item(&list, case_json(&later->cases[i]));
    tr_json_end_list(&list);
    tr_strings_free(&heading.missing);
}

void tr_write_results(FILE *stream, const void *data)
{
    tr_write_joined_results(stream, &(struct results){0}, data);
}
