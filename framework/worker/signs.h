/* Signs that a loop's time won't hold in real use. */
#ifndef TR_WORKER_SIGNS_H
#define TR_WORKER_SIGNS_H

#include "protocol/channel.h"

/* Whether this thread has computed on a subnormal since the last call. */
bool tr_met_subnormals(void);

/* An experiment on single iterations. Each trial begins with work that either scrambles the branch
 * predictor or, as the control, only takes as long. */
enum { TR_TRIALS = 14, TR_TRIAL_LENGTH = 16, TR_EARLY_CALLS = 2 };

struct relearning {
    size_t done; /* iterations */
    uint64_t random, scramble_ns;
    bool has_settled; /* a later call was faster than the first trial's early ones */
    double times[TR_EARLY_CALLS][2][TR_TRIALS / 2]; /* the scrambled trials are the second */
    double factors[TR_TRIALS / 2]; /* of each of those, the first call's time over the last's */
};

/* These go round each iteration. The second says whether the experiment is worth going on with. */
void tr_relearning_begin(struct relearning *relearning);
bool tr_relearning_end(struct relearning *relearning, double nanoseconds);

/* Puts `learned`, if the time rests on what the predictor had learned. */
void tr_relearning_put(struct relearning *relearning, struct channel *channel);

#endif
