/* What is said of a comparison as a whole: how its sides differ, and what evidence it lacks. */
#ifndef TR_COMPARE_WHOLE_H
#define TR_COMPARE_WHOLE_H

#include "tool/compare/judge.h"

/* After all rows: takes the contexts and names their differences, and says what is missing. A
 * shard isn't faulted for what other shards may have. */
void tr_judge_whole(struct comparison *comparison, const struct rules *rules,
                    const struct results *before, const struct results *after);

/* Adds to `missing` each metric of `wanted` that no case compared, or that nothing was compared.
 * With the new side's results, which may be NULL, it lists the metrics that there are. */
void tr_find_missing(struct comparison *comparison, const struct strings *wanted,
                     const struct results *after);

#endif
