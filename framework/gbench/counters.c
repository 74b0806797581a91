/* Turns Google Benchmark's counters, which are totals, into tare's, which are for an iteration. */
#include "gbench/counters.h"

#include "base/memory.h"
#include "base/text.h"
#include "worker/state.h"

void tr_gb_add_total(struct totals *totals, const char *name, double value, int flags)
{
    for (size_t i = 0; i < totals->count; i++) {
        if (tr_same(totals->items[i].name, name)) {
            totals->items[i].value += value;
            return;
        }
    }
    *TR_PUSH(totals->items, totals->count) = (struct total){tr_copy(name), value, flags};
}

void tr_gb_clear_totals(struct totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        free(totals->items[i].name);
    free(totals->items);
    *totals = (struct totals){0};
}

/* `amount` is what all threads do in the time of one iteration. */
static void report_rate(const struct total *total, tare_state *state, double amount)
{
    const char *unit = tr_same(total->name, "bytes_per_second")   ? "bytes"
                       : tr_same(total->name, "items_per_second") ? "items"
                                                                  : NULL;

    if (total->flags & TARE_GBENCH_INVERT)
        tr_set_metric(state, METRIC_TIME_PER, total->name, amount, "ns",
                      amount > 0 ? TARE_LOWER : TARE_NEITHER);
    else if (unit && amount > 0)
        tare_set_rate(state, NULL, amount, unit);
    else
        tr_set_metric(state, METRIC_RATE, total->name, amount, unit ? unit : total->name,
                      amount > 0 ? TARE_HIGHER : TARE_NEITHER);
}

bool tr_gb_report_totals(const struct totals *totals, tare_state *state, double iterations)
{
    double threads = (double)tare_thread_count(state);
    bool has_total = false;

    for (size_t i = 0; i < totals->count; i++) {
        const struct total *total = &totals->items[i];
        double value = total->value;

        if (total->flags & TARE_GBENCH_BY_THREADS)
            value /= threads;
        if (total->flags & TARE_GBENCH_EACH_ITERATION)
            value *= iterations;
        if (total->flags & TARE_GBENCH_BY_ITERATIONS)
            value /= iterations;
        if (total->flags & TARE_GBENCH_RATE)
            report_rate(total, state, value * threads / iterations);
        else
            tare_set_counter(state, total->name,
                             total->flags & TARE_GBENCH_INVERT ? 1 / value : value, "",
                             TARE_NEITHER);
        has_total |= !(total->flags & (TARE_GBENCH_RATE | TARE_GBENCH_BY_ITERATIONS));
    }
    return has_total;
}
