/* Decides whether a metric's whole cost differs from its typical one. */
#include "results/amortise.h"

#include "stats/order.h"

#include <math.h>

/* The system's ticks alone add some 2% to the time of a long run. */
double tr_whole_margin(enum metric_kind kind)
{
    return tr_is_noisy(kind) ? 0.1 : 0.01;
}

/* A program's own costs come in every long run, and a stall of the machine in few. */
void tr_metric_amortise(struct metric *metric)
{
    double whole = tr_median(metric->wholes.values, metric->wholes.count);
    double typical = metric->summary.median;

    metric->amortised =
        fabs(whole - typical) > tr_whole_margin(metric->kind) * fmin(fabs(typical), fabs(whole))
            ? whole
            : NAN;
}

bool tr_had_long_run(const struct metric *metric)
{
    return metric->wholes.count || isfinite(metric->amortised);
}

bool tr_has_rare_cost(const struct metric *metric)
{
    return metric->kind == KIND_RATE ? metric->amortised < metric->summary.median
                                     : metric->amortised > metric->summary.median;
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
