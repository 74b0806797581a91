/* How much one metric moved between two sides, and how sure that is. */
#ifndef TR_ESTIMATE_H
#define TR_ESTIMATE_H

#include "results/results.h"

struct estimate {
    struct interval ratio;      /* new over old; NaN if the old value is 0 */
    struct interval difference; /* new less old, given only then */
};

/* From samples taken side by side. */
struct estimate tr_estimate_paired(const struct metric *before, const struct metric *after,
                                   size_t layouts, double alpha);

/* From two separate runs. For a time or a rate, `drift` is the logarithm of how far the machine's
 * speed is known to have moved between them, or 0; for a count it is NaN. */
struct estimate tr_estimate_stored(const struct metric *before, const struct metric *after,
                                   double drift, double alpha);

/* That logarithm, from the probes beside two cases; 0 if either has none. */
double tr_drift(const struct result *before, const struct result *after);

#endif
