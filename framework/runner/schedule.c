/* Shares each case's budget of real time among its processes. */
#include "runner/schedule.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/check.h"
#include "runner/count.h"
#include "runner/round.h"

#include <math.h>

/* Seconds for a case. Unless --time is given, a slow one may stretch to get enough processes. */
static const double default_budget = 0.07, stretched_budget = 1;
enum { PROCESSES = 10, ENOUGH_PROCESSES = 6 };

/* Short batches mostly fit between interruptions. Longer ones keep a long run's file small. */
static const double shortest_batch = 2e5, longest_batch = 1e6, samples_wanted = 100;

/* A case and its variants, which are measured together. */
struct case_group {
    struct case_state **members;
    size_t count, rounds;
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

static double budget_of(const struct case_group *group, const struct run_options *options)
{
    return (options->time > 0 ? options->time : default_budget) * (double)running(group);
}

static bool can_afford(const struct case_group *group, const struct run_options *options)
{
    double limit = budget_of(group, options);

    if (options->time == 0 && group->rounds < ENOUGH_PROCESSES)
        limit = stretched_budget * (double)running(group);
    return options->processes || group->rounds == 0 || group->spent + group->least_cost <= limit;
}

static void run_round(struct case_group *group, size_t rounds, uint64_t *order)
{
    struct case_state *first = group->members[0];
    const struct run_options *options = first->program->options;
    double start = tr_now(options), budget = budget_of(group, options);
    double share = budget / (double)rounds, each = share / (double)running(group);
    struct round round = {
        .seconds = (budget - group->spent) / (double)(rounds - group->rounds),
        .least_seconds = share / 3,
        .most_warm_up = share / 2,
        .batch_target = fmin(fmax(1e9 * each / samples_wanted, shortest_batch), longest_batch),
        .patience = fmax(options->time / 2, 0.5),
        .probe = true,
        .order = order};

    /* A variant is checked before it is timed. Any other case first shows whether it has anything
     * to check, which spares most a further set-up. */
    if (group->rounds == 0 && group->count > 1)
        check_group(group);
    if (running(group))
        tr_round(group->members, group->count, &round);
    if (first->checkable && !first->checked)
        tr_check(first, NULL);
    group->least_cost = round.least_cost + round.least_seconds / 2;
    group->spent += tr_now(options) - start;
    group->rounds++;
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
    size_t passes = rounds + (!options->dry_run && tr_counting_instrument(program, NULL));
    uint64_t order = options->seed;

    for (size_t step = 0; step < passes * count && !tr_interrupted(); step++) {
        struct case_group *group = &groups[step % count];

        if (!running(group))
            continue;
        if (options->dry_run)
            dry_run(group);
        else if (step >= rounds * count)
            for (size_t i = 0; i < group->count; i++)
                tr_count(&group->members[i], 1);
        else if (can_afford(group, options))
            run_round(group, rounds, &order);
        if (options->after_step)
            options->after_step(options->context, group->members[0]->result->name,
                                (double)(step + 1) / (double)(passes * count));
    }
    program->results.dry_run = options->dry_run;
    program->results.complete = !tr_interrupted();
    for (size_t i = 0; i < count; i++)
        free(groups[i].members);
    free(groups);
}
