/* Shares each case's budget of real time among its processes. */
#include "runner/schedule.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "results/amortise.h"
#include "runner/assess.h"
#include "runner/check.h"
#include "runner/clash.h"
#include "runner/count.h"
#include "runner/gather.h"
#include "stats/order.h"

#include <math.h>

/* Seconds for a case. Unless --time is given, a slow one may stretch to get enough processes. */
static const double default_budget = 0.07, stretched_budget = 1, default_patience = 0.3;
enum { PROCESSES = 10, ENOUGH_PROCESSES = 6 };

/* Quiet processes that disagree do so by their own luck, which only more of them average away. */
static const double disagreeing_budget = 0.14;
enum { MOST_PROCESSES = 20 };

/* A program in several layouts gets a process on each, within these seconds for a case. */
static const double layouts_budget = 3;

/* Enough quiet processes end a case if all but the extremes, and then all, lie within these. */
static const double close_spread = 1.02, far_spread = 1.25;

/* A process looks for rare costs over this share of the budget. By default only the first few do;
 * if they find one, the rest look for longer, to size it. */
static const double reach_per_budget = 1 / 35.0, sizing_reach = 0.02;
enum { SIZING_PROCESSES = 5 };

/* Short batches mostly fit between interruptions. Longer ones keep a long run's file small. */
static const double shortest_batch = 2e5, longest_batch = 1e6, samples_wanted = 100;

/* A case and its variants, which are measured together. */
struct case_group {
    struct case_state **members;
    size_t count, rounds;
    size_t sizings; /* the rounds that sized a rare cost */
    double spent, least_cost;
};

static struct case_group *make_groups(struct program *program)
{
    struct case_group *groups = tr_alloc(program->results.case_count, sizeof *groups);

    for (int variants = 0; variants < 2; variants++) {
        for (size_t i = 0; i < program->results.case_count; i++) {
            struct case_state *the_case = &program->cases[i];
            struct case_state *baseline = tr_program_find(program, the_case->result->baseline);
            struct case_group *group = &groups[(baseline ? baseline : the_case) - program->cases];

            if (variants == (baseline != NULL))
                *TR_PUSH(group->members, group->count) = the_case;
        }
    }
    return groups;
}

static size_t running(const struct case_group *group)
{
    size_t count = 0;

    for (size_t i = 0; i < group->count; i++)
        count += !group->members[i]->over;
    return count;
}

static void check_group(const struct case_group *group)
{
    struct outputs reference = {0};

    tr_check(group->members[0], group->count > 1 ? &reference : NULL);
    for (size_t i = 1; i < group->count; i++) {
        struct outputs outputs = {0};

        if (tr_check(group->members[i], &outputs))
            tr_check_variant(group->members[i], &outputs, group->members[0], &reference);
        tr_outputs_free(&outputs);
    }
    tr_outputs_free(&reference);
}

static void dry_run(const struct case_group *group)
{
    check_group(group);
    for (size_t i = 0; i < group->count; i++) {
        if (group->members[i]->checked && !group->members[i]->over) {
            group->members[i]->result->status = STATUS_OK;
            tr_replace(&group->members[i]->result->reason, NULL);
        }
    }
}

/* The most that was asked for any of its cases, or 0. */
static double time_of(const struct case_group *group)
{
    double time = 0;

    for (size_t i = 0; i < group->count; i++)
        time = fmax(time, tr_case_time(group->members[i]));
    return time;
}

static double budget_of(const struct case_group *group)
{
    return time_of(group) > 0 ? time_of(group) : default_budget;
}

static bool processes_agree(const struct metric *metric)
{
    size_t count = metric ? metric->samples.processes : 0;

    if (count < ENOUGH_PROCESSES)
        return false;

    double *medians = tr_series_medians(&metric->samples), *sorted = tr_sorted(medians, count);
    bool close = sorted[count - 2] <= close_spread * sorted[1] &&
                 sorted[count - 1] <= far_spread * sorted[0];

    free(medians);
    free(sorted);
    return close;
}

static bool is_quiet(const struct result *result)
{
    return result->quiet;
}

/* More processes would not average away a clock rate that wanders. */
static bool agrees(const struct result *result)
{
    return result->quiet && (processes_agree(tr_result_time(result)) ||
                             processes_agree(tr_result_measured(result, "wall.cycles")));
}

/* Whether at least so many of its results pass a test. */
static bool holds_for(const struct case_group *group, bool (*test)(const struct result *),
                      size_t least)
{
    size_t count = 0;

    for (size_t i = 0; i < group->count; i++) {
        tr_assess(group->members[i]);
        count += !group->members[i]->over && test(group->members[i]->result);
    }
    return count >= least;
}

static bool has_looked(const struct case_group *group)
{
    bool looked = group->rounds >= TR_ENOUGH_VOTES;

    for (size_t i = 0; i < group->count; i++)
        looked &=
            group->members[i]->over || (tr_has_looked(group->members[i]) &&
                                        !(group->rounds < ENOUGH_PROCESSES &&
                                          tr_may_have_rare_cost(&group->members[i]->measured)));
    return looked;
}

static bool is_sizing(const struct case_group *group)
{
    return time_of(group) == 0 && group->rounds >= TR_ENOUGH_VOTES &&
           holds_for(group, tr_has_rare_cost, 1);
}

/* The seconds that each case may have taken by the end of another round; 0 if it has had enough. */
static double allowed_time(const struct case_group *group)
{
    if (time_of(group) > 0)
        return group->rounds < PROCESSES ? time_of(group) : 0;
    if (group->rounds < ENOUGH_PROCESSES || (group->sizings < SIZING_PROCESSES && is_sizing(group)))
        return stretched_budget;
    if (holds_for(group, agrees, running(group)))
        return has_looked(group) || group->rounds >= PROCESSES ? 0 : default_budget;
    if (holds_for(group, is_quiet, running(group)) && group->sizings == 0)
        return disagreeing_budget;
    return group->rounds < PROCESSES ? default_budget : 0;
}

/* How many processes its layouts call for; or 0 if it has just one, or --processes decides. */
static size_t layouts_of(const struct program *program)
{
    size_t count = program->executables ? program->executables->count : 0;

    return count > 1 && !program->options->processes ? count : 0;
}

static bool wants_round(const struct case_group *group, const struct run_options *options)
{
    double time = options->time > 0 ? options->time : fmax(time_of(group), layouts_budget);

    if (layouts_of(group->members[0]->program))
        return group->rounds < ENOUGH_PROCESSES ||
               group->spent + group->least_cost <= time * (double)running(group);
    return options->processes || group->rounds == 0 ||
           group->spent + group->least_cost <= allowed_time(group) * (double)running(group);
}

static void run_round(struct case_group *group, size_t rounds, struct run_state *run)
{
    struct case_state *first = group->members[0];
    const struct run_options *options = first->program->options;

    tr_program_prepare(first->program, group->rounds);
    /* More layouts take more time, and don't make each process briefer. */
    if (layouts_of(first->program) > PROCESSES && time_of(group) == 0)
        rounds = PROCESSES;

    double start = tr_now(options), time = time_of(group), each = budget_of(group);
    double budget = each * (double)running(group), share = budget / (double)rounds;
    bool sizing = is_sizing(group), finding = time > 0 || options->samples || !has_looked(group);
    struct round round = {
        .run = run,
        .layout = group->rounds,
        .seconds =
            group->rounds < rounds ? (budget - group->spent) / (double)(rounds - group->rounds) : 0,
        .least_seconds = share / 3,
        .brief = time == 0,
        .reach = sizing    ? sizing_reach
                 : finding ? reach_per_budget * each
                           : 0,
        .sizing = sizing,
        .most_warm_up = share / 2,
        .batch_target =
            fmin(fmax(1e9 * each / (double)rounds / samples_wanted, shortest_batch), longest_batch),
        .too_long = fmax(time / 2, 0.5)};

    /* A variant is checked before it is timed. Any other case first shows whether it has anything
     * to check, which spares most a further set-up. */
    if (group->rounds == 0 && group->count > 1)
        check_group(group);
    tr_round_unless_clash(group->members, group->count, &round);
    if (first->checkable && !first->checked)
        tr_check(first, NULL);
    group->least_cost = round.least_cost;
    group->spent += tr_now(options) - start - round.waited;
    group->sizings += sizing;
    group->rounds++;
}

/* Few cases need the steps from `usual` up to `timed`, so they are not counted. */
static double progress_of(size_t done, size_t usual, size_t timed, size_t all)
{
    size_t spare = done < usual ? 0 : (done < timed ? done : timed) - usual;

    return (double)(done - spare) / (double)(all - (timed - usual));
}

void tr_run_suite(struct program *program)
{
    const struct run_options *options = program->options;
    struct case_group *groups = make_groups(program);
    size_t count = program->results.case_count;
    size_t rounds = options->dry_run      ? 1
                    : options->processes  ? (size_t)options->processes
                    : options->in_process ? 1
                                          : PROCESSES;
    size_t most =
        rounds == PROCESSES && !options->processes && options->time == 0 ? MOST_PROCESSES : rounds;

    if (layouts_of(program))
        rounds = most = layouts_of(program);

    size_t passes = most + (!options->dry_run && tr_counting_instrument(program, NULL));
    struct run_state run = tr_run_state(options, count, default_patience);

    for (size_t step = 0; step < passes * count && !tr_interrupted(); step++) {
        struct case_group *group = &groups[step % count];

        if (!running(group))
            continue;
        if (options->dry_run)
            dry_run(group);
        else if (step >= most * count)
            for (size_t i = 0; i < group->count; i++)
                tr_count(&group->members[i], 1, reach_per_budget * budget_of(group));
        else if (wants_round(group, options))
            run_round(group, rounds, &run);
        if (options->after_step)
            options->after_step(
                options->context, group->members[0]->result->name,
                progress_of(step + 1, rounds * count, most * count, passes * count));
    }
    program->results.dry_run = options->dry_run;
    program->results.complete = !tr_interrupted();
    for (size_t i = 0; i < count; i++)
        free(groups[i].members);
    free(groups);
}
