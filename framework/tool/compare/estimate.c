/* Intervals for a change. Ratios are worked in logarithms, so that swapping sides inverts them. */
#include "tool/compare/estimate.h"

#include "base/memory.h"
#include "stats/order.h"
#include "stats/pairs.h"
#include "stats/runs.h"

#include <math.h>

/* Where the linker puts the code moves a time by a few percent, and a short one by a cycle more.
 * Two runs of the same link still differ a little, since they get different physical pages. */
static const double link_luck = 0.03, page_luck = 0.005;

/* Runs that met no state in common may differ through no fault of the code: by this factor, or by
 * the square of the ratio of their probes, whichever is more. A busy sibling thread that slows the
 * probe 1.75 times can slow malloc 2.6 times. */
static const double unlike_states = 1.5;

static const struct interval absent = {NAN, NAN, NAN};

/* For values with zeros or negatives among them, which have no logarithm. */
static struct estimate from_difference(struct interval difference, double old_value)
{
    double scale = fabs(old_value);

    if (scale == 0)
        return (struct estimate){absent, .difference = difference};
    return (struct estimate){
        {1 + difference.estimate / scale, 1 + difference.low / scale, 1 + difference.high / scale},
        .difference = absent};
}

struct estimate tr_estimate_paired(const struct series *before, const struct series *after,
                                   double old_value, size_t layouts, double alpha)
{
    struct interval ratio = tr_paired_ratio(before, after, layouts, alpha);

    if (isfinite(ratio.estimate))
        return (struct estimate){ratio, .difference = absent};
    return from_difference(tr_paired_difference(before, after, layouts, alpha), old_value);
}

/* With no samples, each side's own interval is taken to be normal and at 95%. */
static struct estimate from_summaries(const struct summary *a, const struct summary *b,
                                      double alpha)
{
    double stretch = tr_student_t(TR_NORMAL, alpha) / tr_student_t(TR_NORMAL, 0.05) / 2;
    double a_width = a->ci_high - a->ci_low, b_width = b->ci_high - b->ci_low;

    if (!(a->median > 0 && b->median > 0)) {
        double change = b->median - a->median, half = stretch * hypot(a_width, b_width);

        return from_difference((struct interval){change, change - half, change + half}, a->median);
    }

    double ratio = b->median / a->median;
    double factor = exp(stretch * hypot(a_width / a->median, b_width / b->median));

    return (struct estimate){{ratio, ratio / factor, ratio * factor}, .difference = absent};
}

/* Replaces the values by their logarithms, if all of both are positive. */
static bool take_logs(double *a, size_t a_count, double *b, size_t b_count)
{
    if (!tr_series_is_positive(&(struct series){a, .count = a_count}) ||
        !tr_series_is_positive(&(struct series){b, .count = b_count}))
        return false;
    for (size_t i = 0; i < a_count; i++)
        a[i] = log(a[i]);
    for (size_t i = 0; i < b_count; i++)
        b[i] = log(b[i]);
    return true;
}

bool tr_both_quiet(const struct result *before, const struct result *after)
{
    return before->quiet && after->quiet && tr_same_idle(before->idle, after->idle);
}

double tr_drift(const struct result *before, const struct result *after)
{
    return log(tr_median(after->probe.values, after->probe.count) /
               tr_median(before->probe.values, before->probe.count));
}

static double one_cycle(const struct result *result)
{
    const struct metric *cycles = tr_result_measured(result, "wall.cycles");

    return cycles ? log1p(1 / fmax(cycles->summary.median, 1)) : 0;
}

static double luck_of(const struct case_sides *sides)
{
    return sides->same_link ? page_luck
                            : link_luck + fmax(one_cycle(sides->before), one_cycle(sides->after));
}

static double beyond_probe(double drift)
{
    return fmax(2 * drift, log(unlike_states));
}

/* A slower machine can explain only a slowdown, and a faster one only a gain. Where one run alone
 * was quiet, or the states show that the runs were unlike, the probe may understate that. */
static struct interval allow_for_machine(struct interval change, const struct case_sides *sides,
                                         const struct metric *metric)
{
    bool is_speed = metric->kind == KIND_RATE ||
                    (metric->kind == KIND_NOISY_COUNT && metric->better == TARE_HIGHER);
    const struct result *before = sides->before, *after = sides->after;
    double drift = tr_drift(before, after), slower = fmax(drift, 0), faster = fmax(-drift, 0);
    bool unmatched = before->states.count && after->states.count;

    if (!tr_both_quiet(before, after) && (unmatched || before->quiet || after->quiet)) {
        slower = after->quiet && !before->quiet ? slower : beyond_probe(slower);
        faster = before->quiet && !after->quiet ? faster : beyond_probe(faster);
    }
    change.low -= is_speed ? faster : slower;
    change.high += is_speed ? slower : faster;
    return change;
}

static struct estimate from_processes(const struct case_sides *sides, const struct metric *before,
                                      const struct metric *after)
{
    size_t a_count = before->samples.processes, b_count = after->samples.processes;
    TR_AUTOFREE double *a = tr_series_medians(&before->samples);
    TR_AUTOFREE double *b = tr_series_medians(&after->samples);
    struct estimate estimate = {absent, .difference = absent};

    if (!take_logs(a, a_count, b, b_count))
        estimate = from_difference(tr_difference_interval(a, a_count, b, b_count, sides->alpha),
                                   before->summary.median);
    else if (tr_is_noisy(after->kind))
        estimate.ratio = tr_exp_interval(allow_for_machine(
            tr_unmatched_change(a, a_count, b, b_count, luck_of(sides), sides->alpha), sides,
            after));
    else
        estimate.ratio =
            tr_exp_interval(tr_difference_interval(a, a_count, b, b_count, sides->alpha));
    return estimate;
}

struct estimate tr_estimate_stored(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after)
{
    struct interval change = absent;

    if (tr_can_match(sides->before, before) && tr_can_match(sides->after, after))
        change = tr_matched_change((struct burst_series){&before->bursts, &sides->before->states},
                                   (struct burst_series){&after->bursts, &sides->after->states},
                                   tr_clock_power(after->kind), luck_of(sides), sides->alpha);
    if (isfinite(change.low))
        return (struct estimate){tr_exp_interval(change), absent, .matched = true,
                                 .scattered = change.high - change.low > log(2),
                                 .from_pairs = true};
    if (!before->samples.count || !after->samples.count)
        return from_summaries(&before->summary, &after->summary, sides->alpha);

    struct estimate estimate = from_processes(sides, before, after);

    /* Too few pairs for an interval are still far nearer the truth than unlike processes are. */
    if (isfinite(change.estimate) && isfinite(estimate.ratio.low)) {
        estimate.ratio = tr_widen_to(estimate.ratio, exp(change.estimate));
        estimate.ratio.estimate = exp(change.estimate);
        estimate.from_pairs = true;
    }
    return estimate;
}
