/* What two stored runs may differ by, beyond their processes' spread and the machine's drift. */
#ifndef TR_COMPARE_ALLOWANCE_H
#define TR_COMPARE_ALLOWANCE_H

#include "results/results.h"

/* Whether a case's two results rest on the same idle core. */
bool tr_both_quiet(const struct result *before, const struct result *after);

/* The side that is quiet while the other isn't, or was less so; or NULL. */
const struct result *tr_quieter(const struct result *before, const struct result *after);

/* Widens the ratio of a time, or of a rate, for a neighbour that only one side had; or, if neither
 * had, for the luck of their links. */
struct interval tr_allow_for_state(struct interval ratio, const struct result *before,
                                   const struct result *after, bool is_rate, bool same_link);

/* Widens a ratio of amortised costs for what a run can miss of them. */
struct interval tr_allow_for_rare_costs(struct interval ratio, const struct result *old_case,
                                        const struct metric *before, const struct result *new_case,
                                        const struct metric *after);

#endif
