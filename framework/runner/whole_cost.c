/* Sets a long run against the short processes.
 *
 * The run met other states of the core than the least disturbed processes did. So each segment is
 * set against the bursts that met its state, and what the run took beyond that is the case's own.
 */
#include "runner/gather.h"

#include "base/memory.h"
#include "base/number.h"
#include "results/amortise.h"
#include "stats/order.h"

#include <math.h>

/* The least and the most that a long run should have cost, if nothing in it was new. */
struct expectation {
    double least, most;
};

/* How disturbed the calmest bursts were that a segment can be set against. */
static double calmest_of(const struct series *states)
{
    size_t count = states->count / TR_STATE_SIZE;
    TR_AUTOFREE double *all = tr_alloc(count, sizeof *all);

    for (size_t i = 0; i < count; i++)
        all[i] = tr_disturbance(states->values + TR_STATE_SIZE * i);

    TR_AUTOFREE double *sorted = tr_sorted(all, count);

    return tr_median(sorted, count < TR_NEIGHBOURS ? count : TR_NEIGHBOURS);
}

/* A segment that was calmer than the bursts may cost less, by as much as its probes do. */
static struct expectation expect(const struct result *result, const struct metric *metric,
                                 const double *costs, const struct long_run *run)
{
    size_t count = metric->bursts.count;
    double median = tr_median(costs, count), mean = tr_mean(costs, count), iterations = 0;
    double calmest = calmest_of(&result->states);
    struct expectation sum = {0};

    for (size_t i = 0; tr_has_states(result, metric) && i < run->count; i++) {
        const struct segment *segment = &run->segments[i];

        if (tr_disturbance(segment->state) > 0) {
            double cost =
                segment->iterations * tr_expected_in(segment->state, costs, result->states.values,
                                                     count, tr_clock_power(metric->kind) != 0);

            sum.least += cost * fmin(tr_disturbance(segment->state) / calmest, 1);
            sum.most += cost;
            iterations += segment->iterations;
        }
    }
    if (iterations > 0)
        return (struct expectation){sum.least / iterations, sum.most / iterations};
    return (struct expectation){fmin(median, mean), fmax(median, mean)};
}

struct series *tr_totals_of(const struct case_state *the_case, const struct metric *metric)
{
    struct metric *all =
        tr_result_metric(&the_case->measured.all, metric->instrument, metric->name);

    return all ? &all->wholes : NULL;
}

/* Where either cost is uncertain, this is the possible factor nearest to 1. */
double tr_excess_of(const struct case_state *the_case, const struct metric *metric, size_t run)
{
    const struct series *totals = tr_totals_of(the_case, metric);

    if (!tr_is_noisy(metric->kind) || !(metric->summary.median > 0) ||
        totals->count != the_case->measured.long_run_count)
        return NAN;

    const struct long_run *own = &the_case->measured.long_runs[run];
    TR_AUTOFREE double *costs = tr_alloc(metric->bursts.count, sizeof *costs);

    for (size_t i = 0; i < metric->bursts.count; i++)
        costs[i] = tr_as_cost(metric, metric->bursts.values[i]);

    struct expectation expected = expect(the_case->result, metric, costs, own);
    double cost = tr_as_cost(metric, totals->values[run]);
    double sure = tr_clock_power(metric->kind) ? 1 - own->doubt : 1;

    return fmin(fmax(1, sure * cost / expected.most), cost / expected.least);
}

/* The sides of a pair shared each moment, so their long runs are compared as they were measured. */
void tr_find_whole_cost(const struct case_state *the_case, struct metric *metric)
{
    const struct series *totals = tr_totals_of(the_case, metric);

    for (size_t i = 0; i < totals->count; i++) {
        double excess = tr_excess_of(the_case, metric, i);
        double whole = isnan(excess)
                           ? totals->values[i]
                           : tr_shorten(metric->summary.median * tr_as_cost(metric, excess));

        tr_series_add(&metric->wholes, &whole, 1);
    }
    tr_metric_amortise(metric);

    /* A disturbance only adds time. So a whole cost below the median is believed only if the
     * uncorrected totals show it too. */
    struct metric as_measured = *metric;

    as_measured.wholes = *totals;
    tr_metric_amortise(&as_measured);
    if (!tr_has_rare_cost(metric) &&
        (isnan(as_measured.amortised) || tr_has_rare_cost(&as_measured)))
        metric->amortised = NAN;
    if (the_case->paired) {
        tr_series_free(&metric->wholes);
        tr_series_copy(totals, &metric->wholes);
    }
}
