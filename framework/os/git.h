/* Asks git. Nothing here writes to a repository or to its working tree. */
#ifndef TR_OS_GIT_H
#define TR_OS_GIT_H

#include "base/text.h"

/* For a command's settings: what a git hook inherits, which would point every git at one place. */
#define TR_WITHOUT_GIT "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"

/* What git prints when run in `folder`, trimmed, for the caller to free; or NULL if it fails. */
char *tr_git(const char *folder, const char *const *words);
/* The same in pieces, as from tr_child_list. */
struct strings tr_git_pieces(const char *folder, const char *const *words, const char *separators);

/* The commit checked out in `folder`, for the caller to free; or NULL. As for `git describe`, the
 * checkout is dirty if a tracked file differs from that commit. */
char *tr_git_head(const char *folder, bool *dirty);

/* Whether the checkout around `folder` may have made the executable, as it stands: it has a file of
 * the name of `source`, and none of its commit's files has been written since the link. */
bool tr_git_may_have_made(const char *folder, const char *executable, const char *source);

#endif
