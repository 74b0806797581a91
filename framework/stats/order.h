/* Descriptive statistics, defined as NumPy's are. Each gives NaN if there are too few values. */
#ifndef TR_STATS_ORDER_H
#define TR_STATS_ORDER_H

#include <tare/base.h>

double *tr_sorted(const double *values, size_t count); /* a copy; the caller frees it */
double tr_quantile(const double *sorted, size_t count, double fraction); /* interpolated */
double tr_median(const double *values, size_t count);
double tr_mad(const double *values, size_t count); /* median absolute deviation, not scaled */
double tr_mean(const double *values, size_t count);
double tr_variance(const double *values, size_t count); /* divided by count - 1 */

#endif
