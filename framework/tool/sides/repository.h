/* Reads the user's repository. Nothing here writes to it or to its working tree. */
#ifndef TR_SIDES_REPOSITORY_H
#define TR_SIDES_REPOSITORY_H

#include "base/error.h"
#include "os/git.h"

struct repository {
    char *root;   /* of the working tree */
    char *prefix; /* from there to the current folder; empty at the root */
};

/* The repository around the current folder. */
bool tr_repository_open(struct repository *repository, struct error *error);
void tr_repository_free(struct repository *repository);

/* Why git won't work in `folder`, for the caller to free: git's words; or, if another user owns the
 * repository, that cause and its cure. */
char *tr_git_refusal(const char *folder, bool *is_foreign);

/* The commit that a revision names, for the caller to free; or NULL, with the cause and the cure.
 */
char *tr_git_resolve(const struct repository *repository, const char *revision,
                     struct error *error);

#endif
