/* What a search found, and which of it is the answer. */
#ifndef TR_HISTORY_SUSPECTS_H
#define TR_HISTORY_SUSPECTS_H

#include "base/text.h"
#include "tool/history/effect.h"

/* The chance that a look takes no change for a real one. */
#define TR_SEARCH_ALPHA 0.002

/* A part of the change, which lies between two commits that were compared. */
struct suspect {
    char *good, *changed;
    struct effect effect;
    struct strings candidates; /* the others that may have made it, and could not be told apart */
    char *merge;               /* that brought it from a branch; or NULL */
    bool by_merging;           /* it is a merge, and its branches don't have the change */
};

/* Starts zeroed. */
struct suspects {
    struct effect whole;   /* from the oldest commit to the newest */
    struct suspect *items; /* the oldest first */
    size_t count;
};

/* The first of the large parts that go the way of the whole and were not undone later. NULL if
 * there is none, or if it is both under `threshold` and a lesser part of the whole. */
const struct suspect *tr_first_suspect(const struct suspects *suspects, double threshold);

/* What the parts leave of the whole; all zero unless that is sure, and enough to matter. */
struct effect tr_unexplained(struct effect whole, const struct suspect *parts, size_t count);

/* Whether a further comparison of a suspect's two commits bears it out. */
bool tr_bears_out(const struct suspect *suspect, struct effect check);

void tr_suspect_free(struct suspect *suspect);
void tr_suspects_free(struct suspects *suspects);

#endif
