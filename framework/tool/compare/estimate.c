/* Intervals for a change. Ratios are worked in logarithms, so that swapping sides inverts them. */
#include "tool/compare/estimate.h"

#include "base/memory.h"
#include "stats/order.h"
#include "stats/pairs.h"
#include "tool/compare/allowance.h"
#include "tool/compare/drift.h"

#include <math.h>

static const struct interval absent = {NAN, NAN, NAN};

/* For values with zeros or negatives among them, which have no logarithm. */
static struct estimate from_difference(struct interval difference, double old_value)
{
    double scale = fabs(old_value);

    if (scale == 0)
        return (struct estimate){absent, difference};
    return (struct estimate){
        {1 + difference.estimate / scale, 1 + difference.low / scale, 1 + difference.high / scale},
        absent};
}

struct estimate tr_estimate_paired(const struct metric *before, const struct metric *after,
                                   size_t layouts, double alpha)
{
    const struct series *a = &before->samples, *b = &after->samples;

    if (!tr_are_paired(a, b))
        return tr_estimate_counted(before, after, alpha);

    struct interval ratio = tr_paired_ratio(a, b, layouts, alpha);

    if (isfinite(ratio.estimate))
        return (struct estimate){ratio, absent};
    return from_difference(tr_paired_difference(a, b, layouts, alpha), before->summary.median);
}

/* With no samples, each side's own interval is taken to be normal and at 95%. */
static struct estimate from_summaries(const struct summary *a, const struct summary *b,
                                      double alpha)
{
    enum { NORMAL = 100000 };
    double stretch = tr_student_t(NORMAL, alpha) / tr_student_t(NORMAL, 0.05) / 2;
    double a_width = a->ci_high - a->ci_low, b_width = b->ci_high - b->ci_low;

    if (!(a->median > 0 && b->median > 0)) {
        double change = b->median - a->median, half = stretch * hypot(a_width, b_width);

        return from_difference((struct interval){change, change - half, change + half}, a->median);
    }

    double ratio = b->median / a->median;
    double factor = exp(stretch * hypot(a_width / a->median, b_width / b->median));

    return (struct estimate){{ratio, ratio / factor, ratio * factor}, absent};
}

/* The logarithm of each process's median, times `sign`. NULL unless there are `count`, all
 * positive. */
static double *logs_of(const struct series *series, size_t count, double sign)
{
    double *values = tr_series_medians(series);
    bool ok = count > 0 && series->processes == count;

    for (size_t i = 0; ok && i < count; i++) {
        ok = values[i] > 0;
        values[i] = sign * log(values[i]);
    }
    if (!ok)
        free(values);
    return ok ? values : NULL;
}

static struct estimate from_medians(const struct metric *before, const struct metric *after,
                                    double alpha)
{
    double *a = tr_series_medians(&before->samples), *b = tr_series_medians(&after->samples);
    struct interval difference =
        tr_difference_interval(a, before->samples.processes, b, after->samples.processes, alpha);

    free(a);
    free(b);
    return from_difference(difference, before->summary.median);
}

static double mean_of(const double *logs, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += exp(logs[i]);
    return sum / (double)count;
}

static struct interval ratio_of(struct interval logs)
{
    return (struct interval){exp(logs.estimate), exp(logs.low), exp(logs.high)};
}

/* A slow process on a quiet core is the program's own doing, so there the interval reaches to the
 * plain means' ratio. */
static struct interval timed_ratio(const struct case_sides *sides, struct run_logs a,
                                   struct run_logs b)
{
    if (!tr_both_quiet(sides->before, sides->after))
        return ratio_of(tr_drifting_difference(a, b, sides->alpha));
    return tr_reach_to(ratio_of(tr_quiet_difference(a, b, tr_link_luck(sides), sides->alpha)),
                       mean_of(b.values, b.count) / mean_of(a.values, a.count));
}

/* `timed` is NULL for a count. */
static struct estimate from_runs(const struct metric *before, const struct metric *after,
                                 const struct case_sides *timed, double alpha)
{
    size_t a_count = before->samples.processes, b_count = after->samples.processes;

    if (a_count == 0 || b_count == 0)
        return from_summaries(&before->summary, &after->summary, alpha);

    /* As the probe's time rises, a rate falls, and so do the cycles that a wait for memory takes.
     */
    double sign = tr_is_rate(after->unit) || after->estimated ? -1 : 1;
    double *a = logs_of(&before->samples, a_count, 1), *b = logs_of(&after->samples, b_count, 1);
    double *a_probes = timed ? logs_of(&timed->before->probe, a_count, sign) : NULL;
    double *b_probes = timed ? logs_of(&timed->after->probe, b_count, sign) : NULL;
    struct estimate estimate = {absent, absent};

    if (!a || !b)
        estimate = from_medians(before, after, alpha);
    else if (timed)
        estimate.ratio =
            timed_ratio(timed, (struct run_logs){a, a_probes, a_count, isfinite(before->amortised)},
                        (struct run_logs){b, b_probes, b_count, isfinite(after->amortised)});
    else
        estimate.ratio = ratio_of(tr_difference_interval(a, a_count, b, b_count, alpha));
    free(a);
    free(b);
    free(a_probes);
    free(b_probes);
    return estimate;
}

struct estimate tr_estimate_counted(const struct metric *before, const struct metric *after,
                                    double alpha)
{
    return from_runs(before, after, NULL, alpha);
}

struct estimate tr_estimate_timed(const struct case_sides *sides, const struct metric *before,
                                  const struct metric *after)
{
    struct estimate estimate = from_runs(before, after, sides, sides->alpha);

    estimate.ratio = tr_allow_for_neighbour(estimate.ratio, sides, tr_is_rate(after->unit));
    return estimate;
}

double tr_drift(const struct result *before, const struct result *after)
{
    return expm1(fabs(log(tr_median(after->probe.values, after->probe.count) /
                          tr_median(before->probe.values, before->probe.count))));
}
