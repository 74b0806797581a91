/* The schedule of a paired comparison: fresh pairs of workers, case after case, round after round.
 */
#include "tool/compare/paired_case.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "results/amortise.h"
#include "runner/check.h"
#include "runner/clash.h"
#include "runner/count.h"
#include "runner/gather.h"
#include "tool/compare/brief.h"
#include "tool/compare/interim.h"

#include <math.h>

/* A doubtful case may take this many budgets, from what clear ones left over. */
static const double most_budgets = 5;

/* Processes differ more than one's samples do, so a pair is short. If their number was given, each
 * may take so many seconds. */
static const double given_pair_seconds = 0.02;

/* Fewer pairs give no useful interval, so a slow case gets these whatever its budget. */
enum { FEWEST_PAIRS = 5 };

/* A cost that falls on one process in five shows in all but one in a thousand runs of this many. */
enum { PAIRS_FOR_UNCHANGED = 32 };

static bool can_run(const struct paired_case *the_case)
{
    return the_case->sides[0] && the_case->sides[1] && !the_case->sides[0]->over &&
           !the_case->sides[1]->over;
}

/* A variant that has become fast by becoming wrong must fail, and not pass as an improvement. */
static void check(struct paired_case *the_case)
{
    struct case_state *before = the_case->sides[0], *after = the_case->sides[1];
    struct case_state *baseline = tr_program_find(after->program, after->result->baseline);
    struct outputs old_outputs = {0}, new_outputs = {0}, reference = {0};
    struct error error;

    if (tr_check(after, &new_outputs) && baseline &&
        (tr_check(baseline, &reference) || baseline->over))
        tr_check_variant(after, &new_outputs, baseline, &reference);
    if (can_run(the_case) && before->checkable && tr_check(before, &old_outputs) &&
        old_outputs.count && new_outputs.count &&
        !tr_outputs_agree(&old_outputs, &new_outputs, &error))
        the_case->output_change = tr_format("its output changed %s", error.text);
    tr_outputs_free(&old_outputs);
    tr_outputs_free(&new_outputs);
    tr_outputs_free(&reference);
}

static struct budget budget_of(const struct paired_case *the_case)
{
    return tr_budget_of(the_case->sides, 2, true);
}

static bool passes_interim_test(const struct paired *paired, struct paired_case *the_case)
{
    double share = paired->options->processes ? 0 : tr_interim_share(the_case->pairs);

    if (share == 0)
        return false;

    struct comparison rows = tr_rows_so_far(paired, the_case, share);
    bool clear = true, moved = false;

    for (size_t i = 0; i < rows.change_count; i++) {
        clear &= tr_is_settled(&rows.changes[i]);
        moved |= !rows.changes[i].advisory && rows.changes[i].verdict != VERDICT_UNCHANGED;
    }
    tr_comparison_free(&rows);
    clear &= moved || the_case->pairs >= PAIRS_FOR_UNCHANGED;
    the_case->share = clear ? share : the_case->share;
    return clear;
}

static void run_pair(const struct paired *paired, struct paired_case *the_case,
                     struct run_state *run)
{
    const struct run_options *options = paired->options;

    for (size_t i = 0; i < 2 && can_run(the_case); i++)
        tr_program_prepare(the_case->sides[i]->program, the_case->pairs);

    double start = tr_now(options);
    struct round round = {run, budget_of(the_case), the_case->pairs, .paired = true};
    struct case_state *after = the_case->sides[1];

    round.seconds =
        options->processes ? given_pair_seconds : round.budget.processes / TR_MOST_PAIRS;
    if (can_run(the_case))
        tr_round_unless_clash(the_case->sides, 2, &round);
    the_case->last_cost = tr_now(options) - start;
    if (the_case->pairs++ == 0 && after &&
        (!the_case->sides[0] || the_case->sides[0]->over || after->checkable ||
         after->result->baseline))
        check(the_case);
    the_case->spent += tr_now(options) - start;
}

/* When a case runs out of time depends on the clock, on the probes and on other cases; never on
 * where its values lie. `spare` is the seconds that other cases have left over. */
static bool can_afford(const struct paired *paired, const struct paired_case *the_case,
                       double spare)
{
    struct budget budget = budget_of(the_case);
    double after = the_case->spent + the_case->last_cost;

    if (paired->options->processes)
        return the_case->pairs < paired->options->processes;
    if (the_case->pairs < FEWEST_PAIRS)
        return true;
    if (tr_lacks_quiet(the_case->sides[1]))
        budget.processes += budget.patience;
    return the_case->pairs < TR_MOST_PAIRS &&
           (after <= budget.processes ||
            (after <= most_budgets * budget.all &&
             (the_case->last_cost <= spare ||
              (!budget.given && the_case->pairs < PAIRS_FOR_UNCHANGED))));
}

static void sample(const struct paired *paired, struct paired_case *the_case, struct run_state *run,
                   double *spare)
{
    double before = the_case->spent;

    the_case->sampled = !can_afford(paired, the_case, *spare);
    if (!the_case->sampled) {
        run_pair(paired, the_case, run);
        the_case->sampled = !can_run(the_case) || tr_ends_briefly(paired, the_case) ||
                            passes_interim_test(paired, the_case);
    }

    double budget = budget_of(the_case).processes;

    *spare = fmax(*spare - (fmax(the_case->spent, budget) - fmax(before, budget)), 0);
    if (the_case->sampled)
        *spare += fmax(budget - the_case->spent, 0);
}

/* Whole costs are judged at TR_ENOUGH_LONG_RUNS and at TR_MOST_LONG_RUNS, and at no other number.
 */
static bool wants_long_run(const struct paired *paired, const struct paired_case *the_case)
{
    if (!can_run(the_case) || budget_of(the_case).long_run == 0 ||
        tr_may_be_brief(paired, the_case) || the_case->long_runs == TR_MOST_LONG_RUNS)
        return false;
    if (the_case->long_runs == 0)
        return true;

    struct comparison rows = tr_rows_so_far(paired, the_case, the_case->share);
    bool wanted = false;

    for (size_t i = 0; i < rows.change_count; i++)
        wanted |= rows.changes[i].amortised && !rows.changes[i].advisory &&
                  (the_case->long_runs != TR_ENOUGH_LONG_RUNS || !tr_is_settled(&rows.changes[i]));
    tr_comparison_free(&rows);
    return wanted;
}

static void step(const struct paired *paired, struct paired_case *the_case, struct run_state *run,
                 double *spare)
{
    struct round round = {run, budget_of(the_case), the_case->long_runs, .paired = true,
                          .long_run = true};

    if (!the_case->sampled) {
        sample(paired, the_case, run, spare);
    } else if (wants_long_run(paired, the_case)) {
        tr_round_unless_clash(the_case->sides, 2, &round);
        the_case->long_runs++;
    } else {
        if (can_run(the_case))
            tr_count(the_case->sides, 2, round.budget.long_run);
        the_case->finished = true;
    }
}

static double progress_of(const struct paired_case *the_case)
{
    return the_case->finished
               ? 1
               : fmin(the_case->spent / budget_of(the_case).all + 0.5 * (the_case->long_runs > 0),
                      0.9);
}

void tr_paired_run(struct paired *paired)
{
    const struct run_options *options = paired->options;
    struct run_state run = tr_run_state(options);
    double spare = 0, done = 0;

    for (size_t left = paired->case_count; left > 0 && !tr_interrupted();) {
        for (struct paired_case *the_case = paired->cases;
             the_case < paired->cases + paired->case_count && !tr_interrupted(); the_case++) {
            if (the_case->finished)
                continue;
            done -= progress_of(the_case);
            step(paired, the_case, &run, &spare);
            done += progress_of(the_case);
            left -= the_case->finished;
            if (options->after_step)
                options->after_step(options->context, tr_sides_of(the_case).name,
                                    done / (double)paired->case_count);
        }
    }
    paired->complete = !tr_interrupted();
}
