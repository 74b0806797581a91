/* Copies one side's sources, submodules included, into a folder of tare's own. */
#ifndef TR_BUILD_SNAPSHOT_H
#define TR_BUILD_SNAPSHOT_H

#include "tool/build/repository.h"

struct snapshot {
    uint64_t digest;       /* of every path and its contents */
    bool mentions_tare;    /* some file names tare.h */
    struct strings absent; /* submodules left empty, as they were never checked out */
};

/* Fills the new folder `tree` from the commit, or from the working tree if that is NULL. It may
 * leave files beside the folder, whose names start with the folder's. */
bool tr_snapshot_take(const struct repository *repository, const char *commit, const char *tree,
                      struct snapshot *snapshot, struct error *error);

#endif
