/* Copies one side's sources, submodules included, into a folder of tare's own. */
#ifndef TR_SIDES_SNAPSHOT_H
#define TR_SIDES_SNAPSHOT_H

#include "base/index.h"
#include "tool/sides/repository.h"

/* Starts zeroed. Its paths lead from the top of the repository. */
struct snapshot {
    struct index index;      /* of every file and link, but for those in .git */
    bool mentions_suite;     /* some file names tare.h, or Google Benchmark's header */
    struct strings absent;   /* submodules left empty, as they were never checked out */
    struct strings pointers; /* files of Git LFS whose data could not be had */
    char *lfs_failure;       /* the quoted output of a download that failed; or NULL */
};

/* Fills the new folder `tree` from the commit; without one, from a folder that holds an `earlier`
 * snapshot with its .git; or else from the working tree. The paths of `suite` always come from the
 * working tree. It may leave files beside the folder. */
bool tr_snapshot_take(const struct repository *repository, const char *commit, const char *earlier,
                      const struct strings *suite, const char *tree, struct snapshot *snapshot,
                      struct error *error);
bool tr_snapshot_has(const struct snapshot *snapshot, const char *path);
void tr_snapshot_free(struct snapshot *snapshot);

#endif
