/* Geometric means of ratios. A family's cases share code, layouts and the machine's state, so their
 * errors need not cancel. So the bounds are the means of the cases' bounds, and hold whenever all
 * of those do. */
#include "tool/compare/means.h"

#include "base/index.h"
#include "base/memory.h"

#include <math.h>

/* Each case has one row here: that of its time, if it has one. The caller frees the array. */
static const struct change **row_of_each_case(const struct comparison *comparison, size_t *count)
{
    const struct change **rows = tr_alloc(comparison->change_count, sizeof(struct change *));
    TR_AUTO(index) cases = {0};

    *count = 0;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *row = &comparison->changes[i];
        size_t at = tr_index_add(&cases, row->name, *count);

        if (at == TR_ABSENT)
            rows[(*count)++] = row;
        else if (row->clock && (!rows[at]->clock || tr_same(rows[at]->metric, "wall.time")))
            rows[at] = row;
    }
    return rows;
}

/* Until it is finished, the ratio holds sums of logarithms. */
static void add_case(struct mean *mean, const struct change *row)
{
    if (!(row->ratio.estimate > 0) || !row->clock) {
        mean->left++;
        return;
    }
    mean->all_unchanged =
        (!mean->compared++ || mean->all_unchanged) && row->verdict == VERDICT_UNCHANGED;
    mean->ratio.estimate += log(row->ratio.estimate);
    mean->ratio.low += log(row->ratio.low);
    mean->ratio.high += log(row->ratio.high);
}

static struct mean finished(struct mean mean)
{
    double count = mean.compared ? (double)mean.compared : NAN;
    bool bounded = !isnan(mean.ratio.low + mean.ratio.high);

    mean.ratio = (struct interval){exp(mean.ratio.estimate / count),
                                   bounded ? exp(mean.ratio.low / count) : NAN,
                                   bounded ? exp(mean.ratio.high / count) : NAN};
    return mean;
}

struct mean tr_suite_mean(const struct comparison *comparison)
{
    size_t count;
    TR_AUTOFREE const struct change **rows = row_of_each_case(comparison, &count);
    struct mean mean = {0};

    for (size_t i = 0; i < count; i++)
        add_case(&mean, rows[i]);
    return finished(mean);
}

struct mean *tr_family_means(const struct comparison *comparison, size_t *count)
{
    size_t cases, found = 0;
    TR_AUTOFREE const struct change **rows = row_of_each_case(comparison, &cases);
    struct mean *means = tr_alloc(cases, sizeof *means);
    TR_AUTO(index) families = {0};

    for (size_t i = 0; i < cases; i++) {
        if (!rows[i]->family)
            continue;

        size_t at = tr_index_add(&families, rows[i]->family, found);
        struct mean *mean = &means[at == TR_ABSENT ? found++ : at];

        mean->family = rows[i]->family;
        add_case(mean, rows[i]);
    }
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (means[i].compared > 1)
            means[(*count)++] = finished(means[i]);
    return means;
}

struct mean *tr_moved_families(const struct comparison *comparison, size_t *count)
{
    size_t all;
    struct mean *means = tr_family_means(comparison, &all);

    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!means[i].all_unchanged && (means[i].ratio.low > 1 || means[i].ratio.high < 1))
            means[(*count)++] = means[i];
    return means;
}
