/* Digests all that can be known beforehand to steer a build, for the key of its cache entry. */
#ifndef TR_BUILD_KEY_H
#define TR_BUILD_KEY_H

#include "tool/build/build.h"
#include "tool/build/snapshot.h"

/* What both sides share: the recipe and the files that it names, the tools, the variables that they
 * obey, what pkg-config knows, and the CPU. */
uint64_t tr_setting_digest(const struct recipe *recipe, const struct compilers *compilers);

/* One side's sources, which lie in `tree`, and the variables that its build files name. */
uint64_t tr_sources_digest(const struct recipe *recipe, const struct snapshot *snapshot,
                           const char *tree);

#endif
