/* Two series whose samples were taken side by side, reduced to one value for each process pair. */
#ifndef TR_STATS_PAIRS_H
#define TR_STATS_PAIRS_H

#include "stats/interval.h"
#include "stats/series.h"

/* Whether every process of `a` has a partner in `b`. */
bool tr_are_paired(const struct series *a, const struct series *b);

/* The interval of b over a, or NaN if a pair has no positive values.
 *
 * Pair i used layout i % layouts. If there are several, the pairs of one share its luck, so they
 * are first reduced to one value. */
struct interval tr_paired_ratio(const struct series *a, const struct series *b, size_t layouts,
                                double alpha);

/* The interval of b less a, for values that may be zero or negative. */
struct interval tr_paired_difference(const struct series *a, const struct series *b, size_t layouts,
                                     double alpha);

#endif
