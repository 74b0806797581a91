/* Where a benchmark executable comes from: its own path and arguments, and its commit. */
#ifndef TR_OS_SELF_H
#define TR_OS_SELF_H

#include "base/error.h"
#include "base/text.h"
#include "results/context.h"

/* What starts this program again as it was started. The arguments are the real ones, and not those
 * that its main passed on. */
bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error);

/* Adds commit and dirty, from the git checkout that holds the executable or else the working
 * directory. Without one, or without git, it adds nothing. */
void tr_context_add_commit(context **facts, const char *executable);

#endif
