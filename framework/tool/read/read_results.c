/* Reads the tare-results format. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/read/bounds.h"
#include "tool/read/fields.h"

#include <math.h>
#include <string.h>

#define IN_METRIC(member) offsetof(struct metric, member)
#define IN_CASE(member) offsetof(struct result, member)
#define IN_FILE(member) offsetof(struct results, member)

static struct metric *add_metric(struct scanner *in, struct result *result, const char *instrument,
                                 const char *name)
{
    tr_scan_has_room(in, result->metric_count, TR_MAX_CASE_METRICS, "metrics in a case");
    if (tr_result_metric(result, instrument, name))
        tr_scan_fail(in, in->at, "the metric %s.%s is given twice", instrument, name);
    return tr_result_add_metric(result, instrument, name, "", TARE_NEITHER);
}

/* Returns false if a value grows past what a double holds. */
static bool convert(struct metric *metric, double factor)
{
    struct summary *s = &metric->summary;
    double *statistics[] = {&s->median, &s->ci_low, &s->ci_high, &s->mean, &s->stddev,
                            &s->mad,    &s->min,    &s->max,     &s->p05,  &s->p95};
    bool overflow = false;

    for (size_t i = 0; i < TR_COUNT(statistics); i++)
        overflow |= isinf(*statistics[i] *= factor) != 0;
    for (size_t i = 0; i < metric->samples.count; i++)
        overflow |= isinf(metric->samples.values[i] *= factor) != 0;
    tr_replace(&metric->unit, "ns");
    return !overflow;
}

static void read_metric(struct scanner *in, struct metric *metric)
{
    static const struct field fields[] = {
        {"unit", tr_field_text, IN_METRIC(unit), OPTIONAL},
        {"better", tr_field_better, IN_METRIC(better), OPTIONAL},
        {"median", tr_field_number, IN_METRIC(summary.median), OPTIONAL},
        {"ci_low", tr_field_number, IN_METRIC(summary.ci_low), OPTIONAL},
        {"ci_high", tr_field_number, IN_METRIC(summary.ci_high), OPTIONAL},
        {"mean", tr_field_number, IN_METRIC(summary.mean), OPTIONAL},
        {"stddev", tr_field_number, IN_METRIC(summary.stddev), OPTIONAL},
        {"mad", tr_field_number, IN_METRIC(summary.mad), OPTIONAL},
        {"min", tr_field_number, IN_METRIC(summary.min), OPTIONAL},
        {"max", tr_field_number, IN_METRIC(summary.max), OPTIONAL},
        {"p05", tr_field_number, IN_METRIC(summary.p05), OPTIONAL},
        {"p95", tr_field_number, IN_METRIC(summary.p95), OPTIONAL},
        {"time_enabled", tr_field_number, IN_METRIC(time_enabled), OPTIONAL},
        {"time_running", tr_field_number, IN_METRIC(time_running), OPTIONAL},
        {"samples", tr_field_series, IN_METRIC(samples), OPTIONAL},
        {0}};
    const char *place = tr_scan_next(in);
    bool is_time = tr_same(metric->name, "time") &&
                   (tr_same(metric->instrument, "wall") || tr_same(metric->instrument, "manual"));

    if (is_time) {
        tr_replace(&metric->unit, "ns");
        metric->better = TARE_LOWER;
    }
    tr_read_fields(in, fields, metric);

    double factor = tr_nanoseconds_in(metric->unit);

    if (is_time && factor == 0)
        tr_scan_fail(in, place, "the unit \"%.60s\" is not one of ns, us, ms, s", metric->unit);
    if (factor > 1 && !convert(metric, factor))
        tr_scan_fail(in, place, "this time is too large to hold in nanoseconds");
    if (!in->failed && isnan(metric->summary.median))
        metric->summary = tr_summarise(&metric->samples);
    if (!isfinite(metric->summary.median))
        metric->reason = tr_copy("the file gives neither its median nor samples");
}

static void read_measured(struct scanner *in, void *result)
{
    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        char *instrument = tr_copy(in->key.data);

        if (strchr(instrument, '.'))
            tr_scan_fail(in, in->at, "an instrument's id can't hold a dot: \"%.60s\"", instrument);
        for (tr_scan_open(in, '{'); tr_scan_member(in);)
            read_metric(in, add_metric(in, result, instrument, in->key.data));
        free(instrument);
    }
}

static void read_unavailable(struct scanner *in, void *result)
{
    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        char *instrument = tr_copy(in->key.data), *dot = strchr(instrument, '.');

        if (dot) {
            *dot = '\0';
            tr_field_text(in, &add_metric(in, result, instrument, dot + 1)->reason);
        } else {
            tr_scan_fail(in, in->at, "\"%.60s\" is not of the form instrument.metric", instrument);
        }
        free(instrument);
    }
}

static void read_value(struct scanner *in, void *target)
{
    struct argument *argument = target;

    if (*tr_scan_next(in) == '"')
        tr_field_text(in, &argument->text);
    else
        tr_field_integer(in, &argument->number);
}

static void add_argument(struct scanner *in, void *target)
{
    static const struct field fields[] = {
        {"name", tr_field_text, offsetof(struct argument, name), OPTIONAL},
        {"value", read_value, 0, REQUIRED},
        {0}};
    struct result *result = target;

    tr_read_fields(in, fields, TR_PUSH(result->args, result->arg_count));
}

static void read_arguments(struct scanner *in, void *result)
{
    tr_read_each(in, add_argument, result, TR_MAX_LIST_ITEMS, "arguments");
}

static void add_warning(struct scanner *in, void *target)
{
    static const struct field fields[] = {
        {"id", tr_field_text, offsetof(struct warning, id), OPTIONAL},
        {"message", tr_field_text, offsetof(struct warning, message), OPTIONAL},
        {"cure", tr_field_text, offsetof(struct warning, cure), OPTIONAL},
        {0}};
    struct result *result = target;
    struct warning *warning = TR_PUSH(result->warnings, result->warning_count);

    if (*tr_scan_next(in) == '"')
        tr_field_text(in, &warning->message);
    else
        tr_read_fields(in, fields, warning);
    if (!warning->id)
        warning->id = tr_copy("note");
    if (!warning->message)
        warning->message = tr_copy(warning->id);
}

static void read_warnings(struct scanner *in, void *result)
{
    tr_read_each(in, add_warning, result, TR_MAX_LIST_ITEMS, "warnings");
}

static void read_status(struct scanner *in, void *status)
{
    *(enum status *)status =
        (enum status)tr_read_choice(in, tr_status_names, TR_COUNT(tr_status_names));
}

static void read_speedup(struct scanner *in, void *speedup)
{
    static const struct field fields[] = {
        {"ratio", tr_field_number, offsetof(struct interval, estimate), REQUIRED},
        {"ci_low", tr_field_number, offsetof(struct interval, low), OPTIONAL},
        {"ci_high", tr_field_number, offsetof(struct interval, high), OPTIONAL},
        {0}};

    tr_read_fields(in, fields, speedup);
}

static void read_case(struct scanner *in, struct result *result)
{
    static const struct field fields[] = {
        {"name", tr_field_text, IN_CASE(name), REQUIRED},
        {"status", read_status, IN_CASE(status), OPTIONAL},
        {"warnings", read_warnings, 0, OPTIONAL},
        {"instruments", read_measured, 0, OPTIONAL},
        {"unavailable", read_unavailable, 0, OPTIONAL},
        {"reason", tr_field_text, IN_CASE(reason), OPTIONAL},
        {"family", tr_field_text, IN_CASE(family), OPTIONAL},
        {"args", read_arguments, 0, OPTIONAL},
        {"tags", tr_field_strings, IN_CASE(tags), OPTIONAL},
        {"file", tr_field_text, IN_CASE(file), OPTIONAL},
        {"line", tr_field_size, IN_CASE(line), OPTIONAL},
        {"shard", tr_field_size, IN_CASE(shard), OPTIONAL},
        {"iterations", tr_field_count, IN_CASE(iterations), OPTIONAL},
        {"threads", tr_field_size, IN_CASE(threads), OPTIONAL},
        {"scaling", tr_field_number, IN_CASE(scaling), OPTIONAL},
        {"baseline", tr_field_text, IN_CASE(baseline), OPTIONAL},
        {"speedup", read_speedup, IN_CASE(speedup), OPTIONAL},
        {"output", tr_field_text, IN_CASE(output), OPTIONAL},
        {"probe", tr_field_series, IN_CASE(probe), OPTIONAL},
        {0}};

    tr_read_fields(in, fields, result);
    if (result->status == STATUS_OK)
        return;
    /* Other writers store such a case with a time of 0, which must never read as a speed-up. */
    tr_result_clear_metrics(result);
    result->speedup = (struct interval){NAN, NAN, NAN};
    if (!result->reason)
        result->reason = tr_copy("the file gives no reason");
}

static void read_cases(struct scanner *in, void *target)
{
    struct results *results = target;
    struct index names = {0};

    for (tr_scan_open(in, '['); tr_scan_element(in);) {
        const char *place = tr_scan_next(in);

        if (!tr_scan_has_room(in, results->case_count, TR_MAX_FILE_CASES, "cases"))
            break;

        struct result *result = tr_results_add(results, NULL);

        read_case(in, result);

        size_t first = in->failed ? TR_ABSENT : tr_index_add(&names, result->name, names.count);

        if (first != TR_ABSENT)
            tr_scan_fail(in, place, "cases %zu and %zu are both named %s", first + 1,
                         results->case_count, result->name);
    }
    tr_index_free(&names);
}

static void add_instrument(struct scanner *in, void *target)
{
    struct entry {
        char *id, *status, *reason;
    } entry = {0};
    static const struct field fields[] = {
        {"id", tr_field_text, offsetof(struct entry, id), REQUIRED},
        {"status", tr_field_text, offsetof(struct entry, status), OPTIONAL},
        {"reason", tr_field_text, offsetof(struct entry, reason), OPTIONAL},
        {0}};
    struct results *results = target;

    tr_read_fields(in, fields, &entry);
    if (tr_same(entry.status, "ok"))
        tr_replace(&entry.reason, NULL);
    else if (entry.status && !entry.reason)
        entry.reason = tr_copy("the file gives no reason");
    *TR_PUSH(results->instruments, results->instrument_count) =
        (struct instrument_status){entry.id, entry.reason};
    free(entry.status);
}

static void read_instruments(struct scanner *in, void *results)
{
    tr_read_each(in, add_instrument, results, TR_MAX_LIST_ITEMS, "instruments");
}

static void add_fit(struct scanner *in, void *target)
{
    static const struct field fields[] = {
        {"name", tr_field_text, offsetof(struct fit, name), REQUIRED},
        {"complexity", tr_field_text, offsetof(struct fit, complexity), REQUIRED},
        {"coefficient", tr_field_number, offsetof(struct fit, coefficient), OPTIONAL},
        {"error", tr_field_number, offsetof(struct fit, error), OPTIONAL},
        {0}};
    struct results *results = target;
    struct fit *fit = TR_PUSH(results->fits, results->fit_count);

    fit->coefficient = fit->error = NAN;
    tr_read_fields(in, fields, fit);
}

static void read_fits(struct scanner *in, void *results)
{
    tr_read_each(in, add_fit, results, TR_MAX_FILE_CASES, "fits");
}

static void read_shard_contexts(struct scanner *in, void *target)
{
    struct results *results = target;

    tr_read_contexts(in, &results->shard_contexts, &results->shard_count);
}

void tr_scan_results(struct scanner *in, struct results *results)
{
    static const struct field fields[] = {{"complete", tr_field_flag, IN_FILE(complete), OPTIONAL},
                                          {"dry_run", tr_field_flag, IN_FILE(dry_run), OPTIONAL},
                                          {"source", tr_field_text, IN_FILE(source), OPTIONAL},
                                          {"context", tr_field_context, IN_FILE(context), OPTIONAL},
                                          {"shard", tr_field_shard, IN_FILE(shard), OPTIONAL},
                                          {"shard_contexts", read_shard_contexts, 0, OPTIONAL},
                                          {"instruments", read_instruments, 0, OPTIONAL},
                                          {"cases", read_cases, 0, REQUIRED},
                                          {"fits", read_fits, 0, OPTIONAL},
                                          {0}};

    results->complete = true;
    tr_read_fields(in, fields, results);
}
