/* Sets two profiles against each other, and names the functions that account for a change. */
#ifndef TR_PROFILE_BLAME_H
#define TR_PROFILE_BLAME_H

#include "profile/profile.h"
#include "tool/compare/paired.h"

/* A profile may be looked at so many times as it grows, and they share the chance of an error. */
enum { TR_MOST_LOOKS = 4 };

/* With fewer pairs, the luck of processes is unknown. */
enum { TR_FEWEST_BLAMING_PAIRS = 4 };

/* `costs` has each side's ns an iteration, as timed; or is NULL for profiles of instructions. Adds
 * nothing and returns false if those that stand clear of the noise don't account for most of the
 * change. */
bool tr_blame(const struct profile profiles[2], const double *costs,
              const struct side_program sides[2], struct functions *functions);

/* For then: the hottest functions, and any others whose machine code changed. */
void tr_list_hottest(const struct profile profiles[2], const double *costs,
                     const struct side_program sides[2], struct functions *functions);

#endif
