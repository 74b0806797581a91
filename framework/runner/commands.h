/* Rounds for cases whose iterations are runs of a command. */
#ifndef TR_RUNNER_COMMANDS_H
#define TR_RUNNER_COMMANDS_H

#include "runner/turns.h"

/* Warms up the commands that have not run yet, and learns their times and what they write. If they
 * are `paired`, it also decides whether the two can take turns. */
void tr_try_commands(struct case_state *const *cases, size_t count, bool paired);

/* As tr_round. The sides of a pair that can take turns do so, and only now and then run alone. */
void tr_command_round(struct case_state *const *cases, size_t count, struct round *round);

/* For tr_round: opens the workers, and has them alternate whole runs. */
void tr_take_runs(struct round_state *state);

/* Keeps the digest of a finished worker's output in its case, until two have differed. */
void tr_note_output(const struct worker *worker);

#endif
