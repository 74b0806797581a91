/* Compares two programs by running them side by side. */
#ifndef TR_DUEL_H
#define TR_DUEL_H

#include "compare/judge.h"
#include "runner/schedule.h"

struct duel {
    /* The caller fills these. Both programs are surveyed; the old one may have no cases. */
    struct program *before, *after;
    const struct rules *rules;

    struct bout *bouts;
    size_t bout_count;
    struct shard shard;
    double alpha; /* for each interval */
    bool in_common, complete;
};

/* Picks the cases, and returns how many all shards have together. */
size_t tr_duel_choose(struct duel *duel);

/* Measures until every verdict is clear, the time is spent, or the run is interrupted. */
void tr_duel_run(struct duel *duel, tr_progress *progress, void *owner);

/* Fills an empty comparison from what has been measured so far. */
void tr_duel_judge(struct duel *duel, struct comparison *comparison);

void tr_duel_free(struct duel *duel);

#endif
