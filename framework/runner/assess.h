/* Turns the samples so far into results: statistics, derived metrics, warnings and relations. */
#ifndef TR_RUNNER_ASSESS_H
#define TR_RUNNER_ASSESS_H

#include "runner/program.h"

/* Updates one case's result, if its measurements or the machine's idle ratio have changed. */
void tr_assess(struct case_state *the_case);

/* Updates every case's result, and adds the speed-ups, scaling and fits. */
void tr_assess_all(struct program *program);

/* Whether the probes apply to an assessed case, but too few of its processes had a quiet core. */
bool tr_is_disturbed(const struct case_state *the_case);

/* Replaces the case's warnings. Its metrics are summarised already. */
void tr_warn(struct case_state *the_case);

#endif
