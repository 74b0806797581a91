/* The targets of a meson or CMake build that is configured. */
#ifndef TR_SIDES_TARGETS_H
#define TR_SIDES_TARGETS_H

#include "tool/sides/build.h"

/* Adds what to ask of ninja or `cmake --build`, leaving out the targets that the site lacks. */
void tr_find_goals(const struct site *site, const struct recipe *recipe, struct strings *goals);

/* Whether the site has every target that the recipe names. */
bool tr_check_targets(const struct site *site, const struct recipe *recipe, struct error *error);

#endif
