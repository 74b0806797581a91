/* Tells from the probes whether a worker had its core to itself.
 *
 * On an idle core the ratio of the wide loop to the multiplies holds steady, at a value that
 * depends on the CPU. A busy sibling thread raises it. So the idle ratio is the lowest that has
 * held steady, unless lower ones keep coming: then that was a steadily busy sibling.
 */
#ifndef TR_RUNNER_QUIET_H
#define TR_RUNNER_QUIET_H

#include "os/probe.h"
#include "stats/states.h"

enum { TR_RECENT_BURSTS = 256 };

/* Starts zeroed. */
struct quiet {
    double idle;    /* 0 until a ratio has held steady; it may fall later, or be withdrawn */
    double latency; /* of a multiply, in cycles; 0 until `idle` is first set */
    size_t doubts;  /* how often a steady ratio was refused before any was taken */
    double recent[TR_RECENT_BURSTS]; /* the last bursts' ratios, in a ring */
    size_t bursts;
};

/* Fills `state` from the medians of some probes. It is NaN without any. */
void tr_state_of(struct probes medians, double *state);

/* Fills `state` from the probes of a burst, and uses them to update the idle ratio. */
void tr_learn_state(struct quiet *quiet, const struct probes *probes, size_t count, double *state);

double tr_wide_ratio(struct probes probes);
bool tr_is_quiet(const struct quiet *quiet, const double *state);

#endif
