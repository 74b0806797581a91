/* Judges a comparison as a whole. */
#include "tool/compare/whole.h"

#include "base/glob.h"
#include "base/number.h"

#include <math.h>

static char *fact(const json_t *facts, const char *key, bool is_flag)
{
    double number = tr_json_number(facts, key);

    if (is_flag)
        return tr_copy(tr_json_flag(facts, key) ? "yes" : "no");
    return tr_copy(isfinite(number) ? tr_exact(number).text : tr_json_text(facts, key));
}

static void name_differences(struct comparison *comparison)
{
    static const struct {
        const char *key;
        bool is_flag;
    } facts[] = {{"cpu", false},   {"cpus", false}, {"arch", false},     {"compiler", false},
                 {"flags", false}, {"libc", false}, {"kernel", false},   {"governor", false},
                 {"seed", false},  {"cold", true},  {"in_process", true}};

    for (size_t i = 0; i < TR_COUNT(facts); i++) {
        char *before = fact(comparison->old_side.context, facts[i].key, facts[i].is_flag);
        char *after = fact(comparison->new_side.context, facts[i].key, facts[i].is_flag);

        if (before && after && !tr_same(before, after))
            tr_comparison_add_difference(comparison, facts[i].key, before, after);
        free(before);
        free(after);
    }
}

static char *measured_metrics(const struct results *results)
{
    struct strings known = {0};

    for (size_t i = 0; i < results->case_count && known.count < 200; i++) {
        for (size_t j = 0; j < results->cases[i].metric_count; j++) {
            const struct metric *own = &results->cases[i].metrics[j];
            char *name = tr_format("%s.%s", own->instrument, own->name);

            tr_strings_add_once(&known, isfinite(own->summary.median) ? name : NULL);
            free(name);
        }
    }

    char *list = known.count ? tr_strings_join(&known, ", ") : tr_copy("nothing");

    tr_strings_free(&known);
    return list;
}

/* Whether any case has `metric`, or with NULL any metric, on both sides. */
static bool was_compared(const struct comparison *comparison, const char *metric)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        if ((isfinite(change->ratio.estimate) ||
             (isfinite(change->old_value) && isfinite(change->new_value))) &&
            (!metric || tr_same(change->metric, metric)))
            return true;
    }
    return false;
}

void tr_find_missing(struct comparison *comparison, const struct strings *wanted,
                     const struct results *after)
{
    bool any_in_common = false;

    for (size_t i = 0; i < comparison->change_count; i++) {
        enum verdict verdict = comparison->changes[i].verdict;

        any_in_common |=
            verdict != VERDICT_REMOVED && (verdict != VERDICT_ADDED || comparison->changes[i].note);
    }
    for (size_t i = 0; any_in_common && i < wanted->count; i++) {
        if (was_compared(comparison, wanted->items[i]))
            continue;

        char *known = after ? measured_metrics(after) : NULL;

        tr_strings_addf(&comparison->missing, "no case has %s on both sides%s%s", wanted->items[i],
                        known ? "\n  the new side has: " : "", known ? known : "");
        free(known);
    }
    if (!was_compared(comparison, NULL) && comparison->missing.count == 0)
        tr_strings_add(&comparison->missing, comparison->change_count == 0 ? "no case matches"
                                             : any_in_common
                                                 ? "no case was measured on both sides"
                                                 : "the two sides have no case in common");
}

static bool any_case_matches(const struct comparison *comparison, const char *glob)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (tr_glob_matches(glob, comparison->changes[i].name))
            return true;
    return false;
}

void tr_judge_whole(struct comparison *comparison, const struct rules *rules,
                    const struct results *before, const struct results *after)
{
    comparison->confidence = 1 - TR_SUITE_ALPHA;
    comparison->old_side.context = json_incref(before->context);
    comparison->new_side.context = json_incref(after->context);
    tr_strings_add_all(&comparison->fail_on, TR_WORDS_OF(rules->fail_on));
    name_differences(comparison);
    /* A metric named only for cases that a filter left out is not missed. */
    for (size_t i = 0; i < comparison->change_count; i++)
        tr_rules_metrics(rules, comparison->changes[i].name, &comparison->wanted);
    if (comparison->shard.count)
        return;
    if (comparison->complete)
        tr_find_missing(comparison, &comparison->wanted, after);
    tr_strings_free(&comparison->wanted);
    for (size_t i = 0; comparison->complete && i < rules->threshold_count; i++)
        if (rules->thresholds[i].glob && !any_case_matches(comparison, rules->thresholds[i].glob))
            tr_strings_addf(&comparison->notes, "The threshold for '%s' matches no case here.",
                            rules->thresholds[i].glob);
}

bool tr_has_doubt(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict == VERDICT_INCONCLUSIVE &&
            !comparison->changes[i].advisory)
            return true;
    return false;
}
