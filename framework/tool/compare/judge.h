/* Gives verdicts: on a change, on a case, and on the comparison as a whole. */
#ifndef TR_COMPARE_JUDGE_H
#define TR_COMPARE_JUDGE_H

#include "tool/compare/comparison.h"
#include "tool/compare/rules.h"

/* The chance that any interval of a comparison misses, however many cases it has. */
#define TR_SUITE_ALPHA 0.02

/* One case on two sides. Either result may be NULL. */
struct case_sides {
    const struct result *before, *after;
    bool paired;
    size_t layouts;
    double alpha;
    const char *output_change; /* how its output changed, or NULL */
};

enum verdict tr_verdict(struct interval ratio, double threshold, enum tare_better better);

/* Whether more data could hardly change a row: its interval is clear of the threshold. */
bool tr_is_settled(const struct change *change);

/* Adds the names of the metrics that gate a case, as far as its results show them. */
void tr_gating_metrics(const struct rules *rules, const struct result *before,
                       const struct result *after, struct strings *metrics);

/* Adds a case's rows. */
void tr_judge_case(struct comparison *comparison, const struct rules *rules,
                   const struct case_sides *sides);

/* After all rows: copies the contexts and names their differences, and says what is missing. A
 * shard isn't faulted for what other shards may have. */
void tr_judge_whole(struct comparison *comparison, const struct rules *rules,
                    const struct results *before, const struct results *after);

/* Whether a row that gates is inconclusive. */
bool tr_has_doubt(const struct comparison *comparison);

#endif
