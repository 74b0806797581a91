/* Whether two sides are one and the same build, as after a change of comments. */
#ifndef TR_COMPARE_IDENTICAL_H
#define TR_COMPARE_IDENTICAL_H

#include "tool/compare/paired.h"

/* Compares the executables, and the libraries that their processes have loaded so far, as they lie
 * in memory. False if that can't be told. */
bool tr_builds_are_identical(const struct program_pair *pair);

#endif
