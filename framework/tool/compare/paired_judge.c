/* Makes a comparison of what a paired run has measured. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/assess.h"
#include "runner/unavailable.h"
#include "tool/compare/identical.h"
#include "tool/compare/interim.h"
#include "tool/compare/libraries.h"
#include "tool/compare/paired_case.h"
#include "tool/compare/whole.h"

#include <math.h>

struct case_sides tr_sides_of(const struct paired_case *the_case)
{
    return (struct case_sides){.name = tr_case_name(the_case->latest),
                               .before = the_case->sides[0] ? the_case->sides[0]->result : NULL,
                               .after = the_case->sides[1] ? the_case->sides[1]->result : NULL,
                               .paired = true,
                               .in_turns = the_case->latest->measured.turns.count > 0,
                               .layouts = the_case->latest->program->executables->count,
                               .output_change = the_case->output_change};
}

static void judge_pair(const struct paired *paired, const struct rules *rules,
                       const struct paired_case *the_case, double share,
                       struct comparison *comparison)
{
    struct case_sides sides = tr_sides_of(the_case);

    for (size_t i = 0; i < 2; i++)
        if (the_case->sides[i])
            tr_assess(the_case->sides[i]);

    /* A case may turn out to have more intervals than were counted, as when it uses a device and so
     * gates on two times. They then share the error rate that the case was given. */
    double alpha =
        paired->alpha *
        fmin((double)the_case->intervals / (double)tr_count_intervals(paired->rules, &sides), 1);

    sides.alpha = share * alpha;
    sides.long_run_alpha = TR_LONG_RUN_SHARE * alpha;
    tr_judge_case(comparison, rules, &sides);
}

struct comparison tr_rows_so_far(const struct paired *paired, const struct paired_case *the_case,
                                 double share)
{
    struct comparison rows = {0};

    judge_pair(paired, paired->rules, the_case, share, &rows);
    if (paired->old_rules)
        judge_pair(paired, paired->old_rules, the_case, share, &rows);
    return rows;
}

/* The factor by which an inconclusive row's pairs must grow. Its interval narrows with the square
 * root of their number, and must fit within the threshold or exclude a ratio of 1. The estimate may
 * yet move, so there is a margin. */
static double shortfall(const struct change *row)
{
    const double margin = 1.5, least_room = 1 / 3.0;
    double width = log(row->ratio.high / row->ratio.low) / 2, size = fabs(log(row->ratio.estimate));
    double room =
        size > row->threshold ? size : fmax(row->threshold - size, least_room * row->threshold);

    return fmax(margin * pow(width / room, 2), 2);
}

struct advice {
    size_t doubtful, curable;
    double seconds, pairs; /* for the neediest of those that more time would settle */
    bool countable;        /* counting instructions could settle a row that more time would not */
};

static void weigh(const struct paired_case *the_case, const struct change *row,
                  struct advice *advice)
{
    const double longest = 60;
    struct budget budget = tr_pair_budget(the_case);
    double times = shortfall(row), pairs = times * (double)the_case->pairs;
    double seconds =
        times * (row->amortised ? budget.all : the_case->spent * budget.all / budget.processes);

    if (row->advisory || row->verdict != VERDICT_INCONCLUSIVE || !isfinite(row->detectable))
        return;
    advice->doubtful++;
    if (!(row->ratio.low > 0) || seconds > longest) {
        advice->countable |=
            tr_is_noisy(row->kind) && !row->distribution && !the_case->sides[1]->uses_device;
        return;
    }
    advice->curable++;
    advice->seconds = fmax(advice->seconds, seconds);
    advice->pairs = fmax(advice->pairs, pairs);
}

static double round_up(double value)
{
    double step = pow(10, floor(log10(value)));

    return ceil(value / step) * step;
}

static void advise(const struct paired *paired, struct advice advice, struct strings *notes)
{
    bool by_pairs = paired->options->processes;
    size_t beyond = advice.doubtful - advice.curable;

    if (advice.curable)
        tr_strings_addf(notes, "About --%s %g may settle %zu inconclusive row%s.",
                        by_pairs ? "processes" : "time",
                        round_up(by_pairs ? advice.pairs : advice.seconds), advice.curable,
                        advice.curable > 1 ? "s" : "");
    if (beyond)
        tr_strings_addf(notes,
                        "%zu inconclusive row%s too noisy for more time to settle: widen the "
                        "threshold%s.",
                        beyond, beyond > 1 ? "s are" : " is",
                        advice.countable ? ", or count instructions with --instruments callgrind"
                                         : "");
}

static bool has_failure(const struct change *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].fails)
            return true;
    return false;
}

static void warn_of_rules(const char *path, const struct strings *spared, struct strings *warnings)
{
    TR_AUTOFREE char *list = tr_name_some(spared, TR_A_FEW);

    tr_strings_addf(warnings,
                    "the rules in %s differ between the sides, and the old ones would fail %s",
                    path, spared->count ? list : "no further case");
}

static void add_cases(const struct paired *paired, struct comparison *comparison)
{
    struct advice advice = {0};
    TR_AUTO(strings) spared = {0};

    for (const struct paired_case *the_case = paired->cases;
         the_case < paired->cases + paired->case_count; the_case++) {
        size_t first = comparison->change_count;
        TR_AUTO(comparison) former = {0};

        judge_pair(paired, paired->rules, the_case, the_case->share, comparison);
        for (struct change *row = comparison->changes + first;
             row < comparison->changes + comparison->change_count; row++) {
            row->same_code = tr_runs_same_code(the_case) && tr_was_compared(row);
            if (row->same_code && tr_has_moved(row))
                tr_remark(row,
                          "it ran the same code on both sides, so look to its data or its inputs");
            row->brief = the_case->brief && tr_was_compared(row);
            weigh(the_case, row, &advice);
            if (the_case->latest->apart && row->clock && row->verdict == VERDICT_INCONCLUSIVE)
                tr_remark(row, "whole runs alternate, which cancels less noise, as %s",
                          the_case->latest->apart);
            if (row->amortised && the_case->latest->measured.false_share > 0)
                tr_remark(row,
                          "its rare cost came more often in turns, as a timer's does, so its size "
                          "is from long runs alone, and less sure than its interval shows");
            if (the_case->sides[0] && the_case->sides[0]->losses && tr_was_compared(row))
                tr_remark(row,
                          "%zu of the old side's processes failed, and their pairs were run again",
                          the_case->sides[0]->losses);
        }
        if (paired->old_rules &&
            !has_failure(comparison->changes + first, comparison->change_count - first))
            judge_pair(paired, paired->old_rules, the_case, the_case->share, &former);
        if (has_failure(former.changes, former.change_count))
            tr_strings_add(&spared, tr_sides_of(the_case).name);
    }
    if (paired->complete)
        advise(paired, advice, &comparison->notes);
    if (paired->old_rules)
        warn_of_rules(paired->rules_path, &spared, &comparison->warnings);
}

static void note_identical(const struct paired *paired, struct strings *notes)
{
    size_t identical = 0, brief = 0;

    for (size_t i = 0; i < paired->case_count; i++) {
        identical += tr_runs_same_code(&paired->cases[i]);
        brief += paired->cases[i].brief;
    }
    if (!identical)
        return;

    const char *which = identical < paired->case_count ? "For some cases the" : "The";

    if (brief)
        tr_strings_addf(notes,
                        "%s sides' builds are identical, so cases that showed no change were "
                        "measured only briefly, each to a 90%% interval and with no long run.",
                        which);
    else
        tr_strings_addf(notes, "%s sides' builds are identical.", which);
}

static void note_budget(const struct paired *paired, struct comparison *comparison)
{
    TR_AUTO(strings) unreached = {0};

    for (size_t i = 0; paired->complete && i < paired->case_count; i++)
        if (!paired->cases[i].reached)
            tr_strings_add(&unreached, tr_sides_of(&paired->cases[i]).name);

    TR_AUTOFREE char *names = tr_name_some(&unreached, TR_A_FEW);

    if (unreached.count)
        tr_strings_addf(&comparison->missing,
                        "the budget ran out before these were measured in full: %s\n"
                        "  raise --budget, or split the cases with --shard",
                        names);
    if (paired->hurried && !paired->options->quick && !paired->programs->given[1].harness)
        tr_strings_addf(&comparison->notes,
                        "The budget left each case %.2g s, so a cost that comes later than a "
                        "quarter of that is not seen.",
                        paired->options->time);
}

static void check_programs(const struct program_pair *pair, const struct rules *rules,
                           struct comparison *comparison)
{
    bool may_skip = tr_strings_has(&rules->allow, "skipped");
    struct error error;

    for (size_t i = 0; i < 2; i++) {
        tr_find_unavailable(&pair->sides[i], &comparison->missing);
        if (pair->sides[i].unfinished)
            tr_strings_addf(may_skip ? &comparison->warnings : &comparison->missing,
                            "the main of %s failed when it was run to its end, so later "
                            "cases may be unseen: %s%s",
                            pair->given[i].label, pair->sides[i].unfinished,
                            may_skip ? "" : "\n  to pass all the same: --allow skipped");
        if (!tr_loads_its_own(&pair->sides[i], &pair->given[i], &error))
            tr_strings_add_once(&comparison->missing, error.text);
    }
    tr_find_shared_libraries(pair, &comparison->warnings);
}

void tr_paired_judge(struct paired *paired, struct comparison *comparison)
{
    const struct program_pair *first = paired->programs;

    tr_comparison_free(comparison);
    note_identical(paired, &comparison->notes);
    if (paired->options->quick && !first->given[1].harness)
        tr_strings_add(&comparison->notes, "With --quick " TR_QUICK_NOTE ".");
    note_budget(paired, comparison);
    add_cases(paired, comparison);
    for (size_t i = 0; i < paired->program_count; i++) {
        check_programs(&paired->programs[i], paired->rules, comparison);
        first = first->sides[0].results.case_count ? first : &paired->programs[i];
    }
    comparison->old_side.label = tr_copy(first->given[0].label);
    comparison->new_side.label = tr_copy(first->given[1].label);
    comparison->method = tr_copy("paired");
    comparison->complete = paired->complete;
    comparison->shard =
        (struct shard){paired->shard.index, paired->shard.count, tr_copy(paired->shard.suite)};
    tr_strings_add_once(&comparison->missing, tr_why_abandoned());
    if (first->sides[0].results.case_count == 0)
        tr_strings_add(
            &comparison->missing,
            "the old side has no benchmarks, so there is nothing to compare with\n"
            "  give it today's with --suite PATH, for their sources, data and build files\n"
            "  or the next comparison will have a baseline, once these are merged");
    else if (paired->shard.count && !paired->in_common)
        tr_strings_add(&comparison->missing, "the two sides have no case in common");
    tr_judge_whole(comparison, paired->rules, &first->sides[0].results, &first->sides[1].results);
}
