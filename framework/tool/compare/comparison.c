/* Builds, ranks and frees comparisons. */
#include "tool/compare/comparison.h"

#include "base/memory.h"

#include <math.h>

const char *const tr_verdict_names[VERDICT_COUNT] = {
    "failed", "regressed", "inconclusive", "removed", "improved", "added", "skipped", "unchanged"};

struct change *tr_comparison_add(struct comparison *comparison, const char *name,
                                 const char *metric, enum verdict verdict)
{
    struct change *change = TR_PUSH(comparison->changes, comparison->change_count);

    *change = (struct change){.name = tr_copy(name),
                              .metric = tr_copy(metric),
                              .verdict = verdict,
                              .old_value = NAN,
                              .new_value = NAN,
                              .ratio = {NAN, NAN, NAN},
                              .threshold = NAN,
                              .detectable = NAN};
    return change;
}

void tr_comparison_add_difference(struct comparison *comparison, const char *key,
                                  const char *before, const char *after)
{
    if (!comparison->differences)
        comparison->differences = json_array();
    tr_json_put(comparison->differences, NULL,
                json_pack("{ss* ss* ss*}", "key", key, "old", before, "new", after));
}

enum outcome tr_comparison_outcome(const struct comparison *comparison)
{
    bool unproven = !comparison->complete || comparison->missing.count;

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        if (change->fails && change->verdict != VERDICT_FAILED)
            return OUTCOME_REGRESSED;
        unproven |= change->fails;
    }
    return unproven ? OUTCOME_UNPROVEN : OUTCOME_PASSED;
}

/* How far a row moved the wrong way; or for an improvement, the right way. */
static double weight(const struct change *change)
{
    double size = log(change->ratio.estimate);

    if (change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_IMPROVED)
        return isnan(size) ? INFINITY : fabs(size);
    if (isnan(size))
        return -INFINITY;
    return change->better == TARE_HIGHER ? -size : size;
}

static int worst_first(const void *first, const void *second)
{
    const struct change *a = *(const struct change *const *)first;
    const struct change *b = *(const struct change *const *)second;

    if (a->fails != b->fails)
        return a->fails ? -1 : 1;
    if (a->advisory != b->advisory)
        return a->advisory ? 1 : -1;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (weight(a) != weight(b))
        return weight(a) > weight(b) ? -1 : 1;
    return (a > b) - (a < b);
}

const struct change **tr_comparison_ranked(const struct comparison *comparison)
{
    const struct change **ranked = tr_alloc(comparison->change_count, sizeof(struct change *));

    for (size_t i = 0; i < comparison->change_count; i++)
        ranked[i] = &comparison->changes[i];
    qsort(ranked, comparison->change_count, sizeof(struct change *), worst_first);
    return ranked;
}

/* NaN without a ratio. */
static double harm(const struct change *change)
{
    return (change->better == TARE_HIGHER ? -1 : 1) * log(change->ratio.estimate);
}

const struct change *tr_comparison_worst(const struct comparison *comparison)
{
    const struct change *failing = NULL, *furthest = NULL;

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        if (change->fails && (!failing || worst_first(&change, &failing) < 0))
            failing = change;
        if (!change->advisory && harm(change) > (furthest ? harm(furthest) : 0))
            furthest = change;
    }
    return failing ? failing : furthest;
}

struct tally tr_comparison_tally(const struct comparison *comparison)
{
    struct tally tally = {0};

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        tally.verdicts[change->verdict] += !change->advisory;
        tally.outputs_changed += change->output_changed;
    }
    return tally;
}

double tr_comparison_geomean(const struct comparison *comparison, size_t *count)
{
    double sum = 0;

    *count = 0;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        if (change->ratio.estimate > 0 &&
            (tr_same(change->metric, "wall.time") || tr_same(change->metric, "manual.time"))) {
            sum += log(change->ratio.estimate);
            ++*count;
        }
    }
    return *count ? exp(sum / (double)*count) : NAN;
}

void tr_comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        free(comparison->changes[i].name);
        free(comparison->changes[i].metric);
        free(comparison->changes[i].unit);
        free(comparison->changes[i].note);
    }
    json_decref(comparison->old_side.context);
    json_decref(comparison->new_side.context);
    tr_strings_free(&comparison->fail_on);
    tr_strings_free(&comparison->wanted);
    tr_strings_free(&comparison->missing);
    tr_strings_free(&comparison->notes);
    free(comparison->old_side.label);
    free(comparison->new_side.label);
    json_decref(comparison->shard_contexts);
    free(comparison->shard.suite);
    free(comparison->method);
    json_decref(comparison->differences);
    free(comparison->changes);
    *comparison = (struct comparison){0};
}
