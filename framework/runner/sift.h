/* Makes one process's samples, and its whole cost, out of a worker's batches. */
#ifndef TR_RUNNER_SIFT_H
#define TR_RUNNER_SIFT_H

#include "runner/worker.h"

struct sifted {
    double *samples; /* only the quiet ones, if the worker has enough; the caller frees them */
    size_t count;
    double whole; /* with rare costs spread over all iterations; NaN unless it looked for them */
    struct votes vote;
    uint64_t period; /* iterations between two of those, or 0 */
};

/* `metric` has a value for each batch. */
struct sifted tr_sift(const struct worker *worker, const struct worker_metric *metric);

/* The medians of the looks beside those samples. */
struct look tr_sift_looks(const struct worker *worker);

/* The iterations in which it looked for rare costs, or 0. */
uint64_t tr_sift_reach(const struct worker *worker);

#endif
