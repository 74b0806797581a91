/* Intervals for a change. Ratios are worked in logarithms, so that swapping sides inverts them. */
#include "compare/estimate.h"

#include "stats/order.h"
#include "stats/paired.h"
#include "support/memory.h"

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
        return tr_estimate_stored(before, after, NAN, alpha);

    struct interval ratio = tr_paired_ratio(a, b, layouts, alpha);

    if (isfinite(ratio.estimate))
        return (struct estimate){ratio, absent};
    return from_difference(tr_paired_difference(a, b, layouts, alpha), before->summary.median);
}

static bool take_logs(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] > 0))
            return false;
    for (size_t i = 0; i < count; i++)
        values[i] = log(values[i]);
    return true;
}

/* With no samples, each side's own interval is taken to be normal and at 95%. */
static struct estimate from_summaries(const struct summary *a, const struct summary *b,
                                      double drift, double alpha)
{
    enum { NORMAL = 100000 };
    double stretch = tr_student_t(NORMAL, alpha) / tr_student_t(NORMAL, 0.05) / 2;
    double a_width = a->ci_high - a->ci_low, b_width = b->ci_high - b->ci_low;

    if (!(a->median > 0 && b->median > 0)) {
        double change = b->median - a->median, half = stretch * hypot(a_width, b_width);

        return from_difference((struct interval){change, change - half, change + half}, a->median);
    }

    double ratio = b->median / a->median;
    double factor = exp(stretch * hypot(a_width / a->median, b_width / b->median) + fmax(drift, 0));

    return (struct estimate){{ratio, ratio / factor, ratio * factor}, absent};
}

/* A run's processes all see the machine in the same few moments, so more of them don't average the
 * moment away. How far it may differ is the probe's drift, or how far the processes differ. */
static double margin_for_drift(const double *a, size_t a_count, const double *b, size_t b_count,
                               double drift)
{
    const double mad_to_sigma = 1.4826;

    if (isnan(drift))
        return 0;
    return fmax(drift, mad_to_sigma * fmin(tr_mad(a, a_count), tr_mad(b, b_count)));
}

struct estimate tr_estimate_stored(const struct metric *before, const struct metric *after,
                                   double drift, double alpha)
{
    size_t a_count = before->samples.processes, b_count = after->samples.processes;

    if (a_count == 0 || b_count == 0)
        return from_summaries(&before->summary, &after->summary, drift, alpha);

    double *a = tr_series_medians(&before->samples), *b = tr_series_medians(&after->samples);
    struct estimate estimate = {absent, absent};
    struct interval difference = tr_difference_interval(a, a_count, b, b_count, alpha);

    if (take_logs(a, a_count) && take_logs(b, b_count)) {
        struct interval logs = tr_difference_interval(a, a_count, b, b_count, alpha);
        double margin = margin_for_drift(a, a_count, b, b_count, drift);

        estimate.ratio =
            (struct interval){exp(logs.estimate), exp(logs.low - margin), exp(logs.high + margin)};
    } else {
        estimate = from_difference(difference, before->summary.median);
    }
    free(a);
    free(b);
    return estimate;
}

double tr_drift(const struct result *before, const struct result *after)
{
    double drift = log(tr_median(after->probe.values, after->probe.count) /
                       tr_median(before->probe.values, before->probe.count));

    return isfinite(drift) ? fabs(drift) : 0;
}
