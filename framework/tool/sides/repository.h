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

/* Whether git won't work in `folder` because another user owns the repository. The error gets that
 * cause and its cure, or else git's own words. */
bool tr_git_distrusts(const char *folder, struct error *error);

/* The commit that a revision names, for the caller to free; or NULL, with the cause and the cure.
 */
char *tr_git_resolve(const struct repository *repository, const char *revision,
                     struct error *error);

#endif
