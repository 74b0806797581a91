/* Geometric means of a comparison's times, over the suite and over each family. */
#ifndef TR_COMPARE_MEANS_H
#define TR_COMPARE_MEANS_H

#include "tool/compare/comparison.h"

struct mean {
    const char *family;    /* the rows' own; NULL for the whole suite */
    size_t compared, left; /* cases: those with a ratio of times, and the others */
    bool all_unchanged;
    struct interval ratio; /* without bounds unless each of those has them */
};

struct mean tr_suite_mean(const struct comparison *comparison);

/* Of the families with two such cases or more, in the suite's order. The caller frees the array. */
struct mean *tr_family_means(const struct comparison *comparison, size_t *count);
/* Of those, each whose bounds exclude no change, and that has a case which is not unchanged. */
struct mean *tr_moved_families(const struct comparison *comparison, size_t *count);

#endif
