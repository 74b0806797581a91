/* Moves samples from a worker to a result, and turns amounts of work into rates. */
#include "runner/record.h"

#include "base/memory.h"

#include <math.h>

void tr_drop_derived(struct case_state *the_case)
{
    struct result *result = the_case->result;

    while (result->metric_count > the_case->measured)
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

static void add_rate(struct metric *metric, double amount, const struct worker_metric *time,
                     const char *reason)
{
    double *rates = tr_alloc(time->count, sizeof *rates);

    for (size_t i = 0; i < time->count; i++)
        rates[i] = shorten(1e9 * amount / time->values[i]);
    add_samples(metric, rates, time->count, reason);
    free(rates);
}

static void explain(struct case_state *the_case, const char *id, const char *reason)
{
    const struct program *program = the_case->program;

    for (size_t i = 0; i < program->instrument_count; i++) {
        const struct result *known = &program->instruments[i].metrics;

        for (size_t j = 0; tr_same(program->instruments[i].id, id) && j < known->metric_count; j++)
            add_samples(
                metric_for(the_case->result, id, known->metrics[j].name, NULL, TARE_NEITHER), NULL,
                0, reason);
    }
}

static void add_metrics(const struct worker *worker, const struct worker_metric *time)
{
    struct result *result = worker->the_case->result;

    for (size_t i = 0; i < worker->metric_count; i++) {
        const struct worker_metric *reported = &worker->metrics[i];

        if (worker->alone && !tr_same(reported->instrument, worker->alone->id))
            continue;

        char *unit =
            tr_format("%s%s", reported->is_rate && !*reported->unit ? "items" : reported->unit,
                      reported->is_rate ? "/s" : "");
        struct metric *metric =
            metric_for(result, reported->instrument, reported->name, unit, reported->better);

        if (reported->is_rate)
            add_rate(metric, reported->values[0], time, reported->reason);
        else
            add_samples(metric, reported->values, reported->count, reported->reason);
        metric->time_enabled += reported->time_enabled;
        metric->time_running += reported->time_running;
        free(unit);
    }
    for (size_t i = 0; i + 1 < worker->unavailable.count; i += 2)
        explain(worker->the_case, worker->unavailable.items[i], worker->unavailable.items[i + 1]);
}

static void add_timing(const struct worker *worker)
{
    struct case_state *the_case = worker->the_case;
    struct result *result = the_case->result;
    const struct worker_metric *time = worker->manual.count ? &worker->manual : &worker->metrics[0];
    const char *clock = worker->manual.count ? "manual" : "wall";

    for (size_t i = 0; i < worker->metrics[0].count; i++)
        worker->metrics[0].values[i] = shorten(worker->metrics[0].values[i]);
    add_metrics(worker, time);
    if (worker->manual.count)
        add_samples(metric_for(result, clock, "time", "ns", TARE_LOWER), time->values, time->count,
                    NULL);
    if (worker->bytes > 0)
        add_rate(metric_for(result, clock, "bytes-per-second", "bytes/s", TARE_HIGHER),
                 worker->bytes, time, NULL);
    if (worker->items > 0)
        add_rate(metric_for(result, clock, "items-per-second", "items/s", TARE_HIGHER),
                 worker->items, time, NULL);
    the_case->bytes = worker->bytes;
    the_case->items = worker->items;
    the_case->checkable |= worker->checkable;
    the_case->processes++;
    result->iterations = the_case->iterations;
    result->status = STATUS_OK;
    tr_replace(&result->reason, NULL);
}

void tr_record(const struct worker *worker)
{
    struct case_state *the_case = worker->the_case;

    if (!worker->finished && worker->status == STATUS_OK)
        return;
    tr_drop_derived(the_case);
    if (worker->finished && worker->alone) {
        add_metrics(worker, &worker->metrics[0]);
    } else if (worker->finished) {
        add_timing(worker);
    } else if (worker->alone) {
        char *reason = tr_format("under %s the case %s: %s", worker->alone->id,
                                 worker->status == STATUS_SKIPPED ? "was skipped" : "didn't finish",
                                 worker->reason ? worker->reason : "no reason was given");

        explain(the_case, worker->alone->id, reason);
        free(reason);
    } else {
        tr_case_end(the_case, worker->status, worker->reason);
    }
    the_case->measured = the_case->result->metric_count;
    the_case->changed = true;
}
