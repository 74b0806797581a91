/* How far each pair of a comparison looks for rare costs. */
#ifndef TR_COMPARE_REACH_H
#define TR_COMPARE_REACH_H

#include "runner/round.h"

/* Starts zeroed, for one case. */
struct reach_state {
    bool sizing;  /* the caller sets this while a rare cost gates the case */
    bool brief;   /* and this while the case gets only a brief look, which is for spikes alone */
    bool covered; /* short samples will do from now on */
    size_t coverings;
};

/* In seconds of loop time, for a case with that budget. */
double tr_paired_reach(double budget);

/* Fills the next round's `reach`, `sizing` and `cover`, after so many pairs of the two sides. */
void tr_plan_reach(struct reach_state *state, struct case_state *const sides[2], size_t pairs,
                   double budget, struct round *round);

#endif
