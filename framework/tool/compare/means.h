/* Geometric means of a comparison's times, over the suite and over each family. */
#ifndef TR_COMPARE_MEANS_H
#define TR_COMPARE_MEANS_H

#include "tool/compare/comparison.h"

struct mean {
    const char *family;    /* the rows' own; NULL for the whole suite */
    size_t compared, left; /* cases: those with a ratio of times, and the others */
    bool all_unchanged;
    struct interval ratio; /* has bounds only if every compared case has them */
};

struct mean tr_suite_mean(const struct comparison *comparison);

/* The means of the families with at least two compared cases, in the suite's order. The caller
 * frees the array. */
struct mean *tr_family_means(const struct comparison *comparison, size_t *count);
/* As tr_family_means, but only those whose interval excludes 1, and that have a case which is not
 * unchanged. */
struct mean *tr_moved_families(const struct comparison *comparison, size_t *count);

#endif
