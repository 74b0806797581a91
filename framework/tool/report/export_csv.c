/* CSV, with a row for each metric of each case. What was not measured is an empty field. */
#include "base/memory.h"
#include "base/number.h"
#include "tool/report/escape.h"
#include "tool/report/formats.h"
#include "tool/report/headline.h"

#include <math.h>

static void text_field(FILE *stream, const char *text)
{
    fputc(',', stream);
    tr_put_csv(stream, text);
}

static void number_fields(FILE *stream, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(stream, ",%s", isfinite(numbers[i]) ? tr_shortest(numbers[i]).text : "");
}

const char *tr_interval_basis(const struct results *results, const struct metric *metric)
{
    if (!isfinite(metric->summary.ci_low) || !isfinite(metric->summary.ci_high))
        return NULL;
    if (!results->source)
        return "processes";
    return metric->samples.count ? "repetitions" : "aggregates";
}

static char *notes_of(const struct result *result, const struct metric *metric)
{
    const char *reason = metric->reason ? metric->reason : result->reason;
    TR_AUTOFREE char *marks = tr_describe_marks(metric);
    struct text text = {0};

    if (reason)
        tr_text_add(&text, reason);
    if (*marks)
        tr_text_add_item(&text, "; ", "%s", marks);
    for (size_t i = 0; i < result->warning_count; i++)
        tr_text_add_item(&text, "; ", "%s", result->warnings[i].id);
    return tr_text_take(&text);
}

static void write_metric(FILE *stream, const struct results *results, const struct result *result,
                         const struct metric *metric)
{
    const struct series *samples = &metric->samples;
    const double counts[] = {samples->count ? (double)samples->processes : NAN,
                             samples->count ? (double)samples->count : NAN};
    TR_AUTOFREE char *name =
        metric->name ? tr_format("%s.%s", metric->instrument, metric->name) : NULL;
    TR_AUTOFREE char *notes = notes_of(result, metric);

    tr_put_csv(stream, result->name);
    text_field(stream, tr_status_names[result->status]);
    text_field(stream, name);
    text_field(stream, metric->unit);
    number_fields(stream, metric->summary.statistics, TR_STATISTICS);
    text_field(stream, tr_interval_basis(results, metric));
    number_fields(stream, counts, TR_COUNT(counts));
    text_field(stream, notes);
    text_field(stream, result->label);
    fputc('\n', stream);
}

void tr_write_results_csv(FILE *stream, const void *data)
{
    const struct results *results = data;
    const struct metric none = {.summary = tr_summarise(&(struct series){0}), .amortised = NAN};

    fputs("name,status,metric,unit,median,ci_low,ci_high,mean,stddev,mad,min,max,p05,p95,"
          "basis,groups,samples,notes,label\n",
          stream);
    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];

        if (!result->metric_count)
            write_metric(stream, results, result, &none);
        for (size_t j = 0; j < result->metric_count; j++)
            write_metric(stream, results, result, &result->metrics[j]);
    }
}

void tr_write_comparison_csv(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;

    fputs("name,metric,verdict,fails,unit,old,new,ratio,ci_low,ci_high,threshold,notes,label\n",
          stream);
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        const double numbers[] = {change->old_value, change->new_value,  change->ratio.estimate,
                                  change->ratio.low, change->ratio.high, change->threshold};
        TR_AUTOFREE char *remarks = tr_describe_remarks(change);

        tr_put_csv(stream, change->name);
        text_field(stream, change->metric);
        text_field(stream, tr_verdict_names[change->verdict]);
        text_field(stream, change->fails ? "true" : "false");
        text_field(stream, change->unit);
        number_fields(stream, numbers, TR_COUNT(numbers));
        text_field(stream, remarks);
        text_field(stream, change->label);
        fputc('\n', stream);
    }
}
