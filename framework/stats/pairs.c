/* Intervals over process pairs. */
#include "stats/pairs.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

static const double material_skew = 0.01, far_skews = 5, lopsided_share = 0.7;

bool tr_are_paired(const struct series *a, const struct series *b)
{
    return a->processes > 0 && a->processes == b->processes;
}

static double log_ratio(double a, double b)
{
    return a > 0 && b > 0 ? log(b / a) : NAN;
}

static double difference(double a, double b)
{
    return b - a;
}

/* A pair's contrasts: their median, and their quartiles.
 *
 * Neighbours in time share the machine's state, so they are contrasted before anything is pooled.
 * If some samples are missing, or have no contrast, neighbours are unknown and medians serve. */
static struct interval pair_value(const struct series *a, const struct series *b, size_t pair,
                                  double (*contrast)(double, double))
{
    size_t count, b_count;
    const double *x = tr_series_process(a, pair, &count), *y = tr_series_process(b, pair, &b_count);
    double *contrasts = tr_alloc(count, sizeof *contrasts);
    bool aligned = count == b_count;

    for (size_t i = 0; aligned && i < count; i++) {
        contrasts[i] = contrast(x[i], y[i]);
        aligned = isfinite(contrasts[i]);
    }
    if (!aligned) {
        contrasts[0] = contrast(tr_median(x, count), tr_median(y, b_count));
        count = 1;
    }

    double *sorted = tr_sorted(contrasts, count);
    struct interval value = {tr_quantile(sorted, count, 0.5), sorted[count / 4],
                             sorted[count - 1 - count / 4]};

    free(sorted);
    free(contrasts);
    return value;
}

/* How far the pairs lie from the centre on average, counting only what holds for most of a pair's
 * batches, as a slow process does; or 0 if they lie on both sides, as a neighbour puts them. */
static double firm_skew(const struct interval *pairs, size_t count, double centre, double material)
{
    double net = 0, gross = 0;

    for (size_t i = 0; i < count; i++) {
        double gap = fmax(pairs[i].low - centre, 0) + fmin(pairs[i].high - centre, 0);

        net += fabs(gap) > far_skews * material ? gap : 0;
        gross += fabs(gap) > far_skews * material ? fabs(gap) : 0;
    }
    return fabs(net) > lopsided_share * gross ? net / (double)count : 0;
}

/* Ranks pass over a change that falls on a few processes, which the user pays for all the same. So
 * where the mean lies outside their interval, and `material` from their estimate, it has a say. */
static struct interval allow_for_skew(struct interval ranks, struct interval mean, double skew,
                                      double material)
{
    bool above = mean.estimate > fmax(ranks.high, ranks.estimate + material);
    bool below = mean.estimate < fmin(ranks.low, ranks.estimate - material);

    if ((above && mean.low > ranks.estimate) || (below && mean.high < ranks.estimate))
        return mean;
    if (above && skew > material)
        return tr_reach_to(ranks, mean.high);
    return below && skew < -material ? tr_reach_to(ranks, mean.low) : ranks;
}

static struct interval over_pairs(const struct series *a, const struct series *b, size_t layouts,
                                  double alpha, double (*contrast)(double, double), double material)
{
    size_t count = a->processes, units = layouts > 1 && layouts < count ? layouts : count;
    double *values = tr_alloc(units, sizeof *values), *within = tr_alloc(count, sizeof *within);
    double *means = tr_alloc(units, sizeof *means);
    struct interval *pairs = tr_alloc(count, sizeof *pairs), interval = {NAN, NAN, NAN};
    bool finite = true;

    for (size_t unit = 0; unit < units; unit++) {
        size_t members = 0;

        for (size_t pair = unit; pair < count; pair += units) {
            pairs[pair] = pair_value(a, b, pair, contrast);
            within[members++] = pairs[pair].estimate;
            finite &= isfinite(pairs[pair].estimate) != 0;
        }
        values[unit] = tr_median(within, members);
        means[unit] = tr_mean(within, members);
    }
    if (finite) {
        struct interval ranks = tr_centre_interval(values, units, alpha);

        interval = allow_for_skew(ranks, tr_mean_interval(means, units, alpha),
                                  firm_skew(pairs, count, ranks.estimate, material), material);
    }
    free(pairs);
    free(means);
    free(within);
    free(values);
    return interval;
}

struct interval tr_paired_ratio(const struct series *a, const struct series *b, size_t layouts,
                                double alpha)
{
    struct interval logs = over_pairs(a, b, layouts, alpha, log_ratio, material_skew);

    return (struct interval){exp(logs.estimate), exp(logs.low), exp(logs.high)};
}

struct interval tr_paired_difference(const struct series *a, const struct series *b, size_t layouts,
                                     double alpha)
{
    return over_pairs(a, b, layouts, alpha, difference, 0);
}
