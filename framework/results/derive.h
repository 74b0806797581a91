/* Metrics that follow from counted ones: instructions per cycle, miss rates, cycles per byte. */
#ifndef TR_RESULTS_DERIVE_H
#define TR_RESULTS_DERIVE_H

#include "results/results.h"

/* Appends each metric whose inputs were measured and summarised, under the instrument that they
 * came from. `bytes` and `items` are what one iteration processes, or 0. Where the denominator is
 * zero, or on this CPU is not what its name says, the metric has a reason and no value. One that is
 * already there is left alone. */
void tr_derive_metrics(struct result *result, double bytes, double items);

/* Adds the metrics that one is made from; or itself, if it isn't derived. */
void tr_add_sources(const char *name, struct strings *sources);

#endif
