/* Moves samples from a sitting to a result, and turns amounts of work into rates. */
#include "runner/record.h"

#include "support/memory.h"

#include <math.h>

void tr_drop_derived(struct subject *subject)
{
    struct result *result = subject->result;

    while (result->metric_count > subject->measured)
        tr_metric_free(&result->metrics[--result->metric_count]);
}

static struct metric *metric_for(struct result *result, const char *instrument, const char *name,
                                 const char *unit, enum tare_better better)
{
    struct metric *metric = tr_result_metric(result, instrument, name);

    return metric ? metric : tr_result_add_metric(result, instrument, name, unit, better);
}

static void add_samples(struct metric *metric, const double *values, size_t count,
                        const char *reason)
{
    tr_series_add(&metric->samples, values, count);
    tr_replace(&metric->reason, metric->samples.count ? NULL
                                : reason              ? reason
                                                      : "no sample had a value");
}

/* No clock is good for more than seven digits, and the rest would double the file. */
static double shorten(double value)
{
    double scale = value > 0 ? pow(10, fabs(6 - floor(log10(value)))) : 1;

    return value < 1e7 ? round(value * scale) / scale : round(value / scale) * scale;
}

static void add_rate(struct metric *metric, double amount, const struct column *time,
                     const char *reason)
{
    double *rates = tr_alloc(time->count, sizeof *rates);

    for (size_t i = 0; i < time->count; i++)
        rates[i] = shorten(1e9 * amount / time->values[i]);
    add_samples(metric, rates, time->count, reason);
    free(rates);
}

static void explain(struct subject *subject, const char *id, const char *reason)
{
    const struct program *program = subject->program;

    for (size_t i = 0; i < program->offer_count; i++) {
        const struct result *offered = &program->offers[i].metrics;

        for (size_t j = 0; tr_same(program->offers[i].id, id) && j < offered->metric_count; j++)
            add_samples(
                metric_for(subject->result, id, offered->metrics[j].name, NULL, TARE_NEITHER), NULL,
                0, reason);
    }
}

static void add_columns(const struct sitting *sitting, const struct column *time)
{
    struct result *result = sitting->subject->result;

    for (size_t i = 0; i < sitting->column_count; i++) {
        const struct column *column = &sitting->columns[i];

        if (sitting->alone && !tr_same(column->instrument, sitting->alone->id))
            continue;

        char *unit = tr_format("%s%s", column->is_rate && !*column->unit ? "items" : column->unit,
                               column->is_rate ? "/s" : "");
        struct metric *metric =
            metric_for(result, column->instrument, column->name, unit, column->better);

        if (column->is_rate)
            add_rate(metric, column->values[0], time, column->reason);
        else
            add_samples(metric, column->values, column->count, column->reason);
        metric->time_enabled += column->time_enabled;
        metric->time_running += column->time_running;
        free(unit);
    }
    for (size_t i = 0; i + 1 < sitting->unavailable.count; i += 2)
        explain(sitting->subject, sitting->unavailable.items[i], sitting->unavailable.items[i + 1]);
}

static void add_timing(const struct sitting *sitting)
{
    struct subject *subject = sitting->subject;
    struct result *result = subject->result;
    const struct column *time = sitting->manual.count ? &sitting->manual : &sitting->columns[0];
    const char *clock = sitting->manual.count ? "manual" : "wall";

    for (size_t i = 0; i < sitting->columns[0].count; i++)
        sitting->columns[0].values[i] = shorten(sitting->columns[0].values[i]);
    add_columns(sitting, time);
    if (sitting->manual.count)
        add_samples(metric_for(result, clock, "time", "ns", TARE_LOWER), time->values, time->count,
                    NULL);
    if (sitting->bytes > 0)
        add_rate(metric_for(result, clock, "bytes-per-second", "bytes/s", TARE_HIGHER),
                 sitting->bytes, time, NULL);
    if (sitting->items > 0)
        add_rate(metric_for(result, clock, "items-per-second", "items/s", TARE_HIGHER),
                 sitting->items, time, NULL);
    subject->bytes = sitting->bytes;
    subject->items = sitting->items;
    subject->checkable |= sitting->checkable;
    subject->processes++;
    result->iterations = subject->iterations;
    result->status = STATUS_OK;
    tr_replace(&result->reason, NULL);
}

void tr_record(const struct sitting *sitting)
{
    struct subject *subject = sitting->subject;

    if (!sitting->finished && sitting->status == STATUS_OK)
        return;
    tr_drop_derived(subject);
    if (sitting->finished && sitting->alone) {
        add_columns(sitting, &sitting->columns[0]);
    } else if (sitting->finished) {
        add_timing(sitting);
    } else if (sitting->alone) {
        char *reason =
            tr_format("under %s the case %s: %s", sitting->alone->id,
                      sitting->status == STATUS_SKIPPED ? "was skipped" : "didn't finish",
                      sitting->reason ? sitting->reason : "no reason was given");

        explain(subject, sitting->alone->id, reason);
        free(reason);
    } else {
        tr_subject_end(subject, sitting->status, sitting->reason);
    }
    subject->measured = subject->result->metric_count;
    subject->changed = true;
}
