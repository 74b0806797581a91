/* Checks that two built sides differ by their sources and by nothing else. */
#ifndef TR_SIDES_FAIRNESS_H
#define TR_SIDES_FAIRNESS_H

#include "tool/sides/side.h"

/* Fails if a file of Git LFS is data on one side and a pointer on the other. */
bool tr_check_data(const struct built_side *old_side, const struct built_side *new_side,
                   tr_teller *tell, struct error *error);

/* Once both are built. Fails if it read a file outside its copy that changed after it began. */
bool tr_check_inputs(const struct built_side *side, struct error *error);

/* Once both have their facts. Tells if sides that were to be built differently seem not to be. */
void tr_check_variations(const struct built_side *old_side, const struct built_side *new_side,
                         tr_teller *tell);

#endif
