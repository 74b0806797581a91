/* One side of a comparison of commits, as it goes from a revision to executables. */
#ifndef TR_BUILD_SIDE_H
#define TR_BUILD_SIDE_H

#include "tool/build/build.h"
#include "tool/build/cache.h"
#include "tool/build/layouts.h"
#include "tool/build/snapshot.h"

struct built_program {
    char *name; /* the same on both sides, and unique on each */
    char *path; /* relative to site.output; NULL if the old side lacks it */
    struct layouts layouts;
    struct strings libraries; /* as built; a layout has its own copies beside its executable */
};

struct built_side {
    const struct repository *repository;
    const char *label;
    char *commit;   /* or for the working tree, the commit that it is based on; or NULL */
    bool is_commit; /* and not the working tree */
    bool dirty;
    struct snapshot snapshot;
    struct cache_entry entry;
    struct site site;
    struct built_program *programs; /* in the same order on both sides */
    size_t program_count;
};

/* Told what is being done, and what is doubtful. */
typedef void tr_teller(const char *format, ...) TARE_PRINTF_(1, 2);

#endif
