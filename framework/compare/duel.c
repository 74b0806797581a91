/* The schedule of a paired comparison: fresh pairs of workers, case after case, round after round.
 */
#include "compare/duel.h"

#include "runner/assess.h"
#include "runner/check.h"
#include "runner/count.h"
#include "runner/evidence.h"
#include "runner/round.h"
#include "runner/select.h"
#include "stats/looks.h"
#include "support/clock.h"
#include "support/interrupt.h"
#include "support/memory.h"

#include <math.h>

/* Seconds for a case. A doubtful one may take this many budgets, from what clear ones left over. */
static const double default_budget = 1, most_budgets = 5;

/* Processes differ more than one's samples do, so a pair samples only briefly. Batches are short so
 * that neighbours see the same machine. */
static const double sampling_seconds = 0.006, batch_target = 1e5;

/* Fewer pairs give no useful interval, so a slow case gets these whatever its budget. */
enum { FEWEST_PAIRS = 5, MOST_PAIRS = 1000 };

/* One case on both sides. Either may be NULL. */
struct bout {
    struct subject *sides[2];
    size_t pairs;
    double spent, last_cost, least_cost;
    double share; /* of the error rate, for the look that its verdict comes from */
    bool finished;
    char *output_change;
};

static const struct run_options *options_of(const struct duel *duel)
{
    return duel->after->options;
}

static const char *name_of(const struct bout *bout)
{
    return bout->sides[bout->sides[1] != NULL]->result->name;
}

/* Each interval that could fail the gate takes an equal share, in whichever shard it falls. */
static size_t count_intervals(const struct duel *duel, const struct subject *subject)
{
    struct strings metrics = {0};

    tr_gating_metrics(duel->rules, subject->result, subject->result, &metrics);

    size_t count =
        metrics.count + (duel->rules->metrics.count == 0 && tr_has_counting(duel->after));

    tr_strings_free(&metrics);
    return count;
}

size_t tr_duel_choose(struct duel *duel)
{
    const struct run_options *options = options_of(duel);
    struct subject **all = NULL;
    size_t count = 0, intervals = 0;

    for (size_t i = 0; i < duel->after->results.case_count; i++)
        *TR_PUSH(all, count) = &duel->after->subjects[i];
    for (size_t i = 0; i < duel->before->results.case_count; i++)
        if (!tr_program_find(duel->after, duel->before->results.cases[i].name))
            *TR_PUSH(all, count) = &duel->before->subjects[i];

    bool *chosen = tr_alloc(count, sizeof *chosen);
    size_t total = tr_select(options, all, count, false, chosen, &duel->shard);

    for (size_t i = 0; i < count; i++) {
        struct bout bout = {.sides = {tr_program_find(duel->before, all[i]->result->name),
                                      tr_program_find(duel->after, all[i]->result->name)},
                            .share = options->processes ? 1 : TR_LAST_LOOK_SHARE};

        if (bout.sides[0] && bout.sides[1] && tr_is_selected(options, all[i]->result))
            intervals += count_intervals(duel, all[i]);
        if (chosen[i])
            *TR_PUSH(duel->bouts, duel->bout_count) = bout;
    }
    duel->in_common = intervals > 0;
    duel->alpha = TR_SUITE_ALPHA / fmax((double)intervals, 1);
    free(chosen);
    free(all);
    return total;
}

static bool can_run(const struct bout *bout)
{
    return bout->sides[0] && bout->sides[1] && !bout->sides[0]->over && !bout->sides[1]->over;
}

/* A variant that has become fast by becoming wrong must fail, and not pass as an improvement. */
static void check(struct bout *bout)
{
    struct subject *before = bout->sides[0], *after = bout->sides[1];
    struct subject *baseline = tr_program_find(after->program, after->result->baseline);
    struct outputs old_outputs = {0}, new_outputs = {0}, reference = {0};
    struct error error;

    if (tr_check(after, &new_outputs) && baseline &&
        (tr_check(baseline, &reference) || baseline->over))
        tr_check_variant(after, &new_outputs, baseline, &reference);
    if (can_run(bout) && new_outputs.count && before->checkable && tr_check(before, &old_outputs) &&
        old_outputs.count && !tr_outputs_agree(&old_outputs, &new_outputs, &error))
        bout->output_change = tr_format("its output changed %s", error.text);
    tr_outputs_free(&old_outputs);
    tr_outputs_free(&new_outputs);
    tr_outputs_free(&reference);
}

static void judge(const struct duel *duel, const struct bout *bout, double share,
                  struct comparison *comparison)
{
    for (size_t i = 0; i < 2; i++)
        if (bout->sides[i])
            tr_assess(bout->sides[i]);
    tr_judge_case(comparison, duel->rules,
                  &(struct matchup){.before = bout->sides[0] ? bout->sides[0]->result : NULL,
                                    .after = bout->sides[1] ? bout->sides[1]->result : NULL,
                                    .paired = true,
                                    .layouts = duel->after->executables->count,
                                    .alpha = share * duel->alpha,
                                    .output_change = bout->output_change});
}

static bool is_clear(const struct duel *duel, struct bout *bout)
{
    double share = options_of(duel)->processes ? 0 : tr_look_share(bout->pairs);
    struct comparison rows = {0};
    bool clear = share > 0;

    if (clear)
        judge(duel, bout, share, &rows);
    for (size_t i = 0; i < rows.change_count; i++)
        clear &= tr_is_settled(&rows.changes[i]);
    tr_comparison_free(&rows);
    bout->share = clear ? share : bout->share;
    return clear;
}

static void run_pair(struct bout *bout, double budget, uint64_t *order)
{
    double start = tr_seconds();
    struct round round = {.layout = bout->pairs,
                          .least_seconds = fmax(sampling_seconds, bout->least_cost / 4),
                          .most_warm_up = budget / 50,
                          .batch_target = batch_target,
                          .patience = fmax(budget / 2, 0.5),
                          .equal_batches = true,
                          .order = order};
    struct subject *after = bout->sides[1];

    if (can_run(bout))
        tr_round(bout->sides, 2, &round);
    bout->last_cost = tr_seconds() - start;
    bout->least_cost = round.least_cost;
    if (bout->pairs++ == 0 && after &&
        (!bout->sides[0] || bout->sides[0]->over || after->checkable || after->result->baseline))
        check(bout);
    bout->spent += tr_seconds() - start;
}

/* When a case runs out of time depends on the clock and on other cases, never on its own values. */
static bool can_afford(const struct duel *duel, const struct bout *bout, double budget,
                       double spare)
{
    double after = bout->spent + bout->last_cost;

    if (options_of(duel)->processes)
        return bout->pairs < options_of(duel)->processes;
    return bout->pairs < FEWEST_PAIRS ||
           (bout->pairs < MOST_PAIRS && after <= most_budgets * budget &&
            (after <= budget || bout->last_cost <= spare));
}

void tr_duel_run(struct duel *duel, tr_progress *progress, void *owner)
{
    const struct run_options *options = options_of(duel);
    double budget = options->time > 0 ? options->time : default_budget, spare = 0, done = 0;
    uint64_t order = options->seed;

    for (size_t left = duel->bout_count; left > 0 && !tr_interrupted();) {
        for (struct bout *bout = duel->bouts;
             bout < duel->bouts + duel->bout_count && !tr_interrupted(); bout++) {
            if (bout->finished)
                continue;

            double before = bout->spent;

            if (can_afford(duel, bout, budget, spare)) {
                run_pair(bout, budget, &order);
                spare = fmax(spare - (fmax(bout->spent, budget) - fmax(before, budget)), 0);
                bout->finished = !can_run(bout) || is_clear(duel, bout);
            } else {
                bout->finished = true;
            }
            if (bout->finished && can_run(bout))
                tr_count(bout->sides, 2);
            if (bout->finished)
                spare += fmax(budget - bout->spent, 0);
            left -= bout->finished;
            done +=
                (bout->finished ? 1 : fmin(bout->spent / budget, 0.9)) - fmin(before / budget, 0.9);
            progress(owner, name_of(bout), done / (double)duel->bout_count);
        }
    }
    duel->complete = !tr_interrupted();
}

void tr_duel_judge(struct duel *duel, struct comparison *comparison)
{
    for (size_t i = 0; i < duel->bout_count; i++)
        judge(duel, &duel->bouts[i], duel->bouts[i].share, comparison);
    comparison->method = tr_copy("paired");
    comparison->complete = duel->complete;
    comparison->shard =
        (struct shard){duel->shard.index, duel->shard.count, tr_copy(duel->shard.suite)};
    tr_evidence_missing(duel->before, &comparison->missing);
    tr_evidence_missing(duel->after, &comparison->missing);
    if (duel->before->results.case_count == 0)
        tr_strings_add(&comparison->missing,
                       "the old side has no benchmarks, so there is nothing to compare with\n"
                       "  the next comparison will have a baseline, once these are merged");
    else if (duel->shard.count && !duel->in_common)
        tr_strings_add(&comparison->missing, "the two sides have no case in common");
    tr_judge_whole(comparison, duel->rules, &duel->before->results, &duel->after->results);
    if (tr_has_doubt(comparison))
        tr_strings_add(&comparison->notes, "For a finer answer, raise --time, or count "
                                           "instructions with --instruments callgrind.");
}

void tr_duel_free(struct duel *duel)
{
    for (size_t i = 0; i < duel->bout_count; i++)
        free(duel->bouts[i].output_change);
    free(duel->bouts);
    free(duel->shard.suite);
}
