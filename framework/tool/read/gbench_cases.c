/* Turns Google Benchmark's rows into cases. Each repetition stands where a process would. */
#include "tool/read/gbench.h"

#include "base/index.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct translation {
    const char *key, *instrument, *name, *unit;
    enum tare_better better;
} translations[] = {
    {"real_time", "wall", "time", "ns", TARE_LOWER},
    {"cpu_time", "rusage", "cpu-time", "ns", TARE_LOWER},
    {"bytes_per_second", "wall", "bytes-per-second", "bytes/s", TARE_HIGHER},
    {"items_per_second", "wall", "items-per-second", "items/s", TARE_HIGHER},
};

static const char counter_instrument[] = "user";

/* Whether a counter of this name could be taken for something else in a row. */
static bool is_reserved(const char *name)
{
    for (size_t i = 0; i < TR_COUNT(translations); i++)
        if (tr_same(name, translations[i].key))
            return true;
    return strchr(name, '.') || tr_gbench_is_row_key(name);
}

char *tr_gbench_key(const struct metric *metric)
{
    for (size_t i = 0; i < TR_COUNT(translations); i++)
        if (tr_same(metric->instrument, translations[i].instrument) &&
            tr_same(metric->name, translations[i].name))
            return tr_copy(translations[i].key);
    if (tr_same(metric->instrument, counter_instrument) && !is_reserved(metric->name))
        return tr_copy(metric->name);
    return tr_format("%s.%s", metric->instrument, metric->name);
}

static struct metric *metric_for(struct result *result, const char *key)
{
    struct translation to = {key, counter_instrument, key, "", TARE_NEITHER};

    for (size_t i = 0; i < TR_COUNT(translations); i++)
        if (tr_same(key, translations[i].key))
            to = translations[i];
    if (tr_same(to.instrument, "wall") && strstr(result->name, "/manual_time"))
        to.instrument = "manual";

    struct metric *metric = tr_result_metric(result, to.instrument, to.name);

    if (!metric) {
        metric = tr_result_add_metric(result, to.instrument, to.name, to.unit, to.better,
                                      tr_kind_of(TARE_TOTAL, to.name, to.unit));
        metric->clock = tr_same(key, "real_time");
    }
    return metric;
}

static bool is_setting(const char *part)
{
    return tr_same(part, "real_time") || tr_same(part, "manual_time") ||
           tr_same(part, "process_time") || tr_starts_with(part, "min_time:") ||
           tr_starts_with(part, "min_warmup_time:") || tr_starts_with(part, "iterations:") ||
           tr_starts_with(part, "repeats:");
}

static void add_argument(struct result *result, const char *part)
{
    struct argument *argument = TR_PUSH(result->args, result->arg_count);
    const char *colon = strrchr(part, ':'), *digits = colon ? colon + 1 : part;
    char *end;

    errno = 0;
    argument->number = strtoll(digits, &end, 10);
    if (*end || end == digits || errno)
        *argument = (struct argument){.text = tr_copy(part)};
    else if (colon)
        argument->name = tr_copy_bytes(part, (size_t)(colon - part));
    if (tr_same(argument->name, "threads") && argument->number > 0)
        result->threads = (size_t)argument->number;
}

/* "BM_copy/size:1024/2/real_time" is of the family BM_copy, with two arguments. */
static void split_name(struct result *result, const char *name)
{
    TR_AUTO(strings) parts = {0};

    tr_strings_split(&parts, name, "/");
    for (size_t i = 0; i < parts.count; i++) {
        if (i == 0)
            result->family = tr_copy(parts.items[0]);
        else if (!is_setting(parts.items[i]))
            add_argument(result, parts.items[i]);
    }
}

struct gathering {
    struct results *results;
    struct index by_key, by_name, fits; /* a key is a name with its place in the registry */
    struct gathered_case {
        size_t namesakes;
        uint64_t repetitions;
    } * cases; /* by case */
    size_t case_count;
};

/* Google Benchmark lets two benchmarks share a name. They are not each other's repetitions. */
static char *unique_name(struct gathering *gathering, const char *wanted)
{
    size_t first = tr_index_find(&gathering->by_name, wanted);
    char *name = tr_copy(wanted);

    while (tr_index_find(&gathering->by_name, name) != TR_ABSENT) {
        free(name);
        name = tr_format("%s#%zu", wanted, ++gathering->cases[first].namesakes + 1);
    }
    return name;
}

static size_t case_for(struct gathering *gathering, const struct gbench_row *row)
{
    TR_AUTOFREE char *key =
        tr_format("%" PRIu64 " %" PRIu64 " %s", row->family, row->instance, row->name);
    size_t position = tr_index_find(&gathering->by_key, key);

    if (position >= gathering->case_count) {
        struct result *result = tr_results_add(gathering->results, NULL);

        position = gathering->case_count;
        (void)TR_PUSH(gathering->cases, gathering->case_count);
        result->name = unique_name(gathering, row->name);
        split_name(result, row->name);
        tr_index_add(&gathering->by_key, key, position);
        tr_index_add(&gathering->by_name, result->name, position);
    }
    return position;
}

/* Other aggregates are left out: cv holds fractions, and users' own could hold anything. */
static double *statistic_for(struct summary *summary, const char *aggregate)
{
    return tr_same(aggregate, "median")   ? &summary->median
           : tr_same(aggregate, "mean")   ? &summary->mean
           : tr_same(aggregate, "stddev") ? &summary->stddev
                                          : NULL;
}

/* Old releases give the count only in the name, and only if the code set it. */
static uint64_t repetitions_of(const struct gbench_row *row)
{
    const char *setting = strstr(row->name, "/repeats:");

    if (row->repetitions)
        return row->repetitions;
    return setting ? strtoull(setting + strlen("/repeats:"), NULL, 10) : 0;
}

static struct result *add_row(struct gathering *gathering, const struct gbench_row *row)
{
    size_t position = case_for(gathering, row);
    struct result *result = &gathering->results->cases[position];

    if (row->status > result->status) {
        result->status = row->status;
        tr_replace(&result->reason, row->reason ? row->reason : "the file gives no reason");
    }
    if (row->label && *row->label)
        tr_replace(&result->label, row->label);
    if (row->aggregate)
        gathering->cases[position].repetitions = repetitions_of(row);
    else
        result->iterations = row->iterations;
    for (void *at = json_object_iter(row->values);
         at && result->metric_count <= TR_MAX_CASE_METRICS;
         at = json_object_iter_next(row->values, at)) {
        const char *key = json_object_iter_key(at);
        struct metric *metric = metric_for(result, key);
        double number =
            tr_json_number(row->values, key) * (metric->kind == KIND_TIME ? row->nanoseconds : 1);
        double *statistic = statistic_for(&metric->summary, row->aggregate);

        if (!row->aggregate)
            tr_series_add(&metric->samples, &number, 1);
        else if (statistic && isfinite(number))
            *statistic = number;
    }
    return result;
}

static void add_fit(struct gathering *gathering, const struct gbench_row *row)
{
    static const char *const names[][2] = {{"(1)", "1"},        {"lgN", "log n"}, {"N", "n"},
                                           {"NlgN", "n log n"}, {"N^2", "n^2"},   {"N^3", "n^3"}};
    struct results *results = gathering->results;
    size_t position = tr_index_find(&gathering->fits, row->name);
    double rms = tr_json_number(row->values, "rms");

    if (position != TR_ABSENT && isfinite(rms))
        results->fits[position].error = rms;
    for (size_t i = 0; position == TR_ABSENT && i < TR_COUNT(names); i++) {
        if (!tr_same(row->big_o, names[i][0]))
            continue;
        tr_index_add(&gathering->fits, row->name, results->fit_count);
        *TR_PUSH(results->fits, results->fit_count) = (struct fit){
            tr_format("%s/*", row->name), tr_copy(names[i][1]), row->coefficient, NAN, 0};
    }
}

/* With only aggregates the repetitions are taken as normal, whose median has a standard error
 * sqrt(pi / 2) times that of their mean. */
static void summarise_aggregates(struct summary *summary, double count, double t)
{
    double margin = t * summary->stddev / sqrt(count);

    if (isnan(summary->median))
        summary->median = summary->mean;
    else
        margin *= sqrt(M_PI / 2);
    if (!isfinite(summary->median + margin) || margin < 0)
        return;
    summary->ci_low = summary->median - margin;
    summary->ci_high = summary->median + margin;
    if (summary->median >= 0 && summary->ci_low < 0)
        summary->ci_low =
            summary->median > 0 ? tr_positive_bound(summary->median, summary->ci_low) : 0;
}

static void finish(struct result *result, uint64_t repetitions)
{
    double t = NAN;

    if (result->status != STATUS_OK)
        tr_result_clear_metrics(result);
    for (size_t i = 0; i < result->metric_count; i++) {
        struct metric *metric = &result->metrics[i];

        if (metric->samples.count) {
            metric->summary = tr_summarise(&metric->samples);
        } else {
            if (isnan(t) && repetitions > 1)
                t = tr_student_t((double)(repetitions - 1), 0.05);
            summarise_aggregates(&metric->summary, (double)repetitions, t);
        }
        if (!isfinite(metric->summary.median))
            metric->reason = tr_copy("the file gives no finite value");
    }
}

void tr_gbench_gather(struct reader *in, const struct gbench_row *rows, size_t count,
                      struct results *results)
{
    struct gathering gathering = {.results = results};

    for (size_t i = 0; i < count && !in->failed; i++) {
        if (tr_same(rows[i].aggregate, "BigO") || tr_same(rows[i].aggregate, "RMS"))
            add_fit(&gathering, &rows[i]);
        else if (add_row(&gathering, &rows[i])->metric_count > TR_MAX_CASE_METRICS)
            tr_read_fail(in, "%s has more than the limit of %d metrics in a case", rows[i].name,
                         TR_MAX_CASE_METRICS);
    }
    for (size_t i = 0; i < gathering.case_count; i++)
        finish(&results->cases[i], gathering.cases[i].repetitions);
    tr_index_free(&gathering.by_key);
    tr_index_free(&gathering.by_name);
    tr_index_free(&gathering.fits);
    free(gathering.cases);
}
