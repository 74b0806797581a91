/* Builds, searches and frees results. */
#include "results/results.h"

#include "base/memory.h"
#include "stats/states.h"

#include <math.h>
#include <string.h>

const char *const tr_status_names[5] = {"ok", "skipped", "failed", "crashed", "timeout"};
const char *const tr_better_names[3] = {NULL, "lower", "higher"};
const char *const tr_kind_names[5] = {"level", "exact-count", "noisy-count", "time", "rate"};

struct result *tr_results_add(struct results *results, const char *name)
{
    struct result *result = TR_PUSH(results->cases, results->case_count);

    result->name = tr_copy(name);
    result->scaling = NAN;
    result->speedup = (struct interval){NAN, NAN, NAN};
    return result;
}

struct metric *tr_result_add_metric(struct result *result, const char *instrument, const char *name,
                                    const char *unit, enum tare_better better,
                                    enum metric_kind kind)
{
    struct metric *metric = TR_PUSH(result->metrics, result->metric_count);

    metric->instrument = tr_copy(instrument);
    metric->name = tr_copy(name);
    metric->unit = tr_copy(unit ? unit : "");
    metric->better = better;
    metric->kind = kind;
    metric->summary = tr_summarise(&metric->samples);
    metric->amortised = NAN;
    return metric;
}

void tr_results_add_instrument(struct results *results, const char *id, const char *reason)
{
    *TR_PUSH(results->instruments, results->instrument_count) =
        (struct instrument_status){tr_copy(id), tr_copy(reason)};
}

bool tr_result_warns(const struct result *result, const char *id)
{
    for (size_t i = 0; i < result->warning_count; i++)
        if (tr_same(result->warnings[i].id, id))
            return true;
    return false;
}

void tr_result_warn(struct result *result, const char *id, const char *message, const char *cure)
{
    if (!tr_result_warns(result, id))
        *TR_PUSH(result->warnings, result->warning_count) =
            (struct warning){.id = tr_copy(id), .message = tr_copy(message), .cure = tr_copy(cure)};
}

struct metric *tr_result_metric(const struct result *result, const char *instrument,
                                const char *name)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (tr_same(result->metrics[i].name, name) &&
            tr_same(result->metrics[i].instrument, instrument))
            return &result->metrics[i];
    return NULL;
}

const struct metric *tr_result_named(const struct result *result, const char *full_name)
{
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];
        size_t length = strlen(metric->instrument);

        if (tr_starts_with(full_name, metric->instrument) && full_name[length] == '.' &&
            tr_same(full_name + length + 1, metric->name))
            return metric;
    }
    return NULL;
}

const struct metric *tr_result_measured(const struct result *result, const char *full_name)
{
    const struct metric *metric = tr_result_named(result, full_name);

    return metric && isfinite(metric->summary.median) ? metric : NULL;
}

const struct metric *tr_result_time(const struct result *result)
{
    const struct metric *clock = NULL;

    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];

        if (metric->clock && isfinite(metric->summary.median) &&
            (!clock || tr_same(clock->instrument, "wall")))
            clock = metric;
    }
    return clock;
}

const struct metric *tr_result_other_time(const struct result *result)
{
    for (size_t i = 0; i < result->gates.count; i++) {
        const struct metric *metric = tr_result_measured(result, result->gates.items[i]);

        if (metric && metric->kind == KIND_TIME && metric != tr_result_time(result))
            return metric;
    }
    return NULL;
}

const struct metric *tr_result_throughput(const struct result *result)
{
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];

        if (isfinite(metric->summary.median) &&
            (tr_same(metric->unit, "bytes/s") || tr_same(metric->unit, "items/s")))
            return metric;
    }
    return NULL;
}

double tr_nanoseconds_in(const char *unit)
{
    if (tr_same(unit, "us") || tr_same(unit, "\u00b5s") || tr_same(unit, "\u03bcs"))
        return 1e3;
    return tr_same(unit, "ns") ? 1 : tr_same(unit, "ms") ? 1e6 : tr_same(unit, "s") ? 1e9 : 0;
}

enum metric_kind tr_kind_of(enum tare_metric_kind declared, const char *name, const char *unit)
{
    static const enum metric_kind kinds[] = {[TARE_LEVEL] = KIND_LEVEL,
                                             [TARE_TIME] = KIND_TIME,
                                             [TARE_NOISY_COUNT] = KIND_NOISY_COUNT,
                                             [TARE_EXACT_COUNT] = KIND_EXACT_COUNT};

    if (declared != TARE_TOTAL && declared < TR_COUNT(kinds))
        return kinds[declared];
    if (tr_nanoseconds_in(unit) > 0)
        return KIND_TIME;
    if (unit && tr_same(strrchr(unit, '/'), "/s"))
        return KIND_RATE;
    if (unit && *unit && !tr_same(unit, "count") && !tr_same(unit, "bytes"))
        return KIND_LEVEL;
    return name && strstr(name, "cycles") ? KIND_NOISY_COUNT : KIND_EXACT_COUNT;
}

bool tr_is_noisy(enum metric_kind kind)
{
    return kind >= KIND_NOISY_COUNT;
}

int tr_clock_power(enum metric_kind kind)
{
    return (kind == KIND_TIME) - (kind == KIND_RATE);
}

bool tr_has_states(const struct result *result, const struct metric *metric)
{
    return metric->bursts.count && result->states.count == TR_STATE_SIZE * metric->bursts.count;
}

bool tr_can_match(const struct result *result, const struct metric *metric)
{
    return tr_is_noisy(metric->kind) && tr_has_states(result, metric) &&
           tr_series_is_positive(&metric->bursts) && tr_series_is_positive(&result->states);
}

bool tr_same_idle(double a, double b)
{
    return fabs(a / b - 1) <= 0.02;
}

void tr_metric_free(struct metric *metric)
{
    free(metric->instrument);
    free(metric->name);
    free(metric->unit);
    free(metric->reason);
    tr_series_free(&metric->samples);
    tr_series_free(&metric->bursts);
    tr_series_free(&metric->turns);
    tr_series_free(&metric->wholes);
    json_decref(metric->parts);
}

void tr_result_clear_metrics(struct result *result)
{
    for (size_t i = 0; i < result->metric_count; i++)
        tr_metric_free(&result->metrics[i]);
    free(result->metrics);
    result->metrics = NULL;
    result->metric_count = 0;
    tr_series_free(&result->probe);
    tr_series_free(&result->states);
}

void tr_result_clear_warnings(struct result *result)
{
    while (result->warning_count) {
        free(result->warnings[--result->warning_count].id);
        free(result->warnings[result->warning_count].message);
        free(result->warnings[result->warning_count].cure);
    }
}

void tr_results_clear_fits(struct results *results)
{
    while (results->fit_count) {
        free(results->fits[--results->fit_count].name);
        free(results->fits[results->fit_count].complexity);
    }
}

void tr_result_free(struct result *result)
{
    for (size_t i = 0; i < result->arg_count; i++) {
        free(result->args[i].name);
        free(result->args[i].text);
    }
    tr_result_clear_warnings(result);
    tr_result_clear_metrics(result);
    tr_strings_free(&result->tags);
    tr_strings_free(&result->gates);
    tr_functions_free(&result->functions);
    free(result->args);
    free(result->warnings);
    free(result->name);
    free(result->label);
    free(result->family);
    free(result->file);
    free(result->reason);
    free(result->baseline);
    free(result->output);
    free(result->input);
    *result = (struct result){0};
}

void tr_results_free(struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++)
        tr_result_free(&results->cases[i]);
    for (size_t i = 0; i < results->instrument_count; i++) {
        free(results->instruments[i].id);
        free(results->instruments[i].reason);
    }
    tr_results_clear_fits(results);
    tr_strings_free(&results->missing);
    json_decref(results->context);
    json_decref(results->shard_contexts);
    free(results->shard.suite);
    free(results->source);
    free(results->instruments);
    free(results->cases);
    free(results->fits);
    *results = (struct results){0};
}

void tr_results_append(struct results *results, struct results *later)
{
    if (!results->case_count) {
        tr_results_free(results);
        *results = *later;
        *later = (struct results){0};
        return;
    }
    for (size_t i = 0; i < later->case_count; i++)
        *TR_PUSH(results->cases, results->case_count) = later->cases[i];
    for (size_t i = 0; i < later->fit_count; i++)
        *TR_PUSH(results->fits, results->fit_count) = later->fits[i];
    tr_strings_merge(&results->missing, &later->missing);
    later->case_count = later->fit_count = 0;
    tr_results_free(later);
}
