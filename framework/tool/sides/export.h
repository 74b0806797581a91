/* Writes out files that git has stored, with their submodules and their data in Git LFS. */
#ifndef TR_SIDES_EXPORT_H
#define TR_SIDES_EXPORT_H

#include "tool/sides/copying.h"

bool tr_export_commit(struct copying *copying, const struct module *part, const char *git_dir,
                      const char *commit);

/* `entries` are some of the index's, as `git ls-files --stage` prints them. */
bool tr_export_entries(struct copying *copying, const struct module *part, const char *git_dir,
                       const struct strings *entries);

#endif
