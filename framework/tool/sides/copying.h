/* What the steps of a snapshot share. */
#ifndef TR_SIDES_COPYING_H
#define TR_SIDES_COPYING_H

#include "tool/sides/snapshot.h"

/* A repository or one of its submodules, and where it goes. */
struct module {
    const char *checkout; /* in the user's working tree; it need not exist */
    const char *target;
    const char *name; /* its path from the top */
};

struct copying {
    struct snapshot *snapshot;
    char *scratch;   /* a folder for what git would otherwise write to the repository */
    char *downloads; /* the same for Git LFS, shared by both sides */
    char *log;
    size_t object_folders;
    const struct strings
        *suite; /* if set, only its paths are copied, even those that git ignores */
    struct error *error;
};

/* Adds the zero-ended words that a command prints. */
bool tr_git_list(struct copying *copying, const char *folder, const char *const *settings,
                 const char *const *words, struct strings *entries);

/* Where a checkout's repository is, for the caller to free; or NULL, with the error. */
char *tr_git_dir(struct copying *copying, const char *checkout);

/* The folder that has the objects and the settings, which all of a repository's worktrees share.
 * The caller frees it. */
char *tr_git_common_dir(const struct module *part, const char *git_dir);

/* own_git.c: gives the part's target a .git, after its submodules, so that a build which asks git
 * gets its own side's answer. `own` is from tr_own_objects, and `commit` is NULL for what the user
 * has checked out. */
bool tr_write_git(struct copying *copying, const struct module *part, const char *git_dir,
                  const char *own, const char *commit);

/* Adds settings that send the objects which git writes or fetches to a new folder, and makes the
 * part's target. Returns that folder, for the caller to free; or NULL. */
char *tr_own_objects(struct copying *copying, const struct module *part, struct strings *settings);
/* Lets git read the repository's objects through that folder. */
bool tr_borrow_objects(struct copying *copying, const struct module *part, const char *git_dir,
                       const char *own);

#endif
