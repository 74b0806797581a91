/* Gives a copy a .git of its own, so that a build which asks git gets its own side's answer. */
#ifndef TR_SIDES_OWN_GIT_H
#define TR_SIDES_OWN_GIT_H

#include "tool/sides/snapshot.h"

/* Makes or renews it in `folder`/tree, and in each submodule. */
bool tr_own_git_write(const struct snapshot *snapshot, const char *folder, struct error *error);

/* Adds the files of it that every git command reads, as paths from the tree. */
void tr_own_git_files(const struct snapshot *snapshot, struct strings *paths);

/* A digest of what git's answers depend on: commits, branches, tags, and whether there are changes.
 * The caller frees it. */
char *tr_own_git_state(const struct snapshot *snapshot);

/* Whether the build in `folder` has read any of it. */
bool tr_own_git_was_read(const struct snapshot *snapshot, const char *folder);

#endif
