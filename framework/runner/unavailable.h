/* What a run could not measure, as messages for the user. */
#ifndef TR_RUNNER_UNAVAILABLE_H
#define TR_RUNNER_UNAVAILABLE_H

#include "runner/program.h"

/* After the survey: a line for each instrument or event that is unavailable and was not asked for
 * by name, and for a sanitizer. */
void tr_find_remarks(const struct program *program, struct strings *remarks);

/* After the run: each instrument or event that the user named and didn't get, with the cure. */
void tr_find_unavailable(const struct program *program, struct strings *all);

#endif
