/* The calls by which a case describes its work, or says that it can't do it. */
#include "worker/state.h"

#include "base/memory.h"

#include <stdio.h>

TARE_PRINTF_(3, 0)
static void mark(struct job *job, enum mark mark, const char *format, va_list args)
{
    pthread_mutex_lock(&job->lock);
    if (mark > job->mark) {
        vsnprintf(job->reason, sizeof job->reason, format, args);
        job->mark = mark;
    }
    pthread_mutex_unlock(&job->lock);
}

void tare_skip(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_SKIPPED, format, args);
    va_end(args);
}

void tare_fail(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_FAILED, format, args);
    va_end(args);
}

_Noreturn void tr_state_escape(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_FAILED, format, args);
    va_end(args);
    longjmp(state->escape, 1);
}

/* Rates and counters share one set of names. */
static struct case_metric *metric_of(tare_state *state, enum case_metric_kind kind,
                                     const char *name, const char *unit, enum tare_better better)
{
    for (size_t i = 0; i < state->metric_count; i++)
        if (name ? tr_same(state->metrics[i].name, name) : state->metrics[i].kind == kind)
            return &state->metrics[i];

    struct case_metric *metric = TR_PUSH(state->metrics, state->metric_count);

    *metric = (struct case_metric){
        .kind = kind, .name = tr_copy(name), .unit = tr_copy(unit), .better = better};
    return metric;
}

void tr_set_metric(tare_state *state, enum case_metric_kind kind, const char *name, double value,
                   const char *unit, enum tare_better better)
{
    if (kind >= METRIC_RATE && (!name || !*name)) {
        tare_fail(state, "a rate or a counter needs a name");
        return;
    }

    struct case_metric *metric = metric_of(state, kind, name, unit, better);

    if (metric->kind != kind || state->metric_count > TR_MOST_METRICS)
        tare_fail(state, "'%s' is both a rate and a counter, or past the limit of %d of them",
                  name ? name : "", TR_MOST_METRICS);
    metric->value = value;
    metric->threads = 1;
}

void tare_set_bytes(tare_state *state, uint64_t bytes)
{
    tr_set_metric(state, METRIC_BYTES, NULL, (double)bytes, NULL, TARE_HIGHER);
}

void tare_set_items(tare_state *state, uint64_t items)
{
    tr_set_metric(state, METRIC_ITEMS, NULL, (double)items, NULL, TARE_HIGHER);
}

static void check_amount(tare_state *state, const char *name, double amount)
{
    if (amount < 0)
        tare_fail(state, "the amount for the rate '%s' is negative", name);
}

void tare_set_rate(tare_state *state, const char *name, double amount, const char *unit)
{
    enum case_metric_kind kind = !name && tr_same(unit, "bytes")   ? METRIC_BYTES
                                 : !name && tr_same(unit, "items") ? METRIC_ITEMS
                                                                   : METRIC_RATE;

    check_amount(state, name ? name : unit, amount);
    tr_set_metric(state, kind, name, amount, unit, TARE_HIGHER);
}

void tare_set_time_per(tare_state *state, const char *name, double amount)
{
    check_amount(state, name ? name : "", amount);
    tr_set_metric(state, METRIC_TIME_PER, name, amount, "ns", TARE_LOWER);
}

void tare_set_counter(tare_state *state, const char *name, double value, const char *unit,
                      enum tare_better better)
{
    tr_set_metric(state, METRIC_COUNTER, name, value, unit, better);
}

static void free_metrics(tare_state *state)
{
    for (size_t i = 0; i < state->metric_count; i++) {
        free(state->metrics[i].name);
        free(state->metrics[i].unit);
    }
    free(state->metrics);
}

void tr_case_metrics_put(struct job *job)
{
    static const char *const verbs[] = {"bytes", "items", "rate", "per", "counter"};
    tare_state *leader = &job->states[0];

    for (size_t thread = 1; thread < job->team.size; thread++) {
        for (size_t i = 0; i < job->states[thread].metric_count; i++) {
            const struct case_metric *own = &job->states[thread].metrics[i];
            struct case_metric *sum =
                metric_of(leader, own->kind, own->name, own->unit, own->better);

            sum->value += own->value;
            sum->threads++;
        }
        free_metrics(&job->states[thread]);
    }
    for (size_t i = 0; i < leader->metric_count && !job->mark; i++) {
        const struct case_metric *metric = &leader->metrics[i];

        tr_put(job->channel, verbs[metric->kind]);
        tr_put_text(job->channel, "name", metric->name);
        tr_put_text(job->channel, "unit", metric->unit);
        tr_put_count(job->channel, "better", metric->better);
        tr_put_number(job->channel, "value",
                      metric->value /
                          (metric->kind == METRIC_COUNTER ? (double)metric->threads : 1));
    }
    free_metrics(leader);
}
