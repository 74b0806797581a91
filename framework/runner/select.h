/* Picks the cases to run: by filter and tag, and then by shard. */
#ifndef TR_RUNNER_SELECT_H
#define TR_RUNNER_SELECT_H

#include "runner/program.h"

/* Call this before choosing. A --filter or --exclude that is the name of one of these cases is
 * quoted, so that it matches as plain text and not as a glob. */
void tr_quote_filters(struct run_options *options, const struct results *results);

/* Whether a case passes --filter, --exclude and --tag. */
bool tr_is_selected(const struct run_options *options, const char *name,
                    const struct strings *tags);

/* Chooses among `count` cases, setting chosen[i], and describes the shard if there is one. With
 * `baselines`, a chosen variant brings its baseline. Returns how many all shards have together. */
size_t tr_select(const struct run_options *options, struct case_state *const *cases, size_t count,
                 bool baselines, bool *chosen, struct shard *shard);

/* The same for a plain run, which drops the program's other cases. */
size_t tr_program_choose(struct program *program);

#endif
