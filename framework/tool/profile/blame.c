/* Works out each function's change, and keeps those that stand clear of the noise.
 *
 * A function's time is its share of the side's profile, times what an iteration took when it was
 * timed. So the machine's speed and the cost of sampling drop out, and the parts add up to the row.
 */
#include "tool/profile/blame.h"

#include "base/memory.h"
#include "profile/listing.h"
#include "tool/profile/deltas.h"

#include <math.h>

/* The chance of blaming any function by the luck of processes and layouts. Fewer pairs can't tell
 * that luck, so the chance of sampling, which always counts, must then be further off. */
static const double alpha = 0.02, noises = 3, noises_for_few_pairs = 4.5;
enum { FEWEST_PAIRS = 4, MOST_BLAMED = 5 };

static const double least_share_of_largest = 0.1, least_share_of_whole = 0.001;
static const double counted_share = 0.01; /* of the whole, for a function to take part of `alpha` */

struct blaming {
    const struct profile *profiles;
    const double *costs;
    double scales[2]; /* from a weight to a value for an iteration */
    struct deltas deltas;
};

struct group_sum {
    size_t group;
    double values[2], noise;
    double weights[2][TR_MOST_PROFILED];
};

static double sum_of(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void add_delta(struct blaming *blaming, const struct profiled *before,
                      const struct profiled *after)
{
    size_t at = blaming->deltas.count;
    struct delta *delta = TR_PUSH(blaming->deltas.items, blaming->deltas.count);

    *delta = (struct delta){.sides = {before, after}, .group = at};
    for (size_t side = 0; side < 2; side++) {
        if (!delta->sides[side])
            continue;
        delta->values[side] = fmax(delta->sides[side]->weight, 0) * blaming->scales[side];
        delta->noise =
            hypot(delta->noise, sqrt(delta->sides[side]->variance) * blaming->scales[side]);
    }
}

static void find_deltas(struct blaming *blaming)
{
    const struct profile *before = &blaming->profiles[0], *after = &blaming->profiles[1];

    for (size_t i = 0; i < after->count; i++)
        add_delta(blaming, tr_profile_find(before, after->functions[i].key), &after->functions[i]);
    for (size_t i = 0; i < before->count; i++)
        if (!tr_profile_find(after, before->functions[i].key))
            add_delta(blaming, &before->functions[i], NULL);
    tr_group_deltas(&blaming->deltas);
}

static struct group_sum *sum_groups(const struct deltas *deltas)
{
    struct group_sum *sums = tr_alloc(deltas->count, sizeof *sums);

    for (size_t i = 0; i < deltas->count; i++) {
        const struct delta *delta = &deltas->items[i];
        struct group_sum *sum = &sums[delta->group];

        sum->group = delta->group;
        sum->noise = hypot(sum->noise, delta->noise);
        for (size_t side = 0; side < 2; side++) {
            sum->values[side] += delta->values[side];
            for (size_t p = 0; delta->sides[side] && p < TR_MOST_PROFILED; p++)
                sum->weights[side][p] += delta->sides[side]->weights[p];
        }
    }
    return sums;
}

static double size_of(const struct group_sum *sum)
{
    return fabs(sum->values[1] - sum->values[0]);
}

static int largest_first(const void *first, const void *second)
{
    const struct group_sum *a = first, *b = second;

    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

/* An error in the row's ratio would move every function in proportion. Its own samples for an
 * iteration don't rest on that ratio, and must show at least half of the change. */
static bool own_samples_agree(const struct blaming *blaming, const struct group_sum *sum)
{
    double each[2], whole = 0;

    for (size_t side = 2; side-- > 0;) {
        const struct profile *profile = &blaming->profiles[side];
        double iterations = sum_of(profile->iterations, profile->processes);

        each[side] = sum_of(sum->weights[side], profile->processes) / iterations;
        whole = sum_of(profile->times, profile->processes) / iterations;
    }
    return (each[1] - each[0]) / whole * blaming->costs[0] / (sum->values[1] - sum->values[0]) >
           0.5;
}

static bool stands_clear(const struct blaming *blaming, const struct group_sum *sum, size_t rivals)
{
    const struct profile *profiles = blaming->profiles;
    double changes[TR_MOST_PROFILED], rest = 0, whole = 0;
    size_t pairs = 0;

    for (size_t side = 0; side < 2; side++) {
        whole = fmax(whole, profiles[side].weight * blaming->scales[side]);
        rest = fmax(rest, profiles[side].weight * blaming->scales[side] - sum->values[side]);
    }
    /* Then all the other functions together are too small to have made the change. */
    if (!blaming->costs || size_of(sum) > 2 * rest)
        return true;
    for (size_t p = 0; p < profiles[0].processes && p < profiles[1].processes; p++)
        if (profiles[0].times[p] > 0 && profiles[1].times[p] > 0)
            changes[pairs++] = sum->weights[1][p] / profiles[1].times[p] * blaming->costs[1] -
                               sum->weights[0][p] / profiles[0].times[p] * blaming->costs[0];
    if (!own_samples_agree(blaming, sum))
        return false;

    /* Its value is a share, which varies the less as it nears the whole. */
    double noise = sum->noise * sqrt(rest / whole);

    if (pairs < FEWEST_PAIRS)
        return size_of(sum) > noises_for_few_pairs * noise;

    struct interval change = tr_mean_interval(changes, pairs, alpha / (double)rivals);

    return size_of(sum) > noises * noise && change.low * change.high > 0;
}

/* What the samples in an inlined function add to an iteration. */
static double value_inlined(const struct blaming *blaming, const struct listing *listing,
                            size_t side, const char *name)
{
    double share = 0;

    for (size_t i = 0; i < listing->count; i++)
        if (listing->lines[i].origin && tr_strings_has(&listing->lines[i].origin->inlined, name))
            share += listing->lines[i].share;
    return share * blaming->profiles[side].weight * blaming->scales[side];
}

/* The innermost that has most of the change. One with far more has only taken over another's work.
 */
static void name_inlined(const struct blaming *blaming, const struct listing listings[2],
                         struct function *function)
{
    double change = function->new_value - function->old_value;
    const struct listing *slower = &listings[change > 0];
    struct strings tried = {0};
    size_t deepest = 0;

    for (const struct listed *line = slower->lines; line && line < slower->lines + slower->count;
         line++) {
        for (size_t i = 0; line->share > 0 && i < line->origin->inlined.count; i++) {
            const char *name = line->origin->inlined.items[i];

            if (line->origin->inlined.count - i <= deepest || tr_strings_has(&tried, name) ||
                tr_same(name, function->name) || tr_strings_has(&function->with, name))
                continue;

            double part = (value_inlined(blaming, &listings[1], 1, name) -
                           value_inlined(blaming, &listings[0], 0, name)) /
                          change;

            tr_strings_add(&tried, name);
            if (part > 2 / 3.0 && part < 3 / 2.0) {
                deepest = line->origin->inlined.count - i;
                tr_replace(&function->inlined, name);
            }
        }
    }
    tr_strings_free(&tried);
}

static void add_function(const struct blaming *blaming, const struct group_sum *sum,
                         const char *const folders[2], struct functions *functions)
{
    const struct delta *all = blaming->deltas.items, *first = &all[sum->group];
    struct function *function = tr_functions_add(functions, tr_either_side(first)->name);
    struct listing listings[2] = {{0}};

    function->old_value = sum->values[0];
    function->new_value = sum->values[1];
    function->library = tr_copy(tr_either_side(first)->library);
    for (size_t side = 0; side < 2; side++) {
        tr_listing_add(&listings[side], first->sides[side], blaming->profiles[side].weight);
        for (const struct delta *other = all; other < all + blaming->deltas.count; other++) {
            if (other == first || other->group != sum->group)
                continue;
            tr_listing_add(&listings[side], other->sides[side], blaming->profiles[side].weight);
            tr_strings_add_once(&function->with, tr_either_side(other)->name);
        }
        tr_listing_locate(&listings[side], folders[side], function);
    }
    if (listings[0].start && listings[1].start)
        name_inlined(blaming, listings, function);
    tr_add_assembly(function, listings, 2);
    tr_listing_free(&listings[0]);
    tr_listing_free(&listings[1]);
}

void tr_blame(const struct profile profiles[2], const double *costs, const char *const folders[2],
              struct functions *functions)
{
    struct blaming blaming = {.profiles = profiles, .costs = costs};
    size_t rivals = 1;

    for (size_t side = 0; side < 2; side++) {
        const struct profile *profile = &profiles[side];

        blaming.scales[side] = costs ? costs[side] / sum_of(profile->times, profile->processes)
                                     : 1 / sum_of(profile->iterations, profile->processes);
        if (!(profile->weight > 0 && isfinite(blaming.scales[side])))
            return;
    }
    find_deltas(&blaming);

    struct group_sum *sums = sum_groups(&blaming.deltas);
    double whole = profiles[0].weight * blaming.scales[0], least = least_share_of_whole * whole;

    qsort(sums, blaming.deltas.count, sizeof *sums, largest_first);
    for (size_t i = 0; i < blaming.deltas.count; i++)
        rivals += sums[i].values[0] > counted_share * whole;
    for (size_t i = 0; i < blaming.deltas.count && functions->count < MOST_BLAMED; i++) {
        if (size_of(&sums[i]) < least || !stands_clear(&blaming, &sums[i], rivals))
            continue;
        add_function(&blaming, &sums[i], folders, functions);
        least = fmax(least, costs ? least_share_of_largest * size_of(&sums[i]) : 0);
    }
    free(sums);
    free(blaming.deltas.items);
}
