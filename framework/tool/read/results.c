/* Reads the tare-results format. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/read/reader.h"

#include <math.h>
#include <string.h>

static const char no_reason[] = "the file gives no reason";

static void read_series(struct reader *in, const json_t *object, const char *key,
                        struct series *series)
{
    const json_t *processes = tr_read(in, object, key, JSON_ARRAY);

    for (size_t process = 0; process < json_array_size(processes) && !in->failed; process++) {
        const json_t *values = json_array_get(processes, process), *value;
        size_t i = 0;

        for (; (value = json_array_get(values, i)) && json_is_number(value); i++)
            *TR_PUSH(series->values, series->count) = json_number_value(value);
        if (!json_is_array(values) || i < json_array_size(values))
            tr_read_fail(in,
                         "\"%s\" needs an array for each process, of finite numbers, as in [[1.5, "
                         "1.6], [1.4]]",
                         key);
        if (i)
            *TR_PUSH(series->ends, series->processes) = series->count;
    }
}

static struct metric *add_metric(struct reader *in, struct result *result, const char *instrument,
                                 const char *name)
{
    if (result->metric_count == TR_MAX_CASE_METRICS)
        tr_read_fail(in, "more than the limit of %d metrics in a case", TR_MAX_CASE_METRICS);
    if (tr_result_metric(result, instrument, name))
        tr_read_fail(in, "the metric %s.%s is given twice", instrument, name);
    return tr_result_add_metric(result, instrument, name, "", TARE_NEITHER, KIND_LEVEL);
}

static void convert_to_nanoseconds(struct reader *in, struct metric *metric, double factor)
{
    bool overflow = false;
    const char *name;
    json_t *part;

    json_object_foreach(metric->parts, name, part)
        overflow |= json_is_number(part) &&
                    json_object_set_new(metric->parts, name,
                                        json_real(factor * json_number_value(part))) != 0;
    for (size_t i = 0; i < TR_STATISTICS; i++)
        overflow |= isinf(metric->summary.statistics[i] *= factor) != 0;
    overflow |= isinf(metric->amortised *= factor) != 0;
    for (size_t i = 0; i < metric->wholes.count; i++)
        overflow |= isinf(metric->wholes.values[i] *= factor) != 0;
    for (size_t i = 0; i < metric->samples.count; i++)
        overflow |= isinf(metric->samples.values[i] *= factor) != 0;
    for (size_t i = 0; i < metric->bursts.count; i++)
        overflow |= isinf(metric->bursts.values[i] *= factor) != 0;
    tr_replace(&metric->unit, "ns");
    if (overflow)
        tr_read_fail(in, "this time is too large to hold in nanoseconds");
}

static void read_parts(struct reader *in, const json_t *object, struct metric *metric)
{
    json_t *parts = tr_read(in, object, "parts", JSON_OBJECT), *value;
    const char *name;

    metric->parts = parts ? json_object() : NULL;
    json_object_foreach(parts, name, value)
        tr_json_put_number(metric->parts, tr_plain_key(name), tr_read_number(in, parts, name));
}

static void read_metric(struct reader *in, const json_t *object, struct metric *metric)
{
    TR_AUTOFREE char *full_name = tr_format("%s.%s", metric->instrument, metric->name);
    bool is_time = tr_is_known_clock(full_name);

    in->within = full_name;

    const char *unit = tr_read_string(in, object, "unit");
    double enabled = tr_read_number(in, object, "time_enabled");
    double running = tr_read_number(in, object, "time_running");

    tr_replace(&metric->unit, unit ? unit : is_time ? "ns" : "");
    metric->better = (enum tare_better)tr_read_choice(in, object, "better", tr_better_names,
                                                      TR_COUNT(tr_better_names),
                                                      is_time ? TARE_LOWER : TARE_NEITHER);
    metric->time_enabled = fmax(enabled, 0);
    metric->time_running = fmax(running, 0);
    for (size_t i = 0; i < TR_STATISTICS; i++)
        metric->summary.statistics[i] = tr_read_number(in, object, tr_statistic_names[i]);
    read_series(in, object, "samples", &metric->samples);
    metric->single = tr_read_flag(in, object, "single", false);
    metric->estimated = tr_read_flag(in, object, "estimated", false);
    tr_read_kind(in, object, full_name, metric->unit, &metric->kind, &metric->clock);
    read_series(in, object, "bursts", &metric->bursts);
    read_parts(in, object, metric);
    metric->amortised = tr_read_number(in, object, "amortised");
    metric->period = tr_read_count(in, object, "period");
    read_series(in, object, "amortised_samples", &metric->wholes);

    double factor = tr_nanoseconds_in(metric->unit);

    if (is_time && factor == 0)
        tr_read_fail(in, "the unit \"%.60s\" is not one of ns, us, ms, s", metric->unit);
    if (factor > 1)
        convert_to_nanoseconds(in, metric, factor);
    if (!in->failed && isnan(metric->summary.median))
        metric->summary = tr_summarise(&metric->samples);
    if (!isfinite(metric->summary.median))
        metric->reason = tr_copy("the file gives neither its median nor samples");
    in->within = NULL;
}

static void read_metrics(struct reader *in, const json_t *object, struct result *result)
{
    json_t *measured = tr_read(in, object, "instruments", JSON_OBJECT), *metrics, *value;
    json_t *unavailable = tr_read(in, object, "unavailable", JSON_OBJECT);
    json_t *below = tr_read(in, object, "below", JSON_OBJECT);
    const char *id, *name;

    json_object_foreach(measured, id, metrics) {
        if (tr_read_as(in, metrics, JSON_OBJECT, id) && strchr(id, '.'))
            tr_read_fail(in, "an instrument's id can't hold a dot: \"%.60s\"", id);
        json_object_foreach(metrics, name, value)
            if (tr_read_as(in, value, JSON_OBJECT, name))
                read_metric(in, value,
                            add_metric(in, result, tr_plain_key(id), tr_plain_key(name)));
    }
    json_object_foreach(unavailable, name, value) {
        char *rest = tr_copy(tr_plain_key(name));
        TR_AUTOFREE char *instrument = strsep(&rest, ".");
        const char *reason = json_string_value(tr_read_as(in, value, JSON_STRING, name));

        if (reason && rest) {
            struct metric *metric = add_metric(in, result, instrument, rest);

            metric->reason = tr_copy(reason);
            metric->below = fmax(tr_read_number(in, below, name), 0);
        } else if (reason) {
            tr_read_fail(in, "\"%.60s\" is not of the form instrument.metric", instrument);
        }
    }
}

static void read_argument(struct reader *in, const json_t *object, struct argument *argument)
{
    const json_t *value = tr_read_member(in, object, "value");

    tr_read_require(in, object, TR_WORDS("value"));
    argument->name = tr_read_copy(in, object, "name");
    if (json_is_string(value))
        argument->text = tr_read_copy(in, object, "value");
    else
        argument->number = tr_read_integer(in, object, "value");
}

/* A warning may be just its message. */
static struct warning read_warning(struct reader *in, json_t *value)
{
    const char *text = json_string_value(value);
    const json_t *object = text ? NULL : tr_read_as(in, value, JSON_OBJECT, "warnings");
    const char *id = tr_read_string(in, object, "id"),
               *message = tr_read_string(in, object, "message");

    id = id ? id : "note";
    message = text ? text : message;
    return (struct warning){.id = tr_copy(id),
                            .message = tr_copy(message ? message : id),
                            .cure = tr_read_copy(in, object, "cure")};
}

static void read_case(struct reader *in, const json_t *object, struct result *result)
{
    const json_t *warnings = tr_read(in, object, "warnings", JSON_ARRAY);
    json_t *speedup = tr_read(in, object, "speedup", JSON_OBJECT), *item;

    result->status = (enum status)tr_read_choice(in, object, "status", tr_status_names,
                                                 TR_COUNT(tr_status_names), STATUS_OK);
    result->reason = tr_read_copy(in, object, "reason");
    result->label = tr_read_copy(in, object, "label");
    result->family = tr_read_copy(in, object, "family");
    result->tags = tr_read_strings(in, object, "tags");
    result->gates = tr_read_strings(in, object, "gates");
    result->file = tr_read_copy(in, object, "file");
    result->line = tr_read_count(in, object, "line");
    result->shard = tr_read_count(in, object, "shard");
    result->iterations = tr_read_count(in, object, "iterations");
    result->long_run = tr_read_count(in, object, "reach");
    result->quiet = tr_read_flag(in, object, "quiet", false);
    result->idle = fmax(tr_read_number(in, object, "idle"), 0);
    result->threads = tr_read_count(in, object, "threads");
    result->scaling = tr_read_number(in, object, "scaling");
    result->baseline = tr_read_copy(in, object, "baseline");
    result->output = tr_read_copy(in, object, "output");
    result->input = tr_read_copy(in, object, "input");
    result->bytes = fmax(tr_read_number(in, object, "bytes"), 0);
    result->items = fmax(tr_read_number(in, object, "items"), 0);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        *TR_PUSH(result->warnings, result->warning_count) =
            read_warning(in, json_array_get(warnings, i));
    read_metrics(in, object, result);
    tr_read_functions(in, object, false, &result->functions);
    read_series(in, object, "probe", &result->probe);
    read_series(in, object, "states", &result->states);
    TR_READ_EACH(item, in, object, "args", JSON_OBJECT) {
        in->within = "args";
        read_argument(in, item, TR_PUSH(result->args, result->arg_count));
    }
    in->within = "speedup";
    tr_read_require(in, speedup, TR_WORDS(speedup ? "ratio" : NULL));
    if (result->status == STATUS_OK) {
        result->speedup = tr_read_ratio(in, speedup);
    } else {
        /* Other writers store such a case with a time of 0, which must never read as a speed-up. */
        tr_result_clear_metrics(result);
        tr_replace(&result->reason, result->reason ? result->reason : no_reason);
    }
    in->within = NULL;
}

void tr_read_results_json(struct reader *in, const json_t *file, struct results *results)
{
    TR_AUTO(index) names = {0};
    json_t *item;

    tr_read_require(in, file, TR_WORDS("cases"));
    results->complete = tr_read_flag(in, file, "complete", true);
    results->dry_run = tr_read_flag(in, file, "dry_run", false);
    results->source = tr_read_copy(in, file, "source");
    results->missing = tr_read_strings(in, file, "missing");
    results->context = tr_read_context(in, file);
    results->shard_contexts = tr_read_shards(in, file, &results->shard);
    TR_READ_EACH(item, in, file, "instruments", JSON_OBJECT) {
        in->within = "instruments";

        const char *status = tr_read_string(in, item, "status"),
                   *reason = tr_read_string(in, item, "reason");

        tr_read_require(in, item, TR_WORDS("id"));
        tr_results_add_instrument(results, tr_read_string(in, item, "id"),
                                  tr_same(status, "ok") ? NULL
                                  : status && !reason   ? no_reason
                                                        : reason);
        in->within = NULL;
    }
    TR_READ_EACH(item, in, file, "fits", JSON_OBJECT) {
        char *name = tr_copy(tr_read_enter(in, item, "fit", index));

        tr_read_require(in, item, TR_WORDS("complexity"));
        *TR_PUSH(results->fits, results->fit_count) = (struct fit){
            name, tr_read_copy(in, item, "complexity"), tr_read_number(in, item, "coefficient"),
            tr_read_number(in, item, "error"), fmax(tr_read_number(in, item, "constant"), 0)};
        in->kind = NULL;
    }
    TR_READ_EACH(item, in, file, "cases", JSON_OBJECT) {
        const char *name = tr_read_enter(in, item, "case", index);

        read_case(in, item, tr_results_add(results, name));
        in->kind = NULL;

        size_t first = name ? tr_index_add(&names, name, index) : TR_ABSENT;

        if (first != TR_ABSENT)
            tr_read_fail(in, "cases %zu and %zu are both named %s", first + 1, index + 1, name);
    }
}
