/* The instructions of some functions on one side, each with its share and its source. */
#ifndef TR_PROFILE_LISTING_H
#define TR_PROFILE_LISTING_H

#include "profile/disassembly.h"
#include "profile/profile.h"
#include "profile/sources.h"
#include "results/functions.h"

struct listed {
    const struct symbol *symbol;
    const struct instruction *instruction; /* NULL for the heading of a part */
    const struct origin *origin;
    size_t jump; /* the line that it leads to, or TR_ABSENT */
    double share;
};

/* Starts zeroed. */
struct listing {
    struct listed *lines;
    size_t count;
    /* Of the first function, or its hottest line if it is inlined; or NULL. */
    const struct place *start;
};

/* Adds the function's parts that have samples, without padding; of a huge one, the hottest stretch.
 * Shares are of `whole`. */
void tr_listing_add(struct listing *listing, const struct profiled *function, double whole);

/* Gives the function the listing's file, as seen from `folder` or else from here, and its line. */
void tr_listing_locate(const struct listing *listing, const char *folder,
                       struct function *function);
void tr_listing_free(struct listing *listing);

/* assembly.c: gives the function the hot part of one listing, or of two side by side. */
void tr_add_assembly(struct function *function, const struct listing *listings, size_t count);

#endif
