/* Rounds for cases that may not be able to live side by side, as when each needs one port. */
#ifndef TR_RUNNER_CLASH_H
#define TR_RUNNER_CLASH_H

#include "runner/round.h"

/* As tr_round. But if a case fails in its first round and then runs well alone, all the cases get
 * their `clash` set. From then on their processes run one after another. */
void tr_round_unless_clash(struct case_state *const *cases, size_t count, struct round *round);

#endif
