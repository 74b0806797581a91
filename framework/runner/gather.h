/* Makes a case's result from all that was measured of it. */
#ifndef TR_RUNNER_GATHER_H
#define TR_RUNNER_GATHER_H

#include "runner/program.h"

/* Whether the probes apply to the case, and too few of its processes have been quiet so far. */
bool tr_lacks_quiet(const struct case_state *the_case);

/* Replaces the result's metrics, probes and states. */
void tr_gather(struct case_state *the_case);

/* whole_cost.c: fills the wholes and the amortised cost of a metric that has its samples and
 * bursts. `totals` is what each long run measured. */
void tr_find_whole_cost(const struct case_state *the_case, const struct series *totals,
                        struct metric *metric);

#endif
