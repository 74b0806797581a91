/* The checking pass: one iteration in a process of its own, with guards on its buffers. */
#ifndef TR_RUNNER_CHECK_H
#define TR_RUNNER_CHECK_H

#include "runner/agreement.h"
#include "runner/program.h"

/* Stores the digests of input and output in the result, and the output itself in `outputs` unless
 * that is NULL. False if the case is now over, or the run was interrupted. */
bool tr_check(struct case_state *the_case, struct outputs *outputs);

struct worker;
void tr_note_input(const struct worker *worker); /* stores only the digest of the input */

/* After both have been checked: fails a variant that disagrees with its baseline. */
void tr_check_variant(struct case_state *variant, const struct outputs *outputs,
                      const struct case_state *baseline, const struct outputs *reference);

#endif
