/* Cuts a series into level segments: optimal partitioning under the biweight loss, after Fearnhead
 * and Rigaill, "Changepoint detection in the presence of outliers" (JASA, 2019). */
#ifndef TR_STATS_PARTITION_H
#define TR_STATS_PARTITION_H

#include <tare/base.h>

/* A value costs its squared distance from its level, up to the cap; and a step costs the penalty.
 */
struct loss {
    double cap, penalty;
};

struct level_segment {
    size_t start, end;
    double level; /* the mean of its values that cost less than the cap */
};

double tr_loss(struct loss loss, double distance);

/* The segments with the least cost, in order. `count` is at least 1. The caller frees them. */
struct level_segment *tr_partition(const double *values, size_t count, struct loss loss,
                                   size_t *segment_count);

#endif
