/* Picks the costs to compare, and the estimate that suits how they were taken. */
#include "tool/compare/costs.h"

#include "results/amortise.h"
#include "stats/order.h"
#include "stats/pairs.h"

#include <math.h>

static bool either_has_rare_cost(const struct metric *before, const struct metric *after)
{
    return tr_has_rare_cost(before) || tr_has_rare_cost(after);
}

/* What disturbs one side's long run disturbs the other's too, and cancels in their ratio. So the
 * ratio gets half the margin of a single long run. */
static bool long_runs_disagree(const struct metric *before, const struct metric *after,
                               double typical)
{
    double ratio = tr_paired_ratio(&before->wholes, &after->wholes, 1, 0.05).estimate;

    return fabs(log(ratio / typical)) > tr_whole_margin(after->kind) / 2;
}

static double stretch(double ratio, double factor)
{
    return ratio > 1 ? 1 + (ratio - 1) * factor : 1 / (1 + (1 / ratio - 1) * factor);
}

/* Commands that take turns share the caches. That slows both, except for the end of the slower one,
 * which runs alone, and so it dilutes their ratio. This takes their difference over the time that
 * the faster side needs alone. That is less sure, so the interval holds both ratios. */
static struct interval undilute(struct interval ratio, const struct metric *faster)
{
    const double most = 1.5;
    double shared = tr_median(faster->turns.values, faster->turns.count);
    double factor = fmin(fmax(shared / faster->summary.median, 1), most);

    if (!(ratio.low > 0))
        return ratio;
    return (struct interval){stretch(ratio.estimate, factor),
                             fmin(ratio.low, stretch(ratio.low, factor)),
                             fmax(ratio.high, stretch(ratio.high, factor))};
}

static struct costs compare_paired(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after)
{
    struct costs costs = {before->summary.median, .after = after->summary.median};

    costs.estimate = tr_are_paired(&before->turns, &after->turns)
                         ? tr_estimate_paired(&before->turns, &after->turns, costs.before,
                                              sides->layouts, sides->alpha)
                         : tr_estimate_stored(sides, before, after);
    if (sides->in_turns && after == tr_result_time(sides->after))
        costs.estimate.ratio =
            undilute(costs.estimate.ratio, costs.estimate.ratio.estimate > 1 ? before : after);
    if (!tr_are_paired(&before->wholes, &after->wholes) ||
        !(either_has_rare_cost(before, after) ||
          long_runs_disagree(before, after, costs.estimate.ratio.estimate)))
        return costs;
    return (struct costs){tr_metric_cost(before), tr_metric_cost(after), true,
                          tr_estimate_paired(&before->wholes, &after->wholes,
                                             tr_metric_cost(before), 1, sides->long_run_alpha)};
}

static double whole_of(const struct metric *metric)
{
    return metric->wholes.count ? tr_median(metric->wholes.values, metric->wholes.count)
                                : tr_metric_cost(metric);
}

/* The fraction by which a metric's whole cost may be off. */
static double error_of(const struct metric *metric, double alpha)
{
    struct interval mean = tr_mean_interval(metric->wholes.values, metric->wholes.count, alpha);

    return mean.high > 0 ? mean.high / mean.estimate - 1 : tr_whole_margin(metric->kind);
}

/* Each side's whole cost is its typical cost times a factor. The estimated change in the typical
 * cost is already free of the machine's state, so it is multiplied by the change in that factor. */
static struct costs compare_wholes(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after, struct estimate estimate)
{
    double a = whole_of(before), b = whole_of(after);
    bool scaled =
        before->summary.median > 0 && after->summary.median > 0 && estimate.ratio.estimate > 0;
    struct interval typical = scaled ? estimate.ratio : (struct interval){1, 1, 1};
    double ratio =
        b / a * (scaled ? typical.estimate * before->summary.median / after->summary.median : 1);
    double error = hypot(error_of(before, sides->alpha), error_of(after, sides->alpha));

    estimate.ratio =
        (struct interval){ratio, ratio / exp(hypot(error, log(typical.estimate / typical.low))),
                          ratio * exp(hypot(error, log(typical.high / typical.estimate)))};
    estimate.difference = (struct interval){b - a, NAN, NAN};
    if (!(a > 0 && b >= 0))
        estimate.ratio = (struct interval){NAN, NAN, NAN};
    return (struct costs){a, b, true, estimate};
}

/* Without a rare cost, short processes are the surer guide, unless the long runs differ from them
 * by more than each may be off. */
static bool wholes_matter(const struct metric *before, const struct metric *after)
{
    double gap =
        whole_of(after) / after->summary.median / (whole_of(before) / before->summary.median);

    return either_has_rare_cost(before, after) ||
           ((isfinite(before->amortised) || isfinite(after->amortised)) &&
            fabs(log(gap)) > 2 * tr_whole_margin(after->kind));
}

/* A side that had no long run may have the same rare cost as the other, unseen. Then the interval
 * is widened to hold the change both with and without that cost. */
static struct costs compare_stored(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after)
{
    struct estimate estimate = tr_estimate_stored(sides, before, after);
    double old_cost = tr_metric_cost(before), new_cost = tr_metric_cost(after);
    bool both = (sides->imported[0] || tr_had_long_run(before)) &&
                (sides->imported[1] || tr_had_long_run(after));

    if (both && wholes_matter(before, after))
        return compare_wholes(sides, before, after, estimate);
    if (!both && either_has_rare_cost(before, after)) {
        estimate.ratio = tr_widen_to(estimate.ratio, old_cost ? new_cost / old_cost : NAN);
        estimate.difference = tr_widen_to(estimate.difference, new_cost - old_cost);
    }
    return (struct costs){before->summary.median, after->summary.median, false, estimate};
}

struct costs tr_compare_costs(const struct case_sides *sides, const struct metric *before,
                              const struct metric *after)
{
    return (sides->paired ? compare_paired : compare_stored)(sides, before, after);
}
