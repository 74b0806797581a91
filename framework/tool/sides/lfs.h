/* Gives a copy the data of its files in Git LFS, whatever the user's checkout has of them. */
#ifndef TR_SIDES_LFS_H
#define TR_SIDES_LFS_H

#include "tool/sides/copying.h"

/* The arguments with which git lists those files. */
#define TR_LIST_LFS "ls-files", "-z", ":(attr:filter=lfs)"

/* Replaces each of `paths` that is a pointer with its data, from the repository's store or else
 * from the remote. Those that stay pointers are added to the snapshot's. */
bool tr_lfs_fill(struct copying *copying, const struct module *part, const char *git_dir,
                 const struct strings *paths);

#endif
