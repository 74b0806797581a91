/* What is said of a comparison as a whole: how its sides differ, and what evidence it lacks. */
#include "tool/compare/judge.h"

#include "base/glob.h"
#include "base/number.h"

#include <math.h>

static char *fact(const context *facts, const char *key, bool is_flag)
{
    double number = tr_context_number(facts, key);

    if (is_flag)
        return tr_copy(tr_context_flag(facts, key) ? "yes" : "no");
    return tr_copy(isfinite(number) ? tr_exact(number).text : tr_context_text(facts, key));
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

        if (before && after && !tr_same(before, after)) {
            *TR_PUSH(comparison->differences, comparison->difference_count) =
                (struct difference){tr_copy(facts[i].key), before, after};
        } else {
            free(before);
            free(after);
        }
    }
}

static void add_owned(struct strings *list, char *text)
{
    tr_strings_add(list, text);
    free(text);
}

static char *explain_lack(const struct results *results, const char *metric)
{
    struct strings known = {0};

    for (size_t i = 0; i < results->case_count && known.count < 200; i++) {
        for (size_t j = 0; j < results->cases[i].metric_count; j++) {
            const struct metric *own = &results->cases[i].metrics[j];
            char *name = tr_format("%s.%s", own->instrument, own->name);

            if (isfinite(own->summary.median) && !tr_strings_has(&known, name))
                tr_strings_add(&known, name);
            free(name);
        }
    }

    char *list = tr_strings_join(&known, ", ");
    char *text = tr_format("no case has %s on both sides\n  the new side has: %s", metric,
                           *list ? list : "nothing");

    free(list);
    tr_strings_free(&known);
    return text;
}

static bool any_case_matches(const struct comparison *comparison, const char *glob)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (tr_glob_matches(glob, comparison->changes[i].name))
            return true;
    return false;
}

/* A metric named only for cases that a filter left out is not missed. */
static void find_missing(struct comparison *comparison, const struct rules *rules,
                         const struct results *after)
{
    struct strings named = {0};
    bool any_in_common = false;

    for (size_t i = 0; i < comparison->change_count; i++) {
        enum verdict verdict = comparison->changes[i].verdict;

        tr_rules_metrics(rules, comparison->changes[i].name, &named);
        any_in_common |=
            verdict != VERDICT_REMOVED && (verdict != VERDICT_ADDED || comparison->changes[i].note);
    }
    for (size_t i = 0; any_in_common && i < named.count; i++)
        if (!tr_was_compared(comparison, named.items[i]))
            add_owned(&comparison->missing, explain_lack(after, named.items[i]));
    if (!tr_was_compared(comparison, NULL) && comparison->missing.count == 0)
        tr_strings_add(&comparison->missing, comparison->change_count == 0 ? "no case matches"
                                             : any_in_common
                                                 ? "no case was measured on both sides"
                                                 : "the two sides have no case in common");
    for (size_t i = 0; i < rules->threshold_count; i++)
        if (rules->thresholds[i].glob && !any_case_matches(comparison, rules->thresholds[i].glob))
            add_owned(&comparison->notes, tr_format("The threshold for '%s' matches no case here.",
                                                    rules->thresholds[i].glob));
    tr_strings_free(&named);
}

void tr_judge_whole(struct comparison *comparison, const struct rules *rules,
                    const struct results *before, const struct results *after)
{
    comparison->confidence = 1 - TR_SUITE_ALPHA;
    comparison->old_side.context = tr_context_copy(before->context);
    comparison->new_side.context = tr_context_copy(after->context);
    for (size_t i = 0; i < rules->fail_on.count; i++)
        tr_strings_add(&comparison->fail_on, rules->fail_on.items[i]);
    name_differences(comparison);
    if (comparison->shard.count == 0 && comparison->complete)
        find_missing(comparison, rules, after);
    for (size_t i = 0; comparison->shard.count && i < comparison->change_count; i++)
        tr_rules_metrics(rules, comparison->changes[i].name, &comparison->wanted);
}

bool tr_has_doubt(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict == VERDICT_INCONCLUSIVE &&
            !comparison->changes[i].advisory)
            return true;
    return false;
}
