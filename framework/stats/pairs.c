/* Intervals over process pairs. */
#include "stats/pairs.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

static const double material_skew = 0.01;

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

/* Neighbours in time share the machine's state, so they are contrasted before anything is pooled.
 * If some samples are missing, or have no contrast, neighbours are unknown and medians serve. */
static double pair_value(const struct series *a, const struct series *b, size_t pair,
                         double (*contrast)(double, double))
{
    size_t a_count, b_count;
    const double *x = tr_series_process(a, pair, &a_count),
                 *y = tr_series_process(b, pair, &b_count);
    double *contrasts = tr_alloc(a_count, sizeof *contrasts);
    bool aligned = a_count == b_count;

    for (size_t i = 0; aligned && i < a_count; i++) {
        contrasts[i] = contrast(x[i], y[i]);
        aligned = isfinite(contrasts[i]);
    }

    double value = aligned ? tr_median(contrasts, a_count)
                           : contrast(tr_median(x, a_count), tr_median(y, b_count));

    free(contrasts);
    return value;
}

/* Ranks pass over a change that falls on a few processes, which the user pays for all the same. So
 * where the mean lies outside their interval, and `material` from their estimate, it has a say. */
static struct interval allow_for_skew(struct interval ranks, struct interval mean, double material)
{
    if (mean.estimate > fmax(ranks.high, ranks.estimate + material))
        return mean.low > ranks.estimate ? mean
                                         : (struct interval){ranks.estimate, ranks.low, mean.high};
    if (mean.estimate < fmin(ranks.low, ranks.estimate - material))
        return mean.high < ranks.estimate ? mean
                                          : (struct interval){ranks.estimate, mean.low, ranks.high};
    return ranks;
}

static struct interval over_pairs(const struct series *a, const struct series *b, size_t layouts,
                                  double alpha, double (*contrast)(double, double), double material)
{
    size_t pairs = a->processes, units = layouts > 1 && layouts < pairs ? layouts : pairs;
    double *values = tr_alloc(units, sizeof *values), *within = tr_alloc(pairs, sizeof *within);
    double *means = tr_alloc(units, sizeof *means);
    bool finite = true;

    for (size_t unit = 0; unit < units; unit++) {
        size_t count = 0;

        for (size_t pair = unit; pair < pairs; pair += units) {
            within[count] = pair_value(a, b, pair, contrast);
            finite &= isfinite(within[count++]) != 0;
        }
        values[unit] = tr_median(within, count);
        means[unit] = tr_mean(within, count);
    }

    struct interval interval = finite
                                   ? allow_for_skew(tr_centre_interval(values, units, alpha),
                                                    tr_mean_interval(means, units, alpha), material)
                                   : (struct interval){NAN, NAN, NAN};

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
