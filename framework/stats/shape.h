/* The shape of data: two modes among samples, a trend in them, and growth with size. */
#ifndef TR_STATS_SHAPE_H
#define TR_STATS_SHAPE_H

#include <tare/base.h>

/* Whether the values fall into two tight, well separated groups, and if so their medians. */
bool tr_two_modes(const double *values, size_t count, double modes[2]);

/* 1 if the last third of the values is clearly above the first, -1 if clearly below, or else 0. */
int tr_trend_of(const double *values, size_t count);

struct growth {
    const char *complexity; /* "1", "log n", "n", "n log n", "n^2" or "n^3" */
    double coefficient, error, constant;
};

/* The curve with the least relative error, which has a constant term only if that is far better.
 * Sizes and times are positive. */
struct growth tr_fit_growth(const double *sizes, const double *times, size_t count);

#endif
