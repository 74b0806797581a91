/* Judges a comparison as a whole. */
#include "tool/compare/whole.h"

#include "base/glob.h"
#include "base/memory.h"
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
    } facts[] = {{"cpu", false},        {"cpus", false},      {"arch", false},
                 {"compiler", false},   {"flags", false},     {"libc", false},
                 {"kernel", false},     {"governor", false},  {"seed", false},
                 {"cold", true},        {"in_process", true}, {"scope", false},
                 {"cores", false},      {"cpu_quota", false}, {"library_version", false},
                 {"link_flags", false}, {"build_env", false}, {"configure", false},
                 {"build_type", false}, {"opencl", false},    {"cuda", false}};

    for (size_t i = 0; i < TR_COUNT(facts); i++) {
        TR_AUTOFREE char *before =
            fact(comparison->old_side.context, facts[i].key, facts[i].is_flag);
        TR_AUTOFREE char *after =
            fact(comparison->new_side.context, facts[i].key, facts[i].is_flag);

        if (before && after && !tr_same(before, after))
            tr_comparison_add_difference(comparison, facts[i].key, before, after);
    }
}

static char *measured_metrics(const struct results *results)
{
    TR_AUTO(strings) known = {0};

    for (size_t i = 0; i < results->case_count && known.count < 200; i++) {
        for (size_t j = 0; j < results->cases[i].metric_count; j++) {
            const struct metric *own = &results->cases[i].metrics[j];
            TR_AUTOFREE char *name = tr_format("%s.%s", own->instrument, own->name);

            tr_strings_add_once(&known, isfinite(own->summary.median) ? name : NULL);
        }
    }
    return known.count ? tr_strings_join(&known, ", ") : tr_copy("nothing");
}

static void find_missing_metric(struct comparison *comparison, const char *metric,
                                const struct results *after)
{
    const char *cause = NULL;

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        if (tr_same(change->metric, metric) && tr_was_compared(change))
            return;
        if (tr_same(change->metric, metric) && change->verdict == VERDICT_INCONCLUSIVE)
            cause = change->note;
    }

    TR_AUTOFREE char *known = after ? measured_metrics(after) : NULL;

    if (cause)
        tr_strings_addf(&comparison->missing, "%s can't be compared: %s", metric, cause);
    else
        tr_strings_addf(&comparison->missing, "no case has %s on both sides%s%s", metric,
                        known ? "\n  the new side has: " : "", known ? known : "");
}

void tr_find_missing(struct comparison *comparison, const struct strings *wanted,
                     const struct results *after)
{
    bool any_in_common = false, any_compared = false, any_decided = false;

    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];

        any_in_common |= change->verdict != VERDICT_REMOVED &&
                         (change->verdict != VERDICT_ADDED || change->note);
        any_compared |= tr_was_compared(change);
        any_decided |=
            change->fails ||
            (!change->advisory && (tr_has_moved(change) || change->verdict == VERDICT_UNCHANGED));
    }
    for (size_t i = 0; any_in_common && i < wanted->count; i++)
        find_missing_metric(comparison, wanted->items[i], after);
    if (!tr_any_can_gate(comparison->changes, comparison->change_count) &&
        comparison->missing.count == 0)
        tr_strings_add(&comparison->missing,
                       comparison->change_count == 0 ? "no case matches"
                       : any_compared
                           ? "no metric that was compared has a direction, so none can gate"
                       : any_in_common ? "no case was measured on both sides"
                                       : "the two sides have no case in common");
    if (!any_decided && !comparison->missing.count &&
        !tr_strings_has(&comparison->allow, "undecided"))
        tr_strings_add(&comparison->missing,
                       "nothing was decided: no row that gates is unchanged or "
                       "improved\n  to pass all the same: --allow undecided");
}

static void name_cases(const struct comparison *comparison, bool (*fits)(const struct change *),
                       struct strings *messages, const char *what, const char *cure)
{
    TR_AUTO(strings) names = {0};

    for (size_t i = 0; i < comparison->change_count; i++)
        if (fits(&comparison->changes[i]))
            tr_strings_add_once(&names, comparison->changes[i].name);

    TR_AUTOFREE char *list = tr_name_some(&names, TR_A_FEW);

    if (names.count)
        tr_strings_addf(messages, "%s: %s%s", what, list, cure);
}

static bool has_other_input(const struct change *change)
{
    return change->input_changed;
}

static bool is_removed(const struct change *change)
{
    return change->verdict == VERDICT_REMOVED && !change->fails;
}

static bool is_newly_skipped(const struct change *change)
{
    return change->verdict == VERDICT_SKIPPED && isfinite(change->old_value) && !change->fails;
}

static bool needs_more_evidence(const struct change *change)
{
    return tr_is_in_grave_doubt(change) && !change->fails;
}

static void judge_rows(struct comparison *comparison)
{
    bool may_skip = tr_strings_has(&comparison->allow, "skipped");

    name_cases(comparison, has_other_input, &comparison->warnings,
               "the sides had different input, so a change may not be the code's", "");
    name_cases(comparison, is_removed, &comparison->warnings,
               "removed or renamed, and so not compared", "");
    if (!comparison->complete)
        return;
    name_cases(comparison, is_newly_skipped,
               may_skip ? &comparison->warnings : &comparison->missing,
               "the new side skipped what the old side measured",
               may_skip ? "" : "\n  to pass all the same: --allow skipped");
    if (!tr_strings_has(&comparison->allow, "undecided"))
        name_cases(comparison, needs_more_evidence, &comparison->missing,
                   "a change of five times the threshold is not ruled out",
                   "\n  to pass all the same: --allow undecided");
}

/* Whether the case of row `at` has a row for its time that can't gate and is clearly worse. */
static bool has_worse_time(const struct comparison *comparison, size_t at)
{
    for (const struct change *row = comparison->changes;
         row < comparison->changes + comparison->change_count; row++)
        if (row->advisory && row->clock && row->ratio.low > 1 + row->threshold &&
            tr_same(row->name, comparison->changes[at].name))
            return true;
    return false;
}

/* On an emulated CPU with fewer features, a case may have run other code than was timed. So if its
 * time is clearly worse, a count that would pass becomes inconclusive. */
static void doubt_emulated_counts(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *row = &comparison->changes[i];
        TR_AUTOFREE char *key =
            tr_format("%.*s_lacks", (int)strcspn(row->metric, "."), row->metric);
        const char *lacking = tr_json_text(comparison->new_side.context, key);

        if (lacking && !row->advisory && !row->fails && tr_was_compared(row) &&
            has_worse_time(comparison, i)) {
            row->verdict = VERDICT_INCONCLUSIVE;
            row->fails = tr_strings_has(&comparison->fail_on, tr_verdict_names[row->verdict]);
            tr_remark(row,
                      "it was counted on an emulated CPU without %s, and so perhaps in other code "
                      "than was timed",
                      lacking);
            if (!tr_strings_has(&comparison->allow, "undecided"))
                tr_strings_addf(&comparison->missing,
                                "%s takes longer, and %s may not show why\n  to pass all the same: "
                                "--allow undecided",
                                row->name, row->metric);
        }
    }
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
    tr_strings_add_all(&comparison->allow, TR_WORDS_OF(rules->allow));
    /* A metric named only for cases that a filter left out is not missed. */
    for (size_t i = 0; i < comparison->change_count; i++)
        tr_rules_metrics(rules, comparison->changes[i].name, &comparison->wanted);
    doubt_emulated_counts(comparison);
    judge_rows(comparison);
    if (comparison->shard.count)
        return;
    if (comparison->complete)
        tr_find_missing(comparison, &comparison->wanted, after);
    tr_strings_free(&comparison->wanted);
    for (size_t i = 0; comparison->complete && i < rules->threshold_count; i++)
        if (rules->thresholds[i].glob && !any_case_matches(comparison, rules->thresholds[i].glob))
            tr_strings_addf(&comparison->notes,
                            "The threshold for '%s' applies to no case of this comparison.",
                            rules->thresholds[i].glob);
}
