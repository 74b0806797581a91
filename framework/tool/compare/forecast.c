/* How long a paired comparison will take, and how far it has come. */
#include "tool/compare/paired_case.h"

#include "results/amortise.h"
#include "tool/compare/brief.h"

#include <math.h>

/* With --budget, this share is divided among the cases at first. Each gets `least_time` or more. */
static const double planned_share = 0.7, least_time = 0.2;

/* The first pair is dearer than the rest, which matters until there are a few. */
static double pair_seconds(const struct paired *paired, const struct paired_case *the_case)
{
    if (the_case->pairs >= TR_FEWEST_PAIRS)
        return the_case->spent / (double)the_case->pairs;
    return the_case->pairs ? the_case->last_cost : paired->usual_pair;
}

/* What a slow case has left over counts too, since other cases will use it. */
static double seconds_for_pairs(const struct paired *paired, const struct paired_case *the_case)
{
    double cost = pair_seconds(paired, the_case), given = (double)paired->options->processes;
    double wanted = fmax(fmax(tr_pair_budget(the_case).processes, the_case->granted),
                         TR_PAIRS_FOR_UNCHANGED * cost);
    double allowed = tr_may_be_brief(paired, the_case) ? 0 : tr_allowance(paired, the_case);
    double due = ((given > 0 ? given : TR_FEWEST_PAIRS) - (double)the_case->pairs) * cost;
    double left = fmax(due, given > 0 ? 0 : fmin(wanted, allowed) - the_case->spent);

    if (!the_case->sampled)
        return fmax(left, cost);
    return !the_case->clear && tr_is_stretched(paired, the_case) ? fmax(left, 0) : 0;
}

/* Later long runs are half as long again as the first, on average. Each starts as a pair does. */
static double seconds_for_long_runs(const struct paired *paired, const struct paired_case *the_case)
{
    struct budget budget = tr_pair_budget(the_case);
    double length = budget.all - budget.processes, start = pair_seconds(paired, the_case);
    size_t to_next_test = TR_ENOUGH_LONG_RUNS - the_case->long_runs % TR_ENOUGH_LONG_RUNS;

    if (length == 0 || the_case->finished || tr_may_be_brief(paired, the_case))
        return 0;
    if (the_case->more_long_runs)
        return (double)to_next_test * (start + 1.5 * length);
    return the_case->long_runs ? 0 : start + length;
}

double tr_seconds_left(const struct paired *paired, const struct paired_case *the_case)
{
    return !tr_can_run(the_case)
               ? 0
               : seconds_for_pairs(paired, the_case) + seconds_for_long_runs(paired, the_case);
}

double tr_seconds_for_cases(const struct paired *paired)
{
    double seconds = 0;

    for (size_t i = 0; i < paired->case_count; i++)
        seconds += tr_seconds_left(paired, &paired->cases[i]);
    return seconds;
}

void tr_forecast(struct paired *paired)
{
    double seconds = 0, tried = 0;

    for (size_t i = 0; i < paired->case_count; i++) {
        if (paired->cases[i].pairs && tr_can_run(&paired->cases[i])) {
            seconds += pair_seconds(paired, &paired->cases[i]);
            tried++;
        }
    }
    paired->usual_pair = seconds / fmax(tried, 1);
    paired->planned = fmin(paired->spent + tr_seconds_for_cases(paired),
                           paired->budget > 0 ? paired->budget : INFINITY);
}

void tr_paired_fit(struct paired *paired, struct run_options *options)
{
    double planned = planned_share * paired->budget;

    paired->hurried = planned > 0 && options->time == 0 && tr_seconds_for_cases(paired) > planned;
    if (paired->hurried)
        options->time = fmax(planned / (double)paired->case_count, least_time);
    tr_forecast(paired);
}

double tr_linking_seconds(const struct paired *paired, size_t layouts)
{
    double seconds = 0;

    for (size_t i = 0; i < paired->program_count; i++) {
        const struct program *program = &paired->programs[i].sides[1];

        if (program->linker.link)
            seconds += *program->linker.seconds *
                       fmin((double)layouts, (double)program->executables->count);
    }
    return seconds;
}

/* Nearly every run uses all the layouts, so the total counts all their links. */
void tr_tell_progress(const struct paired *paired, const struct paired_case *the_case, double left)
{
    const struct run_options *options = paired->options;
    double all_links = tr_linking_seconds(paired, SIZE_MAX);
    double links = the_case->sampled ? all_links : tr_linking_seconds(paired, the_case->pairs);

    left = fmax(paired->budget > 0 ? paired->budget - paired->spent : left, 0);
    if (options->after_step)
        options->after_step(options->context, tr_sides_of(the_case).name,
                            (paired->spent + links) / (paired->spent + left + all_links + 1e-9));
}
