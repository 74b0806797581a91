/* Compares one metric's two costs: the amortised ones where a side has a rare cost, or the medians.
 */
#ifndef TR_COMPARE_COSTS_H
#define TR_COMPARE_COSTS_H

#include "tool/compare/estimate.h"
#include "tool/compare/judge.h"

struct costs {
    double before, after;
    bool amortised;
    struct estimate estimate;
};

/* `timed` is whether the metric follows the machine's speed. */
struct costs tr_compare_costs(const struct case_sides *sides, const struct metric *before,
                              const struct metric *after, bool timed);

#endif
