/* What two stored runs may differ by, beyond their processes' spread and the machine's drift. */
#ifndef TR_COMPARE_ALLOWANCE_H
#define TR_COMPARE_ALLOWANCE_H

#include "tool/compare/judge.h"

/* The factor by which a neighbour on the core may slow a case. */
#define TR_MOST_SLOWDOWN 3

/* Whether a case's two results rest on the same idle core. */
bool tr_both_quiet(const struct result *before, const struct result *after);

/* The side that is quiet while the other isn't, or was less so; or NULL. */
const struct result *tr_quieter(const struct result *before, const struct result *after);

/* The logarithm of what the same source may differ by, from where its code fell. */
double tr_link_luck(const struct case_sides *sides);

/* Widens the ratio of a time, or of a rate, for a neighbour that only one side had. */
struct interval tr_allow_for_neighbour(struct interval ratio, const struct case_sides *sides,
                                       bool is_rate);

/* Widens a ratio of amortised costs for what a run can miss of them. */
struct interval tr_allow_for_rare_costs(struct interval ratio, const struct result *old_case,
                                        const struct metric *before, const struct result *new_case,
                                        const struct metric *after);

#endif
