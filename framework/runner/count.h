/* The pass for instruments that start workers under a launcher, such as a simulator. */
#ifndef TR_RUNNER_COUNT_H
#define TR_RUNNER_COUNT_H

#include "runner/program.h"

/* The available one with that id, or with NULL any; or NULL. */
const struct instrument_info *tr_counting_instrument(const struct program *program, const char *id);

/* Measures timed cases with each such instrument. Several cases are the same one in different
 * programs: they get equal batches and equally many processes. `long_run` is the seconds that their
 * timed one was given, or 0. */
void tr_count(struct case_state *const *cases, size_t count, double long_run);

/* The iterations of a long run under a launcher, for a case that counts so much in one. */
uint64_t tr_counted_long_run(double count, double long_run);

#endif
