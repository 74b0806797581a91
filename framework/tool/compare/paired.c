/* The schedule of a paired comparison: fresh pairs of workers, case after case, round after round.
 */
#include "tool/compare/paired_case.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "results/amortise.h"
#include "runner/check.h"
#include "runner/clash.h"
#include "runner/count.h"
#include "runner/gather.h"
#include "runner/singles.h"
#include "runner/timers.h"
#include "tool/compare/brief.h"
#include "tool/compare/identical.h"
#include "tool/compare/interim.h"

#include <math.h>

/* Without --budget, a case that is doubtful or slow may take this many times its own time. A slow
 * one stops at a share of that, and the rest goes to whichever cases are most in doubt. */
static const double most_budgets = 5, own_share = 0.8;

/* A case that is granted more time may grow its total by this factor, before the next is chosen. */
static const double growth = 1.25;

/* Processes differ more than the samples within one do, so pairs are many and short. If --processes
 * fixes their number, each pair may take this many seconds. */
static const double given_pair_seconds = 0.02;

/* A pilot takes about so many seconds. A case's first pair is dearer than the rest, so it has two.
 */
static const double pilot_seconds = 2;
enum { PILOT_PAIRS = 2 };

/* A variant that has become fast by becoming wrong must fail, and not pass as an improvement. */
static void check(struct paired_case *the_case)
{
    struct case_state *before = the_case->sides[0], *after = the_case->sides[1];
    struct case_state *baseline = tr_program_find(after->program, after->result->baseline);
    TR_AUTO(outputs) old_outputs = {0}, new_outputs = {0}, reference = {0};
    struct error error;

    if (tr_check(after, &new_outputs) && baseline &&
        (tr_check(baseline, &reference) || baseline->over))
        tr_check_variant(after, &new_outputs, baseline, &reference);
    if (tr_can_run(the_case) && before->checkable && tr_check(before, &old_outputs) &&
        old_outputs.count && new_outputs.count &&
        !tr_outputs_agree(&old_outputs, &new_outputs, &error))
        the_case->output_change = tr_format("its output changed %s", error.text);
}

/* A command's output may yet turn out to differ from run to run, and then has no digest. */
static void compare_digests(struct paired_case *the_case)
{
    const char *before = the_case->sides[0]->result->output;
    const char *after = the_case->sides[1]->result->output;

    tr_replace(&the_case->output_change,
               before && after && !tr_same(before, after) ? "its standard output changed" : NULL);
}

static bool passes_interim_test(const struct paired *paired, struct paired_case *the_case)
{
    double share = paired->options->processes ? 0 : tr_interim_share(the_case->pairs);

    if (share == 0)
        return false;

    TR_AUTO(comparison) rows = tr_rows_so_far(paired, the_case, share);
    bool clear = true, moved = false;

    for (size_t i = 0; i < rows.change_count; i++) {
        clear &= tr_is_settled(&rows.changes[i]);
        moved |= !rows.changes[i].advisory && rows.changes[i].verdict != VERDICT_UNCHANGED;
    }
    clear &= moved || the_case->pairs >= TR_PAIRS_FOR_UNCHANGED;
    the_case->share = clear ? share : the_case->share;
    return clear;
}

static void run_pair(const struct paired *paired, struct paired_case *the_case,
                     struct run_state *run)
{
    const struct run_options *options = paired->options;
    double start = tr_now(options);
    struct round round = {run, tr_pair_budget(the_case), the_case->pairs, .paired = true};
    struct case_state *after = the_case->sides[1];

    round.seconds =
        options->processes ? given_pair_seconds : round.budget.processes / TR_MOST_PAIRS;
    if (!options->processes && the_case->pairs < TR_PAIRS_FOR_UNCHANGED)
        round.share = round.budget.processes / TR_PAIRS_FOR_UNCHANGED;
    if (tr_can_run(the_case))
        tr_round_unless_clash(the_case->sides, 2, &round);
    the_case->last_cost = tr_now(options) - start;
    if (the_case->programs)
        tr_check_new_libraries(the_case->programs);
    if (the_case->pairs++ == 0 && after &&
        (!the_case->sides[0] || the_case->sides[0]->over || after->checkable ||
         after->result->baseline))
        check(the_case);
    if (tr_can_run(the_case) && after->declared.command)
        compare_digests(the_case);
    the_case->spent += tr_now(options) - start;
}

static bool is_within(const struct paired_case *the_case, double seconds)
{
    return the_case->pairs < TR_MOST_PAIRS && the_case->spent + the_case->last_cost <= seconds;
}

bool tr_is_stretched(const struct paired *paired, const struct paired_case *the_case)
{
    return !tr_pair_budget(the_case).given && paired->budget == 0 && !paired->options->processes &&
           the_case->pairs < TR_PAIRS_FOR_UNCHANGED;
}

double tr_allowance(const struct paired *paired, const struct paired_case *the_case)
{
    struct budget budget = tr_pair_budget(the_case);

    if (the_case->granted > 0)
        return the_case->granted;
    if (tr_is_stretched(paired, the_case))
        return most_budgets * budget.all;
    return budget.processes + (tr_lacks_quiet(the_case->sides[1]) ? budget.patience : 0);
}

static bool can_afford(const struct paired *paired, const struct paired_case *the_case)
{
    double share = tr_is_stretched(paired, the_case) && !the_case->reached ? own_share : 1;

    if (paired->options->processes)
        return the_case->pairs < paired->options->processes;
    return the_case->pairs < TR_FEWEST_PAIRS ||
           is_within(the_case, share * tr_allowance(paired, the_case));
}

static void sample(const struct paired *paired, struct paired_case *the_case, struct run_state *run)
{
    the_case->sampled = !can_afford(paired, the_case);
    if (the_case->sampled)
        return;
    run_pair(paired, the_case, run);
    the_case->sampled = the_case->clear = !tr_can_run(the_case) ||
                                          tr_ends_briefly(paired, the_case) ||
                                          passes_interim_test(paired, the_case);
}

/* Whole costs are judged at TR_ENOUGH_LONG_RUNS and at TR_MOST_LONG_RUNS, and at no other number.
 */
static bool wants_long_run(const struct paired *paired, const struct paired_case *the_case)
{
    if (!tr_can_run(the_case) || tr_pair_budget(the_case).long_run == 0 ||
        tr_may_be_brief(paired, the_case) || the_case->long_runs == TR_MOST_LONG_RUNS)
        return false;
    if (the_case->long_runs == 0)
        return true;

    TR_AUTO(comparison) rows = tr_rows_so_far(paired, the_case, the_case->share);
    bool wanted = false;

    for (size_t i = 0; i < rows.change_count; i++)
        wanted |= rows.changes[i].amortised && !rows.changes[i].advisory &&
                  (the_case->long_runs != TR_ENOUGH_LONG_RUNS || !tr_is_settled(&rows.changes[i]));
    return wanted;
}

static double doubt_of(const struct paired *paired, const struct paired_case *the_case)
{
    TR_AUTO(comparison) rows = tr_rows_so_far(paired, the_case, the_case->share);
    double doubt = 0;

    for (const struct change *row = rows.changes; row < rows.changes + rows.change_count; row++)
        if (!row->advisory && !row->amortised && row->ratio.high > row->ratio.low)
            doubt = fmax(doubt, (row->ratio.high - row->ratio.low) / 2 / row->threshold);
    return doubt;
}

/* Takes a case's next step. Its layout is linked first, since linking is no part of the budget. */
static void step(struct paired *paired, struct paired_case *the_case, struct run_state *run)
{
    struct round round = {run, tr_pair_budget(the_case), the_case->long_runs, .paired = true,
                          .long_run = true};
    bool long_run = the_case->sampled && wants_long_run(paired, the_case);
    size_t layout = long_run ? round.layout : the_case->sampled ? 0 : the_case->pairs;

    for (size_t i = 0; i < 2 && tr_can_run(the_case); i++)
        tr_program_prepare(the_case->sides[i]->program, layout);

    double start = tr_now(paired->options);

    if (!the_case->sampled) {
        sample(paired, the_case, run);
    } else if (long_run) {
        tr_long_round(the_case->sides, 2, &round);
        the_case->long_runs++;
        the_case->more_long_runs = wants_long_run(paired, the_case);
        if (the_case->programs)
            tr_check_new_libraries(the_case->programs);
    } else {
        if (tr_can_run(the_case) && !the_case->reached) {
            tr_count(the_case->sides, 2, round.budget.long_run);
            tr_measure_singles(the_case->sides, 2, round.budget.all / 2);
        }
        the_case->doubt =
            the_case->clear || paired->options->processes ? 0 : doubt_of(paired, the_case);
        the_case->finished = the_case->reached = true;
    }
    paired->spent += tr_now(paired->options) - start;
}

/* Chooses a case for further pairs by the time spent and the width of its intervals, never by where
 * they lie. As in Stein's two-stage sampling, the last test then keeps its error rate. The time is
 * what settled and slow cases left over, but a case with a very wide interval gets more even if
 * none is left. */
static struct paired_case *grant_time(const struct paired *paired, double spare)
{
    struct paired_case *chosen = NULL, *end = paired->cases + paired->case_count;
    double most = 0;

    for (struct paired_case *the_case = paired->cases; the_case < end; the_case++) {
        struct budget budget = tr_pair_budget(the_case);
        bool grave = the_case->doubt > TR_GRAVE_DOUBT / 2.0 && !budget.given;
        double own = most_budgets * budget.all;
        double lent =
            fmin(the_case->spent + spare, tr_is_stretched(paired, the_case) ? INFINITY : own);
        double limit = paired->budget > 0 ? INFINITY : fmax(lent, grave ? own : 0);

        if (the_case->doubt > (chosen ? chosen->doubt : 0) && is_within(the_case, limit)) {
            chosen = the_case;
            most = limit;
        }
    }
    if (chosen) {
        chosen->granted = fmin(most, growth * chosen->spent + chosen->last_cost);
        chosen->sampled = chosen->finished = false;
    }
    return chosen;
}

static bool may_go_on(const struct paired *paired)
{
    return !tr_interrupted() && (paired->budget == 0 || paired->spent < paired->budget);
}

void tr_paired_pilot(struct paired *paired)
{
    struct run_state run = tr_run_state(paired->options);

    for (size_t i = 0; i < paired->case_count && paired->spent < pilot_seconds; i++) {
        struct paired_case *the_case =
            &paired->cases[(size_t)(tr_scatter(i) * (double)paired->case_count)];

        while (the_case->pairs < PILOT_PAIRS && !the_case->sampled && may_go_on(paired)) {
            step(paired, the_case, &run);
            tr_forecast(paired);
            tr_tell_progress(paired, the_case, paired->planned - paired->spent);
        }
    }
}

void tr_paired_run(struct paired *paired)
{
    struct run_state run = tr_run_state(paired->options);
    struct paired_case *the_case;

    for (size_t unfinished = paired->case_count; unfinished > 0 && may_go_on(paired);) {
        double left = tr_seconds_for_cases(paired);

        for (the_case = paired->cases;
             the_case < paired->cases + paired->case_count && may_go_on(paired); the_case++) {
            if (the_case->finished)
                continue;
            left -= tr_seconds_left(paired, the_case);
            step(paired, the_case, &run);
            left += tr_seconds_left(paired, the_case);
            unfinished -= the_case->finished;
            tr_tell_progress(paired, the_case, left);
        }
    }

    double due = paired->spent + tr_seconds_for_cases(paired), end = due;

    for (size_t i = 0; i < paired->case_count; i++)
        end += fmax(tr_pair_budget(&paired->cases[i]).processes - paired->cases[i].spent, 0);
    while (may_go_on(paired) && (the_case = grant_time(paired, end - paired->spent))) {
        while (!the_case->finished && may_go_on(paired)) {
            step(paired, the_case, &run);
            tr_tell_progress(paired, the_case,
                             fmax(tr_seconds_left(paired, the_case), due - paired->spent));
        }
    }
    paired->complete = !tr_interrupted();
}
