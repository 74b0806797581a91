/* A round: one fresh worker for each of some cases, taking turns at batches on the same CPU. */
#ifndef TR_RUNNER_ROUND_H
#define TR_RUNNER_ROUND_H

#include "runner/program.h"

struct round {
    size_t layout;
    double seconds;       /* real time for all of it, set-up included */
    double least_seconds; /* for sampling, however long the set-up took */
    double most_warm_up;  /* seconds */
    double batch_target;  /* ns */
    double patience;      /* see struct calibration */
    bool equal_batches;
    bool probe;      /* record the machine's speed beside the samples */
    uint64_t *order; /* the random state that orders the turns */

    double least_cost; /* set to the seconds that it would have taken with one sample */
};

/* Cases that are over are left out. Each of the others gains a process or comes to be over, unless
 * the run is interrupted. */
void tr_round(struct case_state *const *cases, size_t count, struct round *round);

#endif
