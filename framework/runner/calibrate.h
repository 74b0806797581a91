/* Finds how many iterations make a batch. It only decides: the caller runs the batches. */
#ifndef TR_RUNNER_CALIBRATE_H
#define TR_RUNNER_CALIBRATE_H

#include "runner/worker.h"

struct calibration {
    /* The caller fills these. All but `too_long` are in ns. */
    double target;         /* how long a batch should be, given a good clock */
    double overhead, tick; /* of the clock */
    double shortest;       /* the shortest batch that the instruments can measure */
    double too_long;       /* seconds: an iteration this long is not run again to be sure */

    uint64_t iterations; /* of the next batch; at the end, the answer */
    size_t batches;
    bool confirming;
    double growth; /* the factor by which the batch being confirmed fell short */
    double first_elapsed, last_elapsed;
    size_t falls;    /* how many batches in a row were clearly faster than the one before */
    bool reusable;   /* the last batch had the answer's size, and can be a sample */
    size_t warm_ups; /* how many of a process's first batches are not to be trusted */
};

enum calibrating { CALIBRATION_CONTINUES, CALIBRATION_DONE, CALIBRATION_CLOCK_STOPPED };

/* The ns below which a batch is clearly distorted by a clock with that cost and step. */
double tr_least_batch(double overhead, double tick);

/* Start with `iterations` at 1, and call after each batch. */
enum calibrating tr_calibrate(struct calibration *calibration, const struct batch *batch);

#endif
