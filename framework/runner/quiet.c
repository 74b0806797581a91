/* Learns the idle ratio from every burst of probes. */
#include "runner/quiet.h"

#include "base/memory.h"
#include "results/results.h"
#include "stats/order.h"

#include <math.h>

/* Steady means that a burst's ratios lie within this factor, but for a few at each end. */
static const double steady_spread = 1.015;
enum { PROBES_PER_STRAY = 8 };

/* On an idle core a multiply takes as long as a whole number of adds, within this share, and a loop
 * turns once a cycle. A busy sibling thread spoils the first, or takes every other cycle of the
 * second. Some CPUs may never pass, so the test is dropped once it has refused MOST_DOUBTS steady
 * ratios. */
static const double whole_tolerance = 0.015, most_branch_cycles = 1.5;
enum { MOST_DOUBTS = 100, MOST_LOWER = TR_RECENT_BURSTS / 32 };

double tr_wide_ratio(struct probes probes)
{
    return probes.ns[PROBE_WIDE] / probes.ns[PROBE_MULTIPLY];
}

static bool is_steady(const struct probes *probes, size_t count)
{
    TR_AUTOFREE double *ratios = tr_alloc(count, sizeof *ratios);

    for (size_t i = 0; i < count; i++)
        ratios[i] = tr_wide_ratio(probes[i]);

    TR_AUTOFREE double *sorted = tr_sorted(ratios, count);
    size_t strays = count / PROBES_PER_STRAY;

    return sorted[count - 1 - strays] < steady_spread * sorted[strays];
}

void tr_state_of(struct probes medians, double *state)
{
    double multiply = medians.ns[PROBE_MULTIPLY];

    state[STATE_MULTIPLY] = multiply;
    state[STATE_WIDE] = tr_wide_ratio(medians);
    state[STATE_BRANCH] = medians.ns[PROBE_BRANCH] / multiply;
    state[STATE_MEMORY] = medians.ns[PROBE_MEMORY] / multiply;
}

/* Whether recent bursts had clearly lower ratios, so that `ratio` can't be the idle one. A few are
 * allowed, since a disturbed probe can read too low. */
static bool is_undercut(const struct quiet *quiet, double ratio)
{
    size_t lower = 0;

    for (const double *own = quiet->recent; own < quiet->recent + TR_RECENT_BURSTS; own++)
        lower += *own > 0 && *own < ratio && !tr_same_idle(*own, ratio);
    return lower > MOST_LOWER;
}

void tr_learn_state(struct quiet *quiet, const struct probes *probes, size_t count, double *state)
{
    struct probes medians = tr_median_probes(probes, count);
    double adds = medians.ns[PROBE_MULTIPLY] / medians.ns[PROBE_ADD];
    bool alone = fabs(adds / round(adds) - 1) < whole_tolerance &&
                 !(medians.ns[PROBE_BRANCH] >= most_branch_cycles * medians.ns[PROBE_ADD]);

    tr_state_of(medians, state);
    quiet->recent[quiet->bursts++ % TR_RECENT_BURSTS] = state[STATE_WIDE];
    if (is_undercut(quiet, quiet->idle))
        quiet->idle = 0;
    if (!(adds >= 1) || !is_steady(probes, count) || is_undercut(quiet, state[STATE_WIDE]))
        return;
    quiet->doubts += !alone && quiet->idle == 0;
    if ((alone || quiet->doubts > MOST_DOUBTS) &&
        (quiet->idle == 0 || state[STATE_WIDE] < quiet->idle)) {
        quiet->idle = state[STATE_WIDE];
        quiet->latency = round(adds);
    }
}

bool tr_is_quiet(const struct quiet *quiet, const double *state)
{
    return tr_same_idle(state[STATE_WIDE], quiet->idle);
}
