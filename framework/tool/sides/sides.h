/* Takes two revisions to executables that can be compared. It prints nothing, and may be used
 * often. */
#ifndef TR_SIDES_SIDES_H
#define TR_SIDES_SIDES_H

#include "tool/compare/paired.h"
#include "tool/sides/programs.h"

struct sides {
    struct built_side old_side, new_side;
    char *folder; /* of the layouts */
};

/* A NULL revision is the working tree, and the old one may be TR_LAST. A commit that doesn't build
 * is a WORK_FAULT. Free `sides`, which starts zeroed, either way. */
enum fault tr_build_sides(struct builder *builder, const char *old_revision,
                          const char *new_revision, struct sides *sides, struct error *error);

/* The same for one revision, which becomes the new side. */
enum fault tr_build_one(struct builder *builder, const char *revision, struct sides *sides,
                        struct error *error);

/* Its benchmark executables, and then its commands as one. Their layouts are linked as they are
 * needed, through the linker. */
size_t tr_side_program_count(const struct built_side *side);
struct side_program tr_side_program(const struct built_side *side, size_t at);
void tr_sides_free(struct sides *sides);
void tr_builder_free(struct builder *builder);

#endif
