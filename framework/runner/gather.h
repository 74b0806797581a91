/* Chooses the processes that a case's result rests on. */
#ifndef TR_RUNNER_GATHER_H
#define TR_RUNNER_GATHER_H

#include "runner/program.h"

/* How many of its processes were quiet, by what is now known of the idle core. */
size_t tr_quiet_processes(const struct case_state *the_case);

/* Whether enough processes were calm enough to tell if it has a rare cost; or all that it has. */
bool tr_has_looked(const struct case_state *the_case);

/* Replaces the result's metrics and probes: with the quiet processes' if there are enough, and with
 * the cycles that those show; or else with all. */
void tr_gather(struct case_state *the_case);

#endif
