/* Descriptive statistics. */
#include "stats/order.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

double *tr_sorted(const double *values, size_t count)
{
    double *sorted = tr_alloc(count, sizeof *sorted);

    if (count)
        memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    return sorted;
}

double tr_quantile(const double *sorted, size_t count, double fraction)
{
    if (count == 0)
        return NAN;

    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;

    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double tr_median(const double *values, size_t count)
{
    TR_AUTOFREE double *sorted = tr_sorted(values, count);

    return tr_quantile(sorted, count, 0.5);
}

double tr_mad(const double *values, size_t count)
{
    TR_AUTOFREE double *deviations = tr_alloc(count, sizeof *deviations);
    double median = tr_median(values, count);

    for (size_t i = 0; i < count; i++)
        deviations[i] = fabs(values[i] - median);
    return tr_median(deviations, count);
}

/* Summed about the first value, so that equal values give exactly that value and no spread. */
double tr_mean(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return count ? values[0] + sum / (double)count : NAN;
}

double tr_variance(const double *values, size_t count)
{
    double mean = tr_mean(values, count), sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? sum / (double)(count - 1) : NAN;
}
