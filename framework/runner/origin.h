/* Where a benchmark executable comes from: its own path and arguments, and its commit. */
#ifndef TR_ORIGIN_H
#define TR_ORIGIN_H

#include "results/context.h"
#include "support/error.h"
#include "support/text.h"

/* What starts this program again as it was started. The arguments are the real ones, and not those
 * that its main passed on. */
bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error);

/* Adds commit and dirty, from the git checkout that holds the executable or else the working
 * directory. Without one, or without git, it adds nothing. */
void tr_context_add_commit(context **facts, const char *executable);

#endif
