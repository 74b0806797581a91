/* Picks the values to compare, and the estimate that suits how they were taken. */
#include "tool/compare/costs.h"

#include "results/amortise.h"
#include "stats/order.h"
#include "stats/pairs.h"
#include "tool/compare/allowance.h"

#include <math.h>

/* The ratios of means and of medians must differ by this much before the means are preferred. */
static const double material_gap = 0.02;

/* A view that borrows from `metric`, with each process's whole cost as its one sample. */
static struct metric wholes_of(const struct metric *metric)
{
    struct metric view = *metric;

    view.samples = metric->wholes;
    view.summary = tr_summarise(&view.samples);
    if (isfinite(metric->amortised))
        view.summary.median = metric->amortised;
    return view;
}

/* The same with each process's mean. The caller frees its samples. */
static struct metric means_of(const struct metric *metric)
{
    struct metric view = *metric;

    view.samples = (struct series){0};
    for (size_t i = 0, count; i < metric->samples.processes; i++) {
        const double *values = tr_series_process(&metric->samples, i, &count);
        double mean = tr_mean(values, count);

        tr_series_add(&view.samples, &mean, 1);
    }
    view.summary = tr_summarise(&view.samples);
    return view;
}

static struct costs compare_pairs(const struct case_sides *sides, struct metric a, struct metric b,
                                  bool amortised)
{
    return (struct costs){a.summary.median, b.summary.median, amortised,
                          tr_estimate_paired(&a, &b, sides->layouts, sides->alpha)};
}

/* A cost that is too small for a spike can't be told from a neighbour within one side. But the
 * neighbour falls on both sides alike, so such a cost shows as a gap between the two ratios. */
static struct costs compare_paired(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after)
{
    if ((isfinite(before->amortised) || isfinite(after->amortised)) &&
        tr_are_paired(&before->wholes, &after->wholes))
        return compare_pairs(sides, wholes_of(before), wholes_of(after), true);

    struct metric a = means_of(before), b = means_of(after);
    struct costs usual = compare_pairs(sides, *before, *after, false);
    struct costs mean = compare_pairs(sides, a, b, true);
    struct interval by_mean = mean.estimate.ratio, by_median = usual.estimate.ratio;

    tr_series_free(&a.samples);
    tr_series_free(&b.samples);
    if (!(fabs(by_mean.estimate / by_median.estimate - 1) > material_gap))
        return usual;
    if (by_mean.low > by_median.high || by_mean.high < by_median.low)
        return mean;
    usual.estimate.ratio = tr_reach_to(by_median, by_mean.estimate);
    return usual;
}

/* Whether a run with no rare cost would have seen the other run's. */
static bool looked_as_far(const struct result *result, const struct metric *own,
                          const struct metric *other)
{
    return isfinite(own->amortised) || (result->reach > 0 && result->reach >= other->period);
}

static struct costs compare_stored(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after, bool timed)
{
    bool rare = isfinite(before->amortised) || isfinite(after->amortised);
    bool amortised = rare && looked_as_far(sides->before, before, after) &&
                     looked_as_far(sides->after, after, before);
    struct metric a = amortised && isfinite(before->amortised) ? wholes_of(before) : *before;
    struct metric b = amortised && isfinite(after->amortised) ? wholes_of(after) : *after;
    struct estimate estimate =
        timed ? tr_estimate_timed(sides, &a, &b) : tr_estimate_counted(&a, &b, sides->alpha);

    if (amortised) {
        estimate.ratio =
            tr_allow_for_rare_costs(estimate.ratio, sides->before, before, sides->after, after);
    } else if (rare) {
        double old_cost = tr_metric_cost(before), new_cost = tr_metric_cost(after);

        estimate.ratio = tr_reach_to(estimate.ratio, old_cost ? new_cost / old_cost : NAN);
        estimate.difference = tr_reach_to(estimate.difference, new_cost - old_cost);
    }
    return (struct costs){a.summary.median, b.summary.median, amortised, estimate};
}

struct costs tr_compare_costs(const struct case_sides *sides, const struct metric *before,
                              const struct metric *after, bool timed)
{
    return sides->paired ? compare_paired(sides, before, after)
                         : compare_stored(sides, before, after, timed);
}
