/* Finds steps and slow drift in one measure over many runs. */
#ifndef TR_REPORT_TREND_H
#define TR_REPORT_TREND_H

#include <tare/base.h>

enum shift_kind {
    SHIFT_STEP,
    SHIFT_LAST_RUN, /* a step that only the last run shows, so it may be a fluke */
    SHIFT_DRIFT
};

/* The level moved by `ratio` between values[from] and values[to], which for a step are adjacent. */
struct shift {
    enum shift_kind kind;
    size_t from, to;
    double ratio;
};

enum { TR_FEWEST_FOR_A_SHIFT = 4 };

/* `values` are positive and in order. `noise` is the least relative standard deviation to assume,
 * and a shift of less than `threshold` (0.05 for 5%) is not reported. The caller frees the array,
 * which is in order. Too few values give none. */
struct shift *tr_find_shifts(const double *values, size_t count, double noise, double threshold,
                             size_t *found);

#endif
