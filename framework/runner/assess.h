/* Turns the samples so far into results: statistics, derived metrics, warnings and relations. */
#ifndef TR_RUNNER_ASSESS_H
#define TR_RUNNER_ASSESS_H

#include "runner/program.h"

/* One case's own, if it has changed. */
void tr_assess(struct case_state *the_case);

/* Every case's, with speed-ups, scaling and fits. */
void tr_assess_all(struct program *program);

/* Whether an assessed case could have had a quiet core, and had too little. */
bool tr_is_disturbed(const struct case_state *the_case);

/* Replaces the case's warnings. Its metrics are summarised already. */
void tr_warn(struct case_state *the_case);

#endif
