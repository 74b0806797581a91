/* Compares two programs by running them side by side. */
#ifndef TR_COMPARE_PAIRED_H
#define TR_COMPARE_PAIRED_H

#include "runner/schedule.h"
#include "tool/compare/judge.h"

struct paired {
    /* The caller fills these. Both programs are surveyed; the old one may have no cases. */
    struct program *before, *after;
    const struct rules *rules;

    struct paired_case *cases;
    size_t case_count;
    struct shard shard;
    double alpha; /* for each interval */
    bool in_common, complete;
};

/* Picks the cases, and returns how many all shards have together. */
size_t tr_paired_choose(struct paired *paired);

/* Measures until every verdict is clear, the time is spent, or the run is interrupted. */
void tr_paired_run(struct paired *paired, tr_progress *progress, void *owner);

/* Fills an empty comparison from what has been measured so far. */
void tr_paired_judge(struct paired *paired, struct comparison *comparison);

void tr_paired_free(struct paired *paired);

#endif
