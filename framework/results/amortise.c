/* A program's own rare costs come in every process, and interruptions in only some. */
#include "results/amortise.h"

#include "stats/order.h"

#include <math.h>

/* One or two processes can't tell a stall of the machine from a cost, so they must show more. */
static const double lone_margin = 0.2;

size_t tr_votes_cast(struct votes votes)
{
    return votes.above + votes.below + votes.level;
}

static bool differs(const struct metric *metric, double whole)
{
    size_t cast = tr_votes_cast(metric->votes), looked = metric->wholes.processes;
    size_t most = whole > metric->summary.median ? metric->votes.above : metric->votes.below;
    double gap = fabs(whole / metric->summary.median - 1);

    if (most == 0 || most < cast - cast / 4)
        return false;
    if (tr_is_count(metric->name, metric->unit))
        return gap > TR_COUNT_MARGIN;
    return most >= TR_ENOUGH_VOTES ? gap > TR_TIME_MARGIN : most >= looked && gap > lone_margin;
}

void tr_metric_summarise(struct metric *metric)
{
    double whole = tr_median(metric->wholes.values, metric->wholes.count);

    metric->summary = tr_summarise(&metric->samples);
    metric->amortised = differs(metric, whole) ? whole : NAN;
}

bool tr_has_rare_cost(const struct result *result)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (isfinite(result->metrics[i].amortised))
            return true;
    return false;
}

bool tr_may_have_rare_cost(const struct result *result)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (2 * result->metrics[i].votes.above > tr_votes_cast(result->metrics[i].votes))
            return true;
    return false;
}

double tr_metric_cost(const struct metric *metric)
{
    return isfinite(metric->amortised) ? metric->amortised : metric->summary.median;
}

struct interval tr_metric_cost_interval(const struct metric *metric)
{
    const struct summary *usual = &metric->summary;
    struct interval whole = tr_median_interval(metric->wholes.values, metric->wholes.count, 0.05);

    return isfinite(metric->amortised)
               ? (struct interval){metric->amortised, whole.low, whole.high}
               : (struct interval){usual->median, usual->ci_low, usual->ci_high};
}
