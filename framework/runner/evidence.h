/* What a run could not measure, as messages for the user. */
#ifndef TR_EVIDENCE_H
#define TR_EVIDENCE_H

#include "runner/program.h"

/* After the survey: a line for each optional instrument that is unavailable, and for a sanitizer.
 */
void tr_evidence_remarks(const struct program *program, struct strings *remarks);

/* After the run: each instrument or event that the user named and didn't get, with the cure. */
void tr_evidence_missing(const struct program *program, struct strings *missing);

#endif
