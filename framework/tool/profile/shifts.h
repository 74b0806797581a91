/* The functions of two profiles, each with its change. */
#ifndef TR_PROFILE_SHIFTS_H
#define TR_PROFILE_SHIFTS_H

#include "profile/profile.h"

struct shift {
    const struct profiled *sides[2]; /* one may be NULL */
    double values[2];                /* for an iteration */
    double noise;                    /* of their difference, by the chance of sampling alone */
    size_t group; /* the position of the one that it is counted with, or its own */
};

struct shifts {
    struct shift *items;
    size_t count;
};

static inline double tr_change_of(const struct shift *shift)
{
    return shift->values[1] - shift->values[0];
}

static inline const struct profiled *tr_either_side(const struct shift *shift)
{
    return shift->sides[shift->sides[1] != NULL];
}

/* Groups the functions between which time has only moved, as one was inlined, split or renamed. */
void tr_group_shifts(struct shifts *shifts);

#endif
