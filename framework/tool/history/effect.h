/* How far a metric moved between two commits, in a form that more measuring can add to. */
#ifndef TR_HISTORY_EFFECT_H
#define TR_HISTORY_EFFECT_H

#include "stats/interval.h"

/* In logarithms of new over old. All zero if nothing is known. */
struct effect {
    double size;
    double weight;  /* one over the square of its standard error */
    double freedom; /* of that error */
};

/* From a ratio's interval over `count` values, whose chance of a miss was at most `alpha`. A ratio
 * may be 0 or infinite. */
struct effect tr_effect_of(struct interval ratio, size_t count, double alpha);

struct effect tr_effect_pool(struct effect a, struct effect b);
double tr_effect_error(struct effect effect); /* infinite if nothing is known */
struct interval tr_effect_ratio(struct effect effect, double alpha);
bool tr_effect_is_real(struct effect effect, double alpha); /* its interval is clear of no change */
bool tr_effect_is_exact(struct effect effect);              /* as a count that never varied is */
bool tr_effect_involves_zero(struct effect effect);         /* so it has a sign, and no ratio */

#endif
