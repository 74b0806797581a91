/* A round: one fresh worker for each of some cases, taking turns at batches on the same CPU. */
#ifndef TR_RUNNER_ROUND_H
#define TR_RUNNER_ROUND_H

#include "runner/program.h"

/* What the rounds of one run share. */
struct run_state {
    uint64_t order;  /* the random state that orders the turns */
    double patience; /* the seconds that each case brought, to wait for a quiet core */
    double reserve;  /* the part of those that no other case can take */
    double pool;     /* what is left of all the rest */
};

struct run_state tr_run_state(const struct run_options *options, size_t cases,
                              double default_patience);

struct round {
    struct run_state *run;
    size_t layout;
    double seconds;       /* real time for all of it, set-up included and waiting not */
    double least_seconds; /* for sampling, however long the set-up took */
    bool brief;           /* enough quiet samples end it sooner than either */
    double reach;         /* seconds of loop time in which to look for rare costs, or 0 */
    bool sizing;          /* one has been found already */
    double cover;         /* seconds of loop time that the samples must span, or 0 */
    double most_warm_up;  /* seconds */
    double batch_target;  /* ns */
    double too_long;      /* see struct calibration */
    bool paired;          /* two sides of one case, which get equal batches */

    /* Set to seconds: for a quiet core, and for all else had it taken as few samples as it could.
     */
    double waited, least_cost;
};

/* Cases that are over are left out. Each of the others gains a process or comes to be over, unless
 * the run is interrupted. */
void tr_round(struct case_state *const *cases, size_t count, struct round *round);

#endif
