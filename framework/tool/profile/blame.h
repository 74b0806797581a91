/* Sets two profiles against each other, and names the functions that account for a change. */
#ifndef TR_PROFILE_BLAME_H
#define TR_PROFILE_BLAME_H

#include "profile/profile.h"

/* `costs` has each side's ns an iteration, as timed; or is NULL for profiles of instructions. Files
 * are named as seen from the sides' `folders`, which may be NULL. */
void tr_blame(const struct profile profiles[2], const double *costs, const char *const folders[2],
              struct functions *functions);

#endif
