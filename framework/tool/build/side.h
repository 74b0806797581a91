/* Takes each side of `tare diff` from a revision to executables, saying what it does. */
#ifndef TR_BUILD_SIDE_H
#define TR_BUILD_SIDE_H

#include "tool/build/build.h"
#include "tool/build/cache.h"
#include "tool/build/layouts.h"
#include "tool/build/snapshot.h"

/* What the two sides share. */
struct diff {
    struct recipe recipe;
    uint64_t layouts;
    const char *cache_flag;
    bool rebuild;
    struct repository repository;
    struct compilers compilers;
    char *cache;
    struct cache_entry scratch; /* snapshots and layouts, removed at the end */
    uint64_t random;
};

struct diff_side {
    const char *name; /* "old" or "new" */
    const char *label;
    char *commit; /* NULL for the working tree */
    struct snapshot snapshot;
    struct cache_entry entry;
    struct site site;
    char *program; /* relative to site.output; NULL if the side has no benchmarks */
    struct layouts layouts;
};

/* Each returns an exit code, having explained any but 0. The new side is built first, with
 * `new_side` NULL, and the old side then follows its choice of executable. */
int tr_side_build(struct diff *diff, struct diff_side *side, const struct diff_side *new_side);
int tr_side_link(struct diff *diff, struct diff_side *side);

void tr_diff_side_free(struct diff_side *side);

#endif
