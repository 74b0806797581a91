/* Works out each function's change, and keeps those that stand clear of the noise.
 *
 * A function's time is its share of the side's profile, times what an iteration took when it was
 * timed. So the machine's speed and the cost of sampling drop out, and the parts add up to the row.
 */
#include "tool/profile/blame.h"

#include "base/memory.h"
#include "profile/listing.h"
#include "tool/profile/edits.h"

#include <math.h>
#include <string.h>

/* The chance of blaming any function by the luck of processes and layouts. Fewer pairs can't tell
 * that luck, so the chance of sampling, which always counts, must then be further off. */
static const double alpha = 0.02 / TR_MOST_LOOKS, noises = 3, noises_for_few_pairs = 4.5;
enum { MOST_BLAMED = 5, MOST_LISTED = 8 };

static const double least_share_of_largest = 0.1, least_share_of_whole = 0.001;
static const double most_of_change = 2 / 3.0;
static const double counted_share = 0.01; /* of the whole, for a function to take part of `alpha` */

struct blaming {
    const struct profile *profiles, *wholes; /* the first may be split */
    const struct side_program *sides;
    const double *costs;
    double scales[2]; /* from a weight to a value for an iteration */
    struct deltas deltas;
};

struct group_sum {
    size_t group;
    double values[2], noise;
    bool edited;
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

/* False if a side has no samples. */
static bool find_deltas(struct blaming *blaming)
{
    const struct profile *before = &blaming->profiles[0], *after = &blaming->profiles[1];

    for (size_t side = 0; side < 2; side++) {
        const struct profile *profile = &blaming->profiles[side];

        blaming->scales[side] =
            blaming->costs ? blaming->costs[side] / sum_of(profile->times, profile->processes)
                           : 1 / sum_of(profile->iterations, profile->processes);
        if (!(profile->weight > 0 && isfinite(blaming->scales[side])))
            return false;
    }
    for (size_t i = 0; i < after->count; i++)
        add_delta(blaming, tr_profile_find(before, after->functions[i].key), &after->functions[i]);
    for (size_t i = 0; i < before->count; i++)
        if (!tr_profile_find(after, before->functions[i].key))
            add_delta(blaming, &before->functions[i], NULL);
    return true;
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

    if (pairs < TR_FEWEST_BLAMING_PAIRS)
        return size_of(sum) > noises_for_few_pairs * noise;

    struct interval change = tr_mean_interval(changes, pairs, alpha / (double)rivals);

    return size_of(sum) > noises * noise && change.low * change.high > 0;
}

/* Where an inlined function has no sample on one side, the code around its place is listed. */
static const struct profiled *to_list(const struct blaming *blaming, const struct delta *delta,
                                      size_t side)
{
    const struct profiled *host = tr_either_side(delta)->host;

    return delta->sides[side] || !host ? delta->sides[side]
                                       : tr_profile_find(&blaming->wholes[side], host->key);
}

static struct function *add_function(const struct blaming *blaming, const struct group_sum *sum,
                                     struct functions *functions)
{
    const struct delta *all = blaming->deltas.items, *first = &all[sum->group];
    const struct profiled *named = tr_either_side(first);
    struct function *function = tr_functions_add(functions, named->name);
    struct listing listings[2] = {{0}};

    function->old_value = sum->values[0];
    function->new_value = sum->values[1];
    function->edited = sum->edited;
    function->library = tr_copy(named->library);
    for (size_t side = 0; side < 2; side++) {
        tr_listing_add(&listings[side], to_list(blaming, first, side),
                       blaming->profiles[side].weight);
        for (const struct delta *other = all; other < all + blaming->deltas.count; other++) {
            if (other == first || other->group != sum->group)
                continue;
            tr_listing_add(&listings[side], other->sides[side], blaming->profiles[side].weight);
            tr_strings_add_once(&function->with, tr_either_side(other)->name);
        }
        if (first->sides[side])
            tr_listing_locate(&listings[side], blaming->sides[side].sources, function);
    }
    for (size_t i = 0; i < named->part_count; i++)
        if (tr_is_inlined(named, &named->parts[i]))
            tr_strings_add_once(&function->inlined_in, named->parts[i].symbol->name);
    tr_add_assembly(function, listings, 2);
    tr_listing_free(&listings[0]);
    tr_listing_free(&listings[1]);
    return function;
}

/* A compiler that is given one edit makes other code around it too, and a sample may fall some way
 * after the work that it waits for. So of those that moved the way that the whole did, one that was
 * edited is the likelier cause. Gives the position of the first such, or else of the first of all.
 */
static size_t find_leader(const struct blaming *blaming, struct group_sum *sums, size_t count,
                          double change)
{
    size_t leader = count;

    for (size_t i = count; i-- > 0;) {
        sums[i].edited = tr_was_edited(&blaming->deltas.items[sums[i].group], blaming->sides);
        if ((sums[i].values[1] - sums[i].values[0]) / change > 0 &&
            (leader == count || sums[i].edited >= sums[leader].edited))
            leader = i;
    }
    return leader;
}

/* Leaves those to blame at the start of `sums`, and returns how many they are. */
static size_t choose(const struct blaming *blaming, struct group_sum *sums)
{
    double whole = blaming->profiles[0].weight * blaming->scales[0],
           least = least_share_of_whole * whole;
    double change = blaming->costs ? blaming->costs[1] - blaming->costs[0]
                                   : blaming->profiles[1].weight * blaming->scales[1] - whole;
    double explained = 0;
    size_t rivals = 1, count = 0;

    qsort(sums, blaming->deltas.count, sizeof *sums, largest_first);
    for (size_t i = 0; i < blaming->deltas.count; i++)
        rivals += sums[i].values[0] > counted_share * whole;
    for (size_t i = 0; i < blaming->deltas.count && count < MOST_BLAMED; i++) {
        if (size_of(&sums[i]) < least || !stands_clear(blaming, &sums[i], rivals))
            continue;
        sums[count++] = sums[i];
        explained += fmax((sums[i].values[1] - sums[i].values[0]) / change, 0);
        least = fmax(least, blaming->costs ? least_share_of_largest * size_of(&sums[i]) : 0);
    }
    if (!(explained > (blaming->costs ? most_of_change : 0)))
        return 0;

    size_t leader = find_leader(blaming, sums, count, change);
    struct group_sum first = sums[leader];

    memmove(sums + 1, sums, leader * sizeof *sums);
    sums[0] = first;
    return count;
}

bool tr_blame(const struct profile profiles[2], const double *costs,
              const struct side_program sides[2], struct functions *functions)
{
    struct profile split[2] = {tr_profile_split(&profiles[0]), tr_profile_split(&profiles[1])};
    struct blaming blaming = {split, profiles, sides, .costs = costs};

    if (find_deltas(&blaming)) {
        tr_group_deltas(&blaming.deltas);

        TR_AUTOFREE struct group_sum *sums = sum_groups(&blaming.deltas);

        for (size_t i = 0, count = choose(&blaming, sums); i < count; i++)
            add_function(&blaming, &sums[i], functions);
    }
    free(blaming.deltas.items);
    tr_profile_free(&split[0]);
    tr_profile_free(&split[1]);
    return functions->count > 0;
}

/* Of all its parts and clones in that side's file. It is 0 if the file has none. */
static uint64_t digest_in(struct binary *binary, const struct symbol *like)
{
    uint64_t sum = 0;

    for (struct symbol *symbol = binary->symbols; symbol < binary->symbols + binary->count;
         symbol++)
        if (symbol->is_code && tr_same(symbol->name, like->name) &&
            tr_same(symbol->unit, like->unit) && tr_disassemble(symbol))
            sum += tr_digest_of(symbol);
    return sum;
}

/* One that is no stub; or NULL. The function may be NULL. */
static const struct symbol *symbol_of(const struct profiled *function)
{
    for (size_t i = 0; function && i < function->part_count; i++)
        if (!tr_is_stub(function->parts[i].symbol))
            return function->parts[i].symbol;
    return NULL;
}

/* False for one that has samples on one side alone, as its file on the other is then not known. */
static bool has_other_code(const struct delta *delta)
{
    const struct symbol *before = symbol_of(delta->sides[0]), *after = symbol_of(delta->sides[1]);

    return before && after && before->binary != after->binary &&
           digest_in(before->binary, before) != digest_in(after->binary, after);
}

static double heat_of(const struct group_sum *sum)
{
    return fmax(sum->values[0], sum->values[1]);
}

static int hottest_first(const void *first, const void *second)
{
    return (heat_of(first) < heat_of(second)) - (heat_of(first) > heat_of(second));
}

void tr_list_hottest(const struct profile profiles[2], const double *costs,
                     const struct side_program sides[2], struct functions *functions)
{
    struct blaming blaming = {profiles, profiles, sides, .costs = costs};

    if (!find_deltas(&blaming))
        return;

    TR_AUTOFREE struct group_sum *sums = sum_groups(&blaming.deltas);
    double least = counted_share * profiles[0].weight * blaming.scales[0];

    functions->unsure = true;
    qsort(sums, blaming.deltas.count, sizeof *sums, hottest_first);
    for (size_t i = 0;
         i < blaming.deltas.count && functions->count < MOST_LISTED && heat_of(&sums[i]) >= least;
         i++) {
        bool changed = has_other_code(&blaming.deltas.items[sums[i].group]);

        if (i < MOST_BLAMED || changed)
            add_function(&blaming, &sums[i], functions)->code_changed = changed;
    }
    free(blaming.deltas.items);
}
