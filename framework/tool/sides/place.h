/* Finds a side its place in the cache, and builds it there. */
#ifndef TR_SIDES_PLACE_H
#define TR_SIDES_PLACE_H

#include "tool/sides/side.h"

/* Opens the side's entry and site, and says in side->work what is left to do. `taken` holds its
 * snapshot, and may be moved. With `afresh`, which is a random number, nothing is used again. */
bool tr_place_open(const char *cache, struct built_side *side, const char *taken, uint64_t afresh,
                   struct error *error);

/* Does that work. If it fails, the entry goes when it is closed. */
bool tr_place_build(const char *cache, struct built_side *side, bool afresh, struct error *error);

#endif
