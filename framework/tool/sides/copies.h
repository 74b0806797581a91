/* Gives each side a clean copy, and builds the copies at once. Only ccache outlasts a command. */
#ifndef TR_SIDES_COPIES_H
#define TR_SIDES_COPIES_H

#include "tool/sides/side.h"

/* Takes the side's snapshot, unless the builder has a copy of its commit. The first folder with
 * each `name` gets that name. All are equally long. */
bool tr_copy_open(struct builder *builder, struct built_side *side, const char *name,
                  struct error *error);

/* Starts the side's build, unless that has been done. */
bool tr_copy_start(const struct builder *builder, const struct built_side *side,
                   struct error *error);

/* Waits for the side's build, while the others go on too. */
void tr_copy_await(const struct builder *builder, const struct built_side *side);

void tr_copies_drop(struct builder *builder,
                    bool removing); /* with `removing`, their folders too */

/* Where the working tree is kept for TR_LAST. The caller frees it. */
char *tr_last_path(const struct builder *builder);
void tr_keep_as_last(const struct builder *builder, const struct built_side *side);

#endif
