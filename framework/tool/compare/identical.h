/* Whether two sides are one and the same build, as after a change of comments. */
#ifndef TR_COMPARE_IDENTICAL_H
#define TR_COMPARE_IDENTICAL_H

#include "tool/compare/paired.h"

/* Compares the executables, and the libraries that their processes have loaded so far, as they lie
 * in memory. False if that can't be told. */
bool tr_builds_are_identical(const struct program_pair *pair);

/* After each round, as a case may load libraries that the survey didn't. */
void tr_check_new_libraries(struct program_pair *pair);

/* The one test of "same code": the builds are identical, and the case has been seen to start no
 * process and to unload no library, whose code would be unknown. */
struct paired_case;
bool tr_runs_same_code(const struct paired_case *the_case);

#endif
