/* Intervals over process pairs. */
#include "stats/pairs.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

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

/* Samples taken one after the other share the machine's state, so each is compared with its partner
 * first. If the counts differ, or some comparison is undefined, the two processes' medians are
 * compared instead. */
static double pair_value(const struct series *a, const struct series *b, size_t pair,
                         double (*contrast)(double, double))
{
    size_t count, b_count;
    const double *x = tr_series_process(a, pair, &count), *y = tr_series_process(b, pair, &b_count);
    TR_AUTOFREE double *contrasts = tr_alloc(count, sizeof *contrasts);
    bool aligned = count == b_count;

    for (size_t i = 0; aligned && i < count; i++) {
        contrasts[i] = contrast(x[i], y[i]);
        aligned = isfinite(contrasts[i]);
    }
    return aligned ? tr_median(contrasts, count)
                   : contrast(tr_median(x, count), tr_median(y, b_count));
}

/* Heap addresses can split a layout's pairs into a fast group and a slow one. A median would land
 * in just one group, so this takes the mean of the middle half. */
static double interquartile_mean(const double *values, size_t count)
{
    size_t cut = (count + 1) / 4;
    TR_AUTOFREE double *sorted = tr_sorted(values, count);

    return tr_mean(sorted + cut, count - 2 * cut);
}

/* Ranks pass over a change that falls on a few processes, which the user pays for all the same. So
 * the interval always holds the mean too. That only widens it, and so keeps its error rate. */
static struct interval over_pairs(const struct series *a, const struct series *b, size_t layouts,
                                  double alpha, double (*contrast)(double, double))
{
    size_t count = a->processes, units = layouts > 1 && layouts < count ? layouts : count;
    TR_AUTOFREE double *values = tr_alloc(units, sizeof *values);
    TR_AUTOFREE double *within = tr_alloc(count, sizeof *within);
    struct interval interval = {NAN, NAN, NAN};
    double mean = 0;

    for (size_t unit = 0; unit < units; unit++) {
        size_t members = 0;

        for (size_t pair = unit; pair < count; pair += units)
            within[members++] = pair_value(a, b, pair, contrast);
        values[unit] = interquartile_mean(within, members);
        mean += tr_mean(within, members) / (double)units;
    }
    if (isfinite(mean))
        interval = tr_widen_to(tr_centre_interval(values, units, alpha), mean);
    return interval;
}

struct interval tr_paired_ratio(const struct series *a, const struct series *b, size_t layouts,
                                double alpha)
{
    return tr_exp_interval(over_pairs(a, b, layouts, alpha, log_ratio));
}

struct interval tr_paired_difference(const struct series *a, const struct series *b, size_t layouts,
                                     double alpha)
{
    return over_pairs(a, b, layouts, alpha, difference);
}
