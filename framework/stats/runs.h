/* The change between two runs that were taken apart, on a machine whose speed changes. All is in
 * logarithms: of the values, of the result, and of `luck`, by which the two links may differ. */
#ifndef TR_STATS_RUNS_H
#define TR_STATS_RUNS_H

#include "stats/interval.h"
#include "stats/series.h"

/* Other load seldom slows a case by more than this factor. */
enum { TR_MOST_SLOWDOWN = 4 };

/* A run's bursts, by process: a positive value for each, and a state (see stats/states.h). */
struct burst_series {
    const struct series *values, *states;
};

/* The change from pairs of processes that met the same state. It is NaN with none, and has no
 * bounds with very few. The values vary as the clock's period to this `power`: 1 for a time, -1 for
 * a rate, 0 for a count. */
struct interval tr_matched_change(struct burst_series a, struct burst_series b, int power,
                                  double luck, double alpha);

/* From one value for each process, and no knowledge of the machine. */
struct interval tr_unmatched_change(const double *a, size_t a_count, const double *b,
                                    size_t b_count, double luck, double alpha);

#endif
