/* Brings an earlier build of the working tree up to date where it stands, if that is safe. */
#ifndef TR_SIDES_UPDATE_H
#define TR_SIDES_UPDATE_H

#include "tool/sides/build.h"
#include "tool/sides/snapshot.h"

enum work {
    WORK_NONE,    /* the build is whole, and up to date */
    WORK_COPY,    /* it read none of the files that have changed */
    WORK_COMPILE, /* meson or CMake need only build again */
    WORK_ALL      /* it starts from nothing but the shared objects */
};

/* Lists the sources with their digests, in the build's folder. */
bool tr_sources_record(const struct site *site, const struct snapshot *snapshot,
                       struct error *error);

/* What it takes to turn the build into one of `snapshot`, which has the same paths. */
enum work tr_update_plan(const struct site *site, const struct snapshot *snapshot);

/* Copies the changed files from the folder `taken`, and removes what was compiled from them. */
bool tr_update_apply(const struct site *site, const struct snapshot *snapshot, const char *taken,
                     struct error *error);

#endif
