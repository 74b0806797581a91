/* Chooses the executables to compare. */
#ifndef TR_SIDES_CHOOSE_H
#define TR_SIDES_CHOOSE_H

#include "tool/sides/side.h"

/* Those that --bench names, or else all. */
enum fault tr_choose_new(const struct recipe *recipe, struct built_side *side, struct error *error);

/* Their counterparts, of which the old side may lack any. It has none unless it is `built`. Without
 * --bench it may have others too, which the new side is given as lacking. */
enum fault tr_choose_old(const struct recipe *recipe, struct built_side *side, bool built,
                         struct built_side *new_side, struct error *error);

#endif
