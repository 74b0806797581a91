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

void tr_remark(struct change *change, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *text = tr_vformat(format, args);
    va_end(args);

    char *joined =
        tr_format("%s%s%s", change->note ? change->note : "", change->note ? "; " : "", text);

    free(change->note);
    change->note = joined;
}

bool tr_has_moved(const struct change *change)
{
    return change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_IMPROVED;
}

bool tr_was_compared(const struct change *change)
{
    return isfinite(change->ratio.estimate) ||
           (isfinite(change->old_value) && isfinite(change->new_value));
}

bool tr_is_in_grave_doubt(const struct change *change)
{
    double harm = change->better == TARE_HIGHER ? 1 - change->ratio.low : change->ratio.high - 1;

    return change->verdict == VERDICT_INCONCLUSIVE && !change->advisory &&
           !(harm <= TR_GRAVE_DOUBT * change->threshold);
}

bool tr_any_can_gate(const struct change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tr_was_compared(&changes[i]) &&
            (!changes[i].advisory || changes[i].better != TARE_NEITHER))
            return true;
    return false;
}

const char *tr_why_not_compared(const struct comparison *comparison)
{
    bool began = comparison->method || comparison->change_count || comparison->shard.count;

    return !began && comparison->missing.count == 1 ? comparison->missing.items[0] : NULL;
}

enum outcome tr_comparison_outcome(const struct comparison *comparison)
{
    struct evidence evidence = {comparison->complete, comparison->shard.count > 0,
                                .missing = comparison->missing.count};

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        evidence.found +=
            tr_was_compared(change) || tr_has_moved(change) || change->verdict == VERDICT_UNCHANGED;
        evidence.regressed += change->fails && change->verdict != VERDICT_FAILED;
        evidence.failed += change->fails && change->verdict == VERDICT_FAILED;
    }
    return tr_outcome(evidence);
}

/* NaN without a ratio. */
static double harm(const struct change *change)
{
    return (change->better == TARE_HIGHER ? -1 : 1) * log(change->ratio.estimate);
}

/* How far a row moved the wrong way; or for an improvement, the right way. */
static double weight(const struct change *change)
{
    double size = harm(change);

    if (tr_has_moved(change))
        return isnan(size) ? INFINITY : fabs(size);
    return isnan(size) ? -INFINITY : size;
}

static bool is_minor(const struct change *change)
{
    return change->advisory && change->verdict != VERDICT_REGRESSED;
}

static int worst_first(const void *first, const void *second)
{
    const struct change *a = *(const struct change *const *)first;
    const struct change *b = *(const struct change *const *)second;

    if (a->fails != b->fails)
        return a->fails ? -1 : 1;
    if (is_minor(a) != is_minor(b))
        return is_minor(a) ? 1 : -1;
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
        tally.advisory += change->advisory;
        tally.worse += change->advisory && change->verdict == VERDICT_REGRESSED;
    }
    return tally;
}

void tr_change_free(struct change *change)
{
    free(change->name);
    free(change->label);
    free(change->family);
    free(change->metric);
    free(change->throughput.unit);
    json_decref(change->distribution);
    free(change->unit);
    tr_functions_free(&change->functions);
    free(change->note);
}

void tr_comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        tr_change_free(&comparison->changes[i]);
    json_decref(comparison->old_side.context);
    json_decref(comparison->new_side.context);
    tr_strings_free(&comparison->fail_on);
    tr_strings_free(&comparison->allow);
    free(comparison->command);
    tr_strings_free(&comparison->wanted);
    tr_strings_free(&comparison->missing);
    tr_strings_free(&comparison->warnings);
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
