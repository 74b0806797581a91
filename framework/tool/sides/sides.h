/* Takes two revisions to executables that can be compared. It prints nothing, and may be used
 * often. */
#ifndef TR_SIDES_SIDES_H
#define TR_SIDES_SIDES_H

#include "tool/compare/paired.h"
#include "tool/sides/side.h"

/* What all builds share. */
struct builder {
    /* The caller fills these. */
    struct recipe recipe;
    struct variation variations[2]; /* of the old side and the new */
    struct strings suite_flags;
    uint64_t layouts;
    const char *cache_flag;
    bool rebuild;
    struct repository repository;
    tr_teller *progress;

    struct setting settings[2];
    struct strings suite; /* paths from the top of the repository */
    char *cache;
    uint64_t random;
};

struct sides {
    struct built_side old_side, new_side;
    struct cache_entry scratch; /* snapshots and layouts */
};

/* A NULL revision is the working tree. A commit that doesn't build is a WORK_FAULT. Free `sides`,
 * which starts zeroed, either way. */
enum fault tr_build_sides(struct builder *builder, const char *old_revision,
                          const char *new_revision, struct sides *sides, struct error *error);

/* The same for one revision, which becomes the new side. */
enum fault tr_build_one(struct builder *builder, const char *revision, struct sides *sides,
                        struct error *error);

/* Its layouts are linked as they are needed, through its linker. */
struct side_program tr_side_program(const struct built_side *side, size_t program);
void tr_sides_free(struct sides *sides);

/* Also trims the cache. */
void tr_builder_free(struct builder *builder);

#endif
