/* Allows for drift. How closely a case follows the probe is unknown, from not at all to fully, so
 * the interval covers both. Fitting that within the runs doesn't work: the clock rate slows every
 * case and a busy sibling only some, and the probe can't tell them apart. */
#include "tool/compare/drift.h"

#include "stats/order.h"

#include <math.h>

/* Quiet processes that spread by more than this are moved by something that no probe sees, such as
 * a neighbour in a shared cache. A run is too short to see all that it can do. */
static const double unexplained_spread = 0.1, unexplained_reach = 4;

/* Not all drift shows in the probe. A run's processes share a few moments, so two runs may differ
 * by as much as those processes do, however many there are. */
static double spread_of(struct run_logs run)
{
    const double mad_to_sigma = 1.4826;

    return mad_to_sigma * tr_mad(run.values, run.count);
}

static double unseen_in(struct run_logs quiet)
{
    double spread = spread_of(quiet);

    return spread > unexplained_spread && !quiet.amortised ? unexplained_reach * spread : spread;
}

static struct interval allow_for_drift(double estimate, double margin, struct run_logs a,
                                       struct run_logs b)
{
    double drift = a.probes && b.probes
                       ? tr_difference_interval(a.probes, a.count, b.probes, b.count, 0.05).estimate
                       : 0;

    return (struct interval){estimate, estimate - margin - fmax(drift, 0),
                             estimate + margin + fmax(-drift, 0)};
}

struct interval tr_drifting_difference(struct run_logs a, struct run_logs b, double alpha)
{
    struct interval plain = tr_difference_interval(a.values, a.count, b.values, b.count, alpha);

    return allow_for_drift(plain.estimate,
                           plain.high - plain.estimate + fmax(spread_of(a), spread_of(b)), a, b);
}

/* On a quiet core the three errors have separate causes, so they add as squares. */
struct interval tr_quiet_difference(struct run_logs a, struct run_logs b, double luck, double alpha)
{
    struct interval plain = tr_difference_interval(a.values, a.count, b.values, b.count, alpha);
    double unseen = fmax(unseen_in(a), unseen_in(b));

    return allow_for_drift(plain.estimate, hypot(hypot(plain.high - plain.estimate, unseen), luck),
                           a, b);
}
