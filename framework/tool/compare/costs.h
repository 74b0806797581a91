/* Compares one metric's two costs: the whole ones if long runs tell another story than short
 * processes do, and otherwise the typical ones. */
#ifndef TR_COMPARE_COSTS_H
#define TR_COMPARE_COSTS_H

#include "tool/compare/estimate.h"

struct costs {
    double before, after;
    bool amortised;
    struct estimate estimate;
};

struct costs tr_compare_costs(const struct case_sides *sides, const struct metric *before,
                              const struct metric *after);

#endif
