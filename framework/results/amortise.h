/* Decides whether a metric's whole cost differs from its median. */
#ifndef TR_RESULTS_AMORTISE_H
#define TR_RESULTS_AMORTISE_H

#include "results/results.h"

/* By how much a whole cost must differ. The system's ticks alone add some 2% to a mean time. */
#define TR_COUNT_MARGIN 0.01
#define TR_TIME_MARGIN 0.05

enum { TR_ENOUGH_VOTES = 3 };
size_t tr_votes_cast(struct votes votes);

/* Fills the summary from the samples, and the amortised cost from the wholes and their votes. */
void tr_metric_summarise(struct metric *metric);

/* Whether any metric has one; and whether most of the votes on some metric point to one. */
bool tr_has_rare_cost(const struct result *result);
bool tr_may_have_rare_cost(const struct result *result);

/* What a verdict or a history rests on: the amortised cost if there is one, or else the median. */
double tr_metric_cost(const struct metric *metric);
struct interval tr_metric_cost_interval(const struct metric *metric); /* at 95% */

#endif
