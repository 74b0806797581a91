/* Margins for stored comparisons. They are worked in logarithms. */
#include "tool/compare/allowance.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "stats/order.h"

#include <math.h>

/* A sibling slows some code far more than it slows the probe: up to this power of it, past what
 * two readings of the probe differ by anyway. */
static const double slowdown_power = 4, probe_error = 0.02;

/* Where code falls moves a time by a few percent, and a short one by a cycle more. One link has the
 * luck of its physical pages still. */
static const double link_luck = 0.03, link_luck_cycles = 1, page_luck = 0.005;

/* A rare cost of up to this share of a time can go unnoticed in a run. */
static const double unnoticed_cost = 0.1;

static struct interval widen(struct interval ratio, double down, double up)
{
    return (struct interval){ratio.estimate, ratio.low * exp(-down), ratio.high * exp(up)};
}

bool tr_both_quiet(const struct result *before, const struct result *after)
{
    return before->quiet && after->quiet && tr_same_idle(before->idle, after->idle);
}

const struct result *tr_quieter(const struct result *before, const struct result *after)
{
    if (before->quiet != after->quiet)
        return before->quiet ? before : after;
    if (!before->quiet || tr_both_quiet(before, after) || before->idle == after->idle)
        return NULL;
    return before->idle < after->idle ? before : after;
}

static double slowdown(const struct result *quiet, const struct result *other)
{
    double *sorted = tr_sorted(other->probe.values, other->probe.count);
    double shown = log(tr_quantile(sorted, other->probe.count, 0.75) /
                       tr_median(quiet->probe.values, quiet->probe.count));

    free(sorted);
    return isnan(shown)
               ? log(TR_MOST_SLOWDOWN)
               : fmin(slowdown_power * fmax(shown - probe_error, 0), log(TR_MOST_SLOWDOWN));
}

static double luck_in_cycles(const struct result *result)
{
    const struct metric *cycles = tr_result_measured(result, "wall.cycles");

    return cycles ? log1p(link_luck_cycles / fmax(cycles->summary.median, 1)) : 0;
}

double tr_link_luck(const struct case_sides *sides)
{
    return sides->same_link
               ? page_luck
               : link_luck + fmax(luck_in_cycles(sides->before), luck_in_cycles(sides->after));
}

struct interval tr_allow_for_neighbour(struct interval ratio, const struct case_sides *sides,
                                       bool is_rate)
{
    const struct result *quiet = tr_quieter(sides->before, sides->after);

    if (!quiet)
        return ratio;

    bool is_new = quiet == sides->after;
    double luck = tr_link_luck(sides);
    double hidden = luck + slowdown(quiet, is_new ? sides->before : sides->after);

    return is_new != is_rate ? widen(ratio, luck, hidden) : widen(ratio, hidden, luck);
}

/* A window of a few periods is off by up to one of them. */
static double window_error(const struct result *result, const struct metric *metric)
{
    double periods = fmax((double)result->reach / (double)metric->period, 1);
    double rare = fabs(metric->amortised - metric->summary.median) /
                  fmax(fabs(metric->amortised), fabs(metric->summary.median));

    return rare > 0 && metric->period ? log1p(rare / periods) : 0;
}

struct interval tr_allow_for_rare_costs(struct interval ratio, const struct result *old_case,
                                        const struct metric *before, const struct result *new_case,
                                        const struct metric *after)
{
    double error = window_error(old_case, before) + window_error(new_case, after);

    if (isfinite(before->amortised) != isfinite(after->amortised))
        error += tr_is_count(after->name, after->unit) ? TR_COUNT_MARGIN : unnoticed_cost;
    return widen(ratio, error, error);
}
