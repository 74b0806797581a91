/* Weighs the parts of a change against each other, and against the whole. */
#include "tool/history/suspects.h"

#include <math.h>
#include <stdlib.h>

/* Shares: of the largest part, for a large one; of the whole, for a main part and for a rest that
 * matters; and of a part, for what a revert may leave of it. */
static const double large_share = 0.5, main_share = 0.4, least_rest = 0.1, left_by_revert = 0.25;

/* Of several like parts, a revert takes back the last. */
static bool lasts(const struct suspects *suspects, size_t at)
{
    double size = suspects->items[at].effect.size;
    size_t standing = 1;

    for (size_t i = at + 1; standing && i < suspects->count; i++) {
        double share = suspects->items[i].effect.size / size;

        standing += fabs(share - 1) < left_by_revert;
        standing -= fabs(share + 1) < left_by_revert;
    }
    return standing && size * suspects->whole.size > 0;
}

const struct suspect *tr_first_suspect(const struct suspects *suspects, double threshold)
{
    double largest = 0;

    for (size_t i = 0; i < suspects->count; i++)
        if (lasts(suspects, i))
            largest = fmax(largest, fabs(suspects->items[i].effect.size));
    for (size_t i = 0; i < suspects->count; i++) {
        double size = suspects->items[i].effect.size;

        if (lasts(suspects, i) && fabs(size) >= large_share * largest &&
            (fabs(expm1(size)) > threshold || size / suspects->whole.size >= main_share))
            return &suspects->items[i];
    }
    return NULL;
}

struct effect tr_unexplained(struct effect whole, const struct suspect *parts, size_t count)
{
    struct effect rest = whole;

    for (size_t i = 0; i < count; i++) {
        struct effect part = parts[i].effect;

        rest = (struct effect){rest.size - part.size, 1 / (1 / rest.weight + 1 / part.weight),
                               fmin(rest.freedom, part.freedom)};
    }
    return fabs(rest.size) > least_rest * fabs(whole.size) &&
                   tr_effect_is_real(rest, TR_SEARCH_ALPHA)
               ? rest
               : (struct effect){0};
}

bool tr_bears_out(const struct suspect *suspect, struct effect check)
{
    double size = suspect->effect.size;
    struct interval ratio = tr_effect_ratio(check, TR_SEARCH_ALPHA);

    return check.size * size > 0 && log(size > 0 ? ratio.high : ratio.low) / size > 0.5 &&
           tr_effect_is_real(tr_effect_pool(suspect->effect, check), TR_SEARCH_ALPHA);
}

void tr_suspect_free(struct suspect *suspect)
{
    free(suspect->good);
    free(suspect->changed);
    free(suspect->merge);
    tr_strings_free(&suspect->candidates);
}

void tr_suspects_free(struct suspects *suspects)
{
    for (size_t i = 0; i < suspects->count; i++)
        tr_suspect_free(&suspects->items[i]);
    free(suspects->items);
}
