/* The state that a core was in, as the probes show it, and what a case costs in such a state. */
#ifndef TR_STATS_STATES_H
#define TR_STATS_STATES_H

#include "os/probe.h"

#include <tare/base.h>

/* A state is an array of TR_STATE_SIZE positive numbers. The first is the ns that a multiply took,
 * which tells the clock rate. The rest are the other probes' times divided by the first, and rise
 * as the core is disturbed. */
enum { STATE_MULTIPLY, STATE_WIDE, STATE_BRANCH, STATE_MEMORY, TR_STATE_SIZE };

/* Each probe's median, over those that have a time; NaN without any. */
struct probes tr_median_probes(const struct probes *probes, size_t count);

/* The largest fraction by which any probe differs between two states, the clock rate aside. */
double tr_state_distance(const double *a, const double *b);

/* A number that orders states, from the least disturbed. */
double tr_disturbance(const double *state);

enum { TR_NEIGHBOURS = 7 };

/* The value to expect in `state`, given `count` values and the `states` that they were measured in:
 * the median of the TR_NEIGHBOURS nearest. Times are first scaled to the clock rate of `state`. */
double tr_expected_in(const double *state, const double *values, const double *states, size_t count,
                      bool are_times);

#endif
