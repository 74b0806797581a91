/* The functions of two profiles, each with its change. */
#ifndef TR_PROFILE_SUSPECTS_H
#define TR_PROFILE_SUSPECTS_H

#include "profile/profile.h"

struct suspect {
    const struct profiled *sides[2]; /* one may be NULL */
    double values[2];                /* for an iteration */
    double noise;                    /* of their difference, by the chance of sampling alone */
    size_t group; /* the position of the one that it is counted with, or its own */
};

struct suspects {
    struct suspect *items;
    size_t count;
};

static inline double tr_change_of(const struct suspect *suspect)
{
    return suspect->values[1] - suspect->values[0];
}

static inline const struct profiled *tr_either_side(const struct suspect *suspect)
{
    return suspect->sides[suspect->sides[1] != NULL];
}

/* Groups the functions between which time has only moved, as one was inlined, split or renamed. */
void tr_group_suspects(struct suspects *suspects);

#endif
