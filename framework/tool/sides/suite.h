/* The paths of --suite, which every side takes from the working tree. */
#ifndef TR_SIDES_SUITE_H
#define TR_SIDES_SUITE_H

#include "tool/sides/repository.h"

/* Checks what the user gave, and adds each as a path from the top of the repository. */
bool tr_suite_resolve(const struct repository *repository, const struct strings *given,
                      struct strings *suite, struct error *error);

/* Whether `path` is one of the suite's or lies in one; and whether one lies in `folder`. */
bool tr_suite_has(const struct strings *suite, const char *path);
bool tr_suite_is_below(const struct strings *suite, const char *folder);

/* Removes a copy's own version of the suite, and whatever stands in the way of the new one. */
void tr_suite_clear(const struct strings *suite, const char *tree);

#endif
