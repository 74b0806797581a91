/* The pass for instruments that measure single iterations, in workers of their own. */
#ifndef TR_RUNNER_SINGLES_H
#define TR_RUNNER_SINGLES_H

#include "runner/program.h"

/* Measures timed cases with each such instrument, for about so many seconds a case. Several cases
 * are the same one in different programs: they get equal batches, in pairs of processes. */
void tr_measure_singles(struct case_state *const *cases, size_t count, double seconds);

#endif
