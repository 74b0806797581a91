/* The pass for instruments that start workers under a launcher, such as a simulator. */
#ifndef TR_RUNNER_COUNT_H
#define TR_RUNNER_COUNT_H

#include "runner/program.h"

/* The available launcher instrument with that id, or any if `id` is NULL. NULL if there is none. */
const struct instrument_info *tr_counting_instrument(const struct program *program, const char *id);

/* Measures cases that have been timed, with each launcher instrument. If there are several, they
 * are one case in different programs, and get equal batches and equally many processes. `long_run`
 * is the seconds that their timed long run was given, or 0. */
void tr_count(struct case_state *const *cases, size_t count, double long_run);

/* The iterations of a long run under a launcher, for a case that counts `count` per iteration. */
uint64_t tr_counted_long_run(double count, double long_run);

#endif
