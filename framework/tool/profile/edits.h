/* Whether a function's source differs between the sides, where it has samples. */
#ifndef TR_PROFILE_EDITS_H
#define TR_PROFILE_EDITS_H

#include "tool/compare/paired.h"
#include "tool/profile/deltas.h"

/* False unless tare built both sides, and so has their sources. The delta is of split profiles. */
bool tr_was_edited(const struct delta *delta, const struct side_program sides[2]);

#endif
