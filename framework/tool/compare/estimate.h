/* How much one metric moved between two sides, and how sure that is. */
#ifndef TR_COMPARE_ESTIMATE_H
#define TR_COMPARE_ESTIMATE_H

#include "tool/compare/judge.h"

struct estimate {
    struct interval ratio;      /* new over old; NaN if the old value is 0 */
    struct interval difference; /* new less old; given only if the old value is 0 */
    bool matched;               /* two stored runs were compared in the same states */
    bool scattered;  /* but their pairs differ so widely that the interval spans a factor of 2 */
    bool from_pairs; /* the estimate is from such pairs of processes, even if the interval is not */
};

/* From values taken side by side. If some are 0 or less, the ratio comes from the difference,
 * divided by `old_value`. */
struct estimate tr_estimate_paired(const struct series *before, const struct series *after,
                                   double old_value, size_t layouts, double alpha);

/* The typical cost, from two separate runs. */
struct estimate tr_estimate_stored(const struct case_sides *sides, const struct metric *before,
                                   const struct metric *after);

/* Whether both of a case's results are quiet, and their runs found the same idle ratio. */
bool tr_both_quiet(const struct result *before, const struct result *after);

/* The logarithm of how much slower the probe was in the second run; NaN if that is unknown. */
double tr_drift(const struct result *before, const struct result *after);

#endif
