/* Finds steps and slow drift in one measure over many runs. */
#ifndef TR_STATS_TREND_H
#define TR_STATS_TREND_H

#include <tare/base.h>

enum shift_kind {
    SHIFT_STEP,
    SHIFT_LAST_RUN, /* a step that only the last run or few show, so it may be a fluke */
    SHIFT_DRIFT
};

/* The level moved between values[from] and values[to]. For a step those are adjacent, unless what
 * lies between fits both levels alike. */
struct shift {
    enum shift_kind kind;
    size_t from, to;
    size_t earliest, latest; /* the same, widened by what the noise leaves in doubt */
    double before, after;
};

enum { TR_FEWEST_FOR_A_SHIFT = 4 };

struct trend_rules {
    double threshold; /* the least shift to report: 0.03 for 3% */
    double chance;    /* how often noise alone may be marked */
    double fluke;     /* the factor by which a run may be off through no fault of the code */
};

struct trend {
    struct shift *shifts; /* in order */
    size_t shift_count;
    double fluke; /* the largest factor by which a run was off that no later run bore out, or 1 */
};

/* `values` are finite and in order. Too few give nothing. The caller frees the shifts. */
struct trend tr_find_trend(const double *values, size_t count, struct trend_rules rules);

#endif
