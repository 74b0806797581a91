/* Gives a copy a .git of its own, so that a build which asks git gets its own side's answer. */
#ifndef TR_SIDES_OWN_GIT_H
#define TR_SIDES_OWN_GIT_H

#include "tool/sides/snapshot.h"

/* Makes it in `folder`/tree, and in each submodule. */
bool tr_own_git_write(const struct snapshot *snapshot, const char *folder, struct error *error);

#endif
