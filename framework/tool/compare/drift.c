/* Allows for drift. How closely a case follows the probe is unknown, from not at all to fully, so
 * the interval covers both. Fitting that within the runs doesn't work: the clock rate slows every
 * case and a busy sibling only some, and the probe can't tell them apart. */
#include "tool/compare/drift.h"

#include "stats/order.h"

#include <math.h>

struct interval tr_drifting_difference(struct run_logs a, struct run_logs b, double alpha)
{
    const double mad_to_sigma = 1.4826;
    struct interval interval = tr_difference_interval(a.values, a.count, b.values, b.count, alpha);
    double drift =
        a.probes && b.probes
            ? tr_difference_interval(a.probes, a.count, b.probes, b.count, alpha).estimate
            : 0;

    /* Not all drift shows in the probe. A run's processes share a few moments, so two runs may
     * differ by as much as those processes do, however many there are. */
    double unseen = mad_to_sigma * fmax(tr_mad(a.values, a.count), tr_mad(b.values, b.count));

    interval.low -= unseen + fmax(drift, 0);
    interval.high += unseen + fmax(-drift, 0);
    return interval;
}
