/* One side of a comparison of commits, as it goes from a revision to executables. */
#ifndef TR_SIDES_SIDE_H
#define TR_SIDES_SIDE_H

#include "tool/sides/build.h"
#include "tool/sides/cache.h"
#include "tool/sides/layouts.h"
#include "tool/sides/setting.h"
#include "tool/sides/snapshot.h"
#include "tool/sides/update.h"

#include <jansson.h>

/* Told what is being done, and what is doubtful. */
typedef void tr_teller(const char *format, ...) TARE_PRINTF_(1, 2);

struct built_program {
    char *name;  /* the same on both sides, and unique on each */
    char *path;  /* relative to site.output; NULL if this side lacks it */
    char *built; /* its absolute path */
    json_t *facts;
    struct layouts layouts;
    struct strings libraries; /* as built; a layout has its own copies beside its executable */
};

struct built_side {
    const struct repository *repository;
    const struct strings *suite;
    struct setting *setting;
    tr_teller *tell;
    char *label;
    char *commit;   /* or for the working tree, the commit that it is based on; or NULL */
    bool is_commit; /* and not the working tree */
    bool dirty;
    struct snapshot snapshot;
    char *shape; /* as in struct compile */
    enum work work;
    bool failed; /* to build */
    struct cache_entry entry;
    struct cache_entry kept; /* its layouts, if they are to outlast the run */
    struct site site;
    struct built_program *programs; /* in the same order on both sides */
    size_t program_count;
};

#endif
