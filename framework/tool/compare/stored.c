/* Matches the cases of two files, and says what their intervals rest on. */
#include "tool/compare/stored.h"

#include "base/index.h"
#include "base/memory.h"
#include "runner/select.h"
#include "tool/compare/whole.h"

#include <math.h>
#include <string.h>

/* The new side's cases in their order, then the removed ones. */
static struct case_sides *match(const struct run_options *options, const struct results *before,
                                const struct results *after, size_t *count)
{
    struct case_sides *cases = NULL;
    TR_AUTO(index) old_names = {0};
    TR_AUTOFREE bool *matched = tr_alloc(before->case_count, sizeof *matched);

    *count = 0;
    for (size_t i = 0; i < before->case_count; i++)
        tr_index_add(&old_names, before->cases[i].name, i);
    for (size_t i = 0; i < after->case_count; i++) {
        const char *name = after->cases[i].name;
        size_t old = tr_index_find(&old_names, name);

        if (old != TR_ABSENT)
            matched[old] = true;
        if (tr_is_selected(options, name, &after->cases[i].tags) ||
            (old != TR_ABSENT && tr_is_selected(options, name, &before->cases[old].tags)))
            *TR_PUSH(cases, *count) = (struct case_sides){
                name, old == TR_ABSENT ? NULL : &before->cases[old], .after = &after->cases[i]};
    }
    for (size_t i = 0; i < before->case_count; i++)
        if (!matched[i] && tr_is_selected(options, before->cases[i].name, &before->cases[i].tags))
            *TR_PUSH(cases, *count) =
                (struct case_sides){before->cases[i].name, .before = &before->cases[i]};
    return cases;
}

static void require_complete(struct comparison *comparison, const struct results *results,
                             const char *label)
{
    if (!results->complete)
        tr_strings_addf(&comparison->missing, "%s is from a run that didn't finish", label);
    for (size_t i = 0; results->complete && i < results->missing.count; i++)
        tr_strings_addf(&comparison->warnings, "%s is from a run that lacked something: %.*s",
                        label, (int)strcspn(results->missing.items[i], "\n"),
                        results->missing.items[i]);
}

static bool has_probe(const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++)
        if (results->cases[i].probe.count)
            return true;
    return false;
}

static bool is_from(const struct results *before, const struct results *after, const char *source)
{
    return tr_same(before->source, source) || tr_same(after->source, source);
}

/* Each process of such a run had a link of its own, so their spread already shows that luck. */
static bool is_across_layouts(const struct results *results)
{
    return tr_json_number(results->context, "layouts") > 1;
}

static bool is_one_link(const struct results *before, const struct results *after)
{
    const char *link = tr_json_text(before->context, "link");

    return link && tr_same(link, tr_json_text(after->context, "link"));
}

static bool has_link_luck(const struct results *before, const struct results *after)
{
    return !is_one_link(before, after) && !(is_across_layouts(before) && is_across_layouts(after));
}

static bool any_noisy(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (tr_is_noisy(comparison->changes[i].kind) && isfinite(comparison->changes[i].ratio.low))
            return true;
    return false;
}

/* Whether a row that gates has values, and is inconclusive. */
static bool has_doubt(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict == VERDICT_INCONCLUSIVE &&
            !comparison->changes[i].advisory && tr_was_compared(&comparison->changes[i]))
            return true;
    return false;
}

static void add_notes(struct comparison *comparison, const struct results *before,
                      const struct results *after)
{
    if (is_from(before, after, "google-benchmark"))
        tr_strings_add(
            &comparison->notes,
            "Google Benchmark's intervals rest on repetitions within one process, or on their "
            "aggregates. They can't show a process's bias or the machine's drift, so they are "
            "likely too narrow. Without --benchmark_repetitions there are none.");
    else if (is_from(before, after, "regions"))
        tr_strings_add(
            &comparison->notes,
            "Regions' intervals rest on parts of one process. They can't show its bias or the "
            "machine's drift, so they are likely too narrow.");
    else if (!has_probe(before) || !has_probe(after))
        tr_strings_add(
            &comparison->notes,
            "A file has no machine-speed probe, so the drift between the runs is unknown.");
    if (any_noisy(comparison) && has_link_luck(before, after))
        tr_strings_add(&comparison->notes,
                       "Two builds differ by the luck of their links. The intervals allow 3% and a "
                       "cycle for that, and it can be more; `tare diff` averages it away.");
    if (has_doubt(comparison))
        tr_strings_add(&comparison->notes, "Stored runs can't cancel all that the machine does. "
                                           "For a finer answer, use `tare diff`, "
                                           "or count instructions with --instruments callgrind.");
}

void tr_compare_stored(struct comparison *comparison, const struct rules *rules,
                       const struct run_options *options, const struct results *before,
                       const struct results *after)
{
    size_t count, intervals = 0;
    TR_AUTOFREE struct case_sides *cases = match(options, before, after, &count);
    double old_seed = tr_json_number(before->context, "seed"),
           new_seed = tr_json_number(after->context, "seed");
    const char *old_scope = tr_json_text(before->context, "scope"),
               *new_scope = tr_json_text(after->context, "scope");
    bool same_inputs = !islessgreater(old_seed, new_seed);

    for (size_t i = 0; i < count; i++)
        intervals += tr_count_intervals(rules, &cases[i]);
    for (size_t i = 0; i < count; i++) {
        const struct result *a = cases[i].before, *b = cases[i].after;

        cases[i].alpha = TR_SUITE_ALPHA / fmax((double)intervals, 1);
        cases[i].same_link = !has_link_luck(before, after);
        cases[i].imported[0] = tr_same(before->source, "google-benchmark");
        cases[i].imported[1] = tr_same(after->source, "google-benchmark");
        cases[i].two_scopes = old_scope && new_scope && !tr_same(old_scope, new_scope);
        if (same_inputs && a && b && a->output && b->output && !tr_same(a->output, b->output))
            cases[i].output_change = "its output changed";
        tr_judge_case(comparison, rules, &cases[i]);
    }
    comparison->method = tr_copy("stored");
    comparison->complete = true;
    tr_judge_whole(comparison, rules, before, after);
    require_complete(comparison, before, comparison->old_side.label);
    require_complete(comparison, after, comparison->new_side.label);
    add_notes(comparison, before, after);
    if (!same_inputs)
        tr_strings_add(&comparison->notes, "The seeds differ, so the outputs were not compared.");
}
