/* A round: one fresh worker for each of some cases, taking turns at batches on the same CPU. */
#ifndef TR_RUNNER_ROUND_H
#define TR_RUNNER_ROUND_H

#include "runner/budget.h"

/* What the rounds of one run share. */
struct run_state {
    uint64_t order; /* the random state that orders the turns */
    bool disturbed; /* the last round's core was not quiet, so the next tries another */
};

struct run_state tr_run_state(const struct run_options *options);

struct round {
    struct run_state *run;
    struct budget budget;
    size_t layout;  /* the rounds of its kind before it, which picks the layout */
    bool paired;    /* two sides of one case, which get equal batches */
    bool long_run;  /* each worker makes a long run, and takes no samples */
    double seconds; /* otherwise, the round's real time; each worker gets at least one burst */
    double share;   /* a busy core lengthens it to no more than so many seconds; or 0 for any */
    uint64_t until; /* a long run's iterations; or 0 if the budget gives its length */

    double least_cost; /* set to the seconds that the round would have taken with one burst */
};

/* Cases that are over are left out. Each of the others gains a process or a long run, or comes to
 * be over, unless the run is interrupted. */
void tr_round(struct case_state *const *cases, size_t count, struct round *round);

#endif
