/* How much one metric moved between two sides, and how sure that is. */
#ifndef TR_COMPARE_ESTIMATE_H
#define TR_COMPARE_ESTIMATE_H

#include "tool/compare/judge.h"

struct estimate {
    struct interval ratio;      /* new over old; NaN if the old value is 0 */
    struct interval difference; /* new less old, given only then */
};

/* From samples taken side by side. */
struct estimate tr_estimate_paired(const struct metric *before, const struct metric *after,
                                   size_t layouts, double alpha);

/* From two separate runs, for a count. */
struct estimate tr_estimate_counted(const struct metric *before, const struct metric *after,
                                    double alpha);

/* From two separate runs, for a time or a rate, which drifts with the machine. */
struct estimate tr_estimate_timed(const struct case_sides *sides, const struct metric *before,
                                  const struct metric *after);

/* How far the machine's speed moved between two cases' runs, as a fraction; NaN if unknown. */
double tr_drift(const struct result *before, const struct result *after);

#endif
