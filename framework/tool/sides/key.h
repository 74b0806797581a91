/* Digests all that can be known beforehand to steer a build, for the key of its cache entry. */
#ifndef TR_SIDES_KEY_H
#define TR_SIDES_KEY_H

#include "tool/sides/build.h"
#include "tool/sides/snapshot.h"

/* The tools, the variables that they obey, those given for one side, and the CPU. */
uint64_t tr_tools_digest(const struct compilers *compilers, const struct strings *given);

/* Adds the recipe and the files that it names, and what pkg-config knows. */
uint64_t tr_recipe_digest(uint64_t hash, const struct recipe *recipe);

/* The paths of one side's sources, which lie in `tree`, its build files, and the variables that
 * those name. */
uint64_t tr_shape_digest(const struct recipe *recipe, const struct snapshot *snapshot,
                         const char *tree);

#endif
