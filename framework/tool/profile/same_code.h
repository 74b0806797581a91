/* Whether a case ran the same machine code on both sides, addresses aside. */
#ifndef TR_PROFILE_SAME_CODE_H
#define TR_PROFILE_SAME_CODE_H

#include "profile/profile.h"

/* False if that is not certain. */
bool tr_ran_same_code(const struct profile profiles[2]);

/* Whether a function has much of one side's time and none of the other's, as when data chooses it.
 */
bool tr_ran_other_functions(const struct profile profiles[2]);

#endif
