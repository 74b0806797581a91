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
#include "tool/compare/brief.h"
#include "tool/compare/looks.h"

#include <math.h>

/* Seconds for a case. A doubtful one may take this many budgets, from what clear ones left over. */
static const double default_budget = 1, most_budgets = 5, default_patience = 0.5;

/* Processes differ more than one's samples do, so a pair samples only briefly, and less still if
 * the first look left doubt. Batches are short so that neighbours see the same machine. */
static const double sampling_seconds = 0.008, later_sampling_seconds = 0.004, batch_target = 1e5;

/* Fewer pairs give no useful interval, so a slow case gets these whatever its budget. */
enum { FEWEST_PAIRS = 5 };

/* A cost that falls on one process in five shows in all but one in a thousand runs of this many. */
enum { PAIRS_FOR_UNCHANGED = 32 };

/* Unless its time was given, a doubtful case goes into overtime until it has this many; or more, if
 * it can afford to narrow its intervals to this share of the threshold. */
enum { PAIRS_IN_OVERTIME = 64 };
static const double wanted_width = 0.6;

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

/* A case's own .time is meant for a plain run, so here it can only add to the default. */
static double budget_of(const struct paired *paired, const struct paired_case *the_case)
{
    double given = paired->options->time;

    return given > 0 ? given
                     : fmax(default_budget, the_case->sides[1] ? the_case->sides[1]->time : 0);
}

static bool is_clear(const struct paired *paired, struct paired_case *the_case, double share)
{
    double most_pairs = most_budgets * budget_of(paired, the_case) / the_case->last_cost;
    bool may_miss = the_case->pairs < PAIRS_FOR_UNCHANGED && most_pairs >= PAIRS_FOR_UNCHANGED;
    struct comparison rows = {0};
    bool clear = share > 0 && !paired->options->processes, moved = false;

    if (clear)
        tr_judge_pair(paired, paired->rules, the_case, share, &rows);
    if (clear && paired->old_rules)
        tr_judge_pair(paired, paired->old_rules, the_case, share, &rows);
    for (size_t i = 0; i < rows.change_count; i++) {
        clear &= tr_is_settled(&rows.changes[i]);
        moved |= !rows.changes[i].advisory && rows.changes[i].verdict != VERDICT_UNCHANGED;
    }
    tr_comparison_free(&rows);
    clear &= moved || !may_miss;
    the_case->share = clear ? share : the_case->share;
    return clear;
}

static bool has_rare_cost(const struct paired *paired, const struct paired_case *the_case)
{
    struct comparison rows = {0};
    bool found = false;

    tr_judge_pair(paired, paired->rules, the_case, the_case->share, &rows);
    for (size_t i = 0; i < rows.change_count; i++)
        found |= rows.changes[i].amortised;
    tr_comparison_free(&rows);
    return found;
}

static void run_pair(const struct paired *paired, struct paired_case *the_case,
                     struct run_state *run)
{
    const struct run_options *options = paired->options;

    for (size_t i = 0; i < 2 && can_run(the_case); i++)
        tr_program_prepare(the_case->sides[i]->program, the_case->pairs);

    double start = tr_now(options), budget = budget_of(paired, the_case);
    bool early = the_case->pairs < TR_FIRST_LOOK || the_case->reach.sizing;
    bool brief = tr_may_be_brief(paired, the_case);
    struct run_state impatient = {.order = tr_random(&run->order)};
    struct round round = {.run = brief ? &impatient : run,
                          .layout = the_case->pairs,
                          .least_seconds = early ? sampling_seconds : later_sampling_seconds,
                          .most_warm_up = budget / 50,
                          .batch_target = batch_target,
                          .too_long = fmax(budget / 2, 0.5),
                          .paired = true};
    struct case_state *after = the_case->sides[1];

    if (can_run(the_case)) {
        the_case->reach.brief = brief;
        tr_plan_reach(&the_case->reach, the_case->sides, the_case->pairs, budget, &round);
        tr_round_unless_clash(the_case->sides, 2, &round);
    }
    the_case->last_cost = tr_now(options) - start - round.waited;
    if (the_case->pairs++ == 0 && after &&
        (!the_case->sides[0] || the_case->sides[0]->over || after->checkable ||
         after->result->baseline))
        check(the_case);
    if (round.reach > 0 && the_case->pairs >= TR_ENOUGH_VOTES)
        the_case->reach.sizing = has_rare_cost(paired, the_case);
    the_case->spent += tr_now(options) - start - round.waited;
}

/* When a case runs out of time depends on the clock, on other cases and on its own spread; never on
 * where its values lie. */
static bool can_afford(const struct paired *paired, const struct paired_case *the_case,
                       double spare)
{
    double budget = budget_of(paired, the_case), after = the_case->spent + the_case->last_cost;

    if (paired->options->processes)
        return the_case->pairs < paired->options->processes;
    return the_case->pairs < FEWEST_PAIRS ||
           (the_case->pairs < TR_MOST_PAIRS && after <= most_budgets * budget &&
            (after <= budget || the_case->last_cost <= spare ||
             the_case->pairs < the_case->overtime));
}

static size_t pairs_in_overtime(const struct paired *paired, const struct paired_case *the_case)
{
    double pairs = (double)the_case->pairs, widths = 0;
    double left = most_budgets * budget_of(paired, the_case) - the_case->spent;
    struct comparison rows = {0};

    tr_judge_pair(paired, paired->rules, the_case, the_case->share - TR_OVERTIME_LOOK_SHARE, &rows);
    for (size_t i = 0; i < rows.change_count; i++) {
        const struct change *row = &rows.changes[i];

        if (!row->advisory)
            widths = fmax(widths, log(row->ratio.high / row->ratio.low) / 2 / row->threshold);
    }
    tr_comparison_free(&rows);
    /* So few pairs tell their spread only roughly, and a case gets the benefit of the doubt. */
    if (!(pairs * widths * widths <= 2 * (pairs + left / the_case->last_cost)))
        return PAIRS_IN_OVERTIME;
    return (size_t)fmax(pairs * pow(widths / wanted_width, 2), PAIRS_IN_OVERTIME);
}

/* For a case that can't afford another pair: whether it is doubtful, and may have more. */
static bool goes_into_overtime(const struct paired *paired, struct paired_case *the_case)
{
    if (paired->options->time > 0 || the_case->overtime)
        return false;
    the_case->overtime = pairs_in_overtime(paired, the_case);
    if (!can_afford(paired, the_case, 0) || is_clear(paired, the_case, TR_OVERTIME_LOOK_SHARE))
        return false;
    the_case->share -= TR_OVERTIME_LOOK_SHARE;
    return true;
}

/* `spare` is the seconds that finished cases have left over. */
static void step(const struct paired *paired, struct paired_case *the_case, struct run_state *run,
                 double *spare)
{
    double budget = budget_of(paired, the_case), before = the_case->spent;

    if (can_afford(paired, the_case, *spare) || goes_into_overtime(paired, the_case)) {
        run_pair(paired, the_case, run);
        *spare = fmax(*spare - (fmax(the_case->spent, budget) - fmax(before, budget)), 0);
        the_case->finished = !can_run(the_case) || tr_ends_briefly(paired, the_case) ||
                             is_clear(paired, the_case, tr_look_share(the_case->pairs));
    } else {
        the_case->finished = true;
    }
    if (the_case->finished && can_run(the_case))
        tr_count(the_case->sides, 2, tr_paired_reach(budget));
    if (the_case->finished)
        *spare += fmax(budget - the_case->spent, 0);
}

static double progress_of(const struct paired *paired, const struct paired_case *the_case)
{
    return the_case->finished ? 1 : fmin(the_case->spent / budget_of(paired, the_case), 0.9);
}

void tr_paired_run(struct paired *paired)
{
    const struct run_options *options = paired->options;
    struct run_state run = tr_run_state(options, paired->case_count, default_patience);
    double spare = 0, done = 0;

    for (size_t left = paired->case_count; left > 0 && !tr_interrupted();) {
        for (struct paired_case *the_case = paired->cases;
             the_case < paired->cases + paired->case_count && !tr_interrupted(); the_case++) {
            if (the_case->finished)
                continue;
            done -= progress_of(paired, the_case);
            step(paired, the_case, &run, &spare);
            done += progress_of(paired, the_case);
            left -= the_case->finished;
            if (options->after_step)
                options->after_step(options->context, tr_sides_of(the_case).name,
                                    done / (double)paired->case_count);
        }
    }
    paired->complete = !tr_interrupted();
}
