/* The hot functions of one build. */
#ifndef TR_PROFILE_HOT_H
#define TR_PROFILE_HOT_H

#include "profile/profile.h"

/* The heaviest first. The caller frees the array. */
const struct profiled **tr_profile_ranked(const struct profile *profile);

/* Says which stripped files hid the names of much of a profile. */
void tr_remark_on_unnamed(const struct profile *profile);

/* Profiles a case that has been timed, and gives its result the functions: by instructions if
 * Callgrind counted it, and otherwise by time. */
void tr_find_hot_functions(struct case_state *the_case, struct binaries *binaries);

#endif
