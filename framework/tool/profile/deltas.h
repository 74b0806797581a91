/* The functions of two profiles, each with its change. */
#ifndef TR_PROFILE_DELTAS_H
#define TR_PROFILE_DELTAS_H

#include "profile/profile.h"

struct delta {
    const struct profiled *sides[2]; /* one may be NULL */
    double values[2];                /* for an iteration */
    double noise;                    /* of their difference, by the chance of sampling alone */
    size_t group; /* the position of the one that it is counted with, or its own */
};

struct deltas {
    struct delta *items;
    size_t count;
};

static inline double tr_change_of(const struct delta *delta)
{
    return delta->values[1] - delta->values[0];
}

static inline const struct profiled *tr_either_side(const struct delta *delta)
{
    return delta->sides[delta->sides[1] != NULL];
}

/* Groups the functions between which time has only moved, as one was inlined, split or renamed. */
void tr_group_deltas(struct deltas *deltas);

#endif
