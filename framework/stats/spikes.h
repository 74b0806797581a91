/* Batches that stand far above their neighbours, as a flush or a resize makes them. */
#ifndef TR_STATS_SPIKES_H
#define TR_STATS_SPIKES_H

#include <tare/base.h>

/* A spike is more than this many times its neighbours, which a busy sibling thread can't cause. */
#define TR_SPIKE 4

struct spikes {
    /* The values to average, from `first` up to `end`: whole periods, if the spikes have any. */
    size_t first, end;
    size_t count;  /* of spikes among those */
    double factor; /* by which they raise that average; NaN if their neighbours are 0 */
};

/* `values` are in the order of time, and there is one or more. */
struct spikes tr_find_spikes(const double *values, size_t count);

/* The mean of the values that are not TR_SPIKE times their median, over that median. */
double tr_ordinary_excess(const double *values, size_t count);

#endif
