/* A series in pieces, with steps between them that noise would rarely make. */
#ifndef TR_REPORT_CUTTING_H
#define TR_REPORT_CUTTING_H

#include "tool/report/pieces.h"

struct cutting {
    struct track track;
    double chance; /* how often noise alone may leave a step */
    struct piece *pieces;
    size_t count;
    double variance, freedom; /* of all the pieces' residuals */
    double wander;            /* how many values say as much as one, where neighbours are alike */
};

/* The track has four values or more. The caller frees the pieces. */
struct cutting tr_cut(struct track track, double chance);

/* The logarithm of the chance that noise gives such a change anywhere in the series. The change's
 * variance is `weight` times that of one value. */
double tr_chance_of_size(const struct cutting *cutting, double change, double weight);

double tr_jump_into(const struct piece *piece); /* from the one before it in its array */

#endif
