/* Links both sides of a program again in many layouts, with the project's shared libraries. */
#ifndef TR_SIDES_LAYOUTS_H
#define TR_SIDES_LAYOUTS_H

#include "tool/sides/relink.h"

/* Starts zeroed. */
struct layouts {
    struct relinks sides[2]; /* one that lacks the program has no links */
    const char *labels[2];   /* for errors */
    size_t count, linked;    /* the caller sets the first; they are linked in order */
    bool given;              /* by the user, that count stays */
    double seconds;          /* that the last one took */
};

/* Adds a side, from the records in the folder of its `build`. `folder` is for its layouts, and the
 * settings, as in struct command, must outlast them. */
bool tr_layouts_add(struct layouts *layouts, size_t side, const char *build, const char *program,
                    const char *folder, const char *const *settings, struct error *error);

/* Links the first layout, which shows the way in which each link can be repeated. */
bool tr_layouts_open(struct layouts *layouts, uint64_t seed, struct error *error);

bool tr_layouts_place_functions(const struct layouts *layouts);

/* For struct linker, given the layouts. It does nothing for a layout that is there. */
bool tr_layout_link(void *layouts, size_t layout, struct error *error);
void tr_layouts_free(struct layouts *layouts); /* and the pointer, which may be NULL */

#endif
