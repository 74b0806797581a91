/* The state that a core was in, as the probes show it, and what a case costs in such a state. */
#ifndef TR_STATS_STATES_H
#define TR_STATS_STATES_H

#include "os/probe.h"

#include <tare/base.h>

/* A state is so many positive numbers in a row: the ns that a multiply took, which tell the clock
 * rate; and the time of each other probe in multiplies, which rises as the core is disturbed. */
enum { STATE_MULTIPLY, STATE_WIDE, STATE_BRANCH, STATE_MEMORY, TR_STATE_SIZE };

/* Each probe's median, over those that have a time; NaN without any. */
struct probes tr_median_probes(const struct probes *probes, size_t count);

/* The largest fraction by which any probe differs between two states, the clock rate aside. */
double tr_state_distance(const double *a, const double *b);

/* A number that orders states, from the least disturbed. */
double tr_disturbance(const double *state);

/* What `count` values, each measured in its own state, lead one to expect in another: the median of
 * the nearest few. Times are first brought to that state's clock rate. */
double tr_expected_in(const double *state, const double *values, const double *states, size_t count,
                      bool are_times);

#endif
