/* The pass for instruments that start workers under a launcher, such as a simulator. */
#ifndef TR_RUNNER_COUNT_H
#define TR_RUNNER_COUNT_H

#include "runner/program.h"

/* The available one with that id, or with NULL any; or NULL. */
const struct instrument_info *tr_counting_instrument(const struct program *program, const char *id);

/* Measures timed cases with each such instrument. Several cases are the same one in different
 * programs: they get equal batches and equally many processes. Rare costs are looked for in as many
 * iterations as took `reach` seconds when they were timed. */
void tr_count(struct case_state *const *cases, size_t count, double reach);

#endif
