/* Shares each case's budget of real time among its processes. */
#include "runner/schedule.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "results/amortise.h"
#include "runner/assess.h"
#include "runner/check.h"
#include "runner/clash.h"
#include "runner/commands.h"
#include "runner/count.h"
#include "runner/gather.h"
#include "runner/singles.h"
#include "runner/timers.h"

#include <math.h>

/* A case gets a short process for each so many seconds of its budget, within these limits. */
static const double seconds_per_process = 4e-3;
enum { FEWEST_PLANNED = 40, MOST_PLANNED = 1000 };

/* A slow case may take this many budgets to get enough processes, or one on each layout. */
static const double most_budgets = 3, most_quick_budgets = 10;
enum { ENOUGH_PROCESSES = 6 };

/* A command gets this many, however slow it is. */
enum { ENOUGH_RUNS = 10 };

/* A case and its variants, which are measured together. */
struct case_group {
    struct case_state **members;
    size_t count, rounds, long_runs;
    double spent, least_cost; /* on short processes */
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
    TR_AUTO(outputs) reference = {0};

    if (group->members[0]->declared.command) {
        tr_try_commands(group->members, group->count, false);
        return;
    }
    tr_check(group->members[0], group->count > 1 ? &reference : NULL);
    for (size_t i = 1; i < group->count; i++) {
        TR_AUTO(outputs) outputs = {0};

        if (tr_check(group->members[i], &outputs))
            tr_check_variant(group->members[i], &outputs, group->members[0], &reference);
    }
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

static const struct run_options *options_of(const struct case_group *group)
{
    return group->members[0]->program->options;
}

static struct budget budget_of(const struct case_group *group)
{
    return tr_budget_of(group->members, group->count, false);
}

/* How many processes there must be, whatever they cost; or 0 if the time decides. */
static size_t fixed_rounds(const struct run_options *options)
{
    return options->processes ? (size_t)options->processes : options->in_process;
}

static size_t planned_rounds(const struct case_group *group)
{
    double planned = budget_of(group).processes / seconds_per_process;
    size_t fixed = fixed_rounds(options_of(group));

    return fixed ? fixed : (size_t)fmin(fmax(planned, FEWEST_PLANNED), MOST_PLANNED);
}

/* Whether another round would end within so many seconds for each case. */
static bool can_afford(const struct case_group *group, double seconds)
{
    return group->spent + group->least_cost <= seconds * (double)running(group);
}

/* Whether a group is behind, when that fraction of the short processes' time is over. */
static bool is_behind(const struct case_group *group, double fraction)
{
    return running(group) && (double)group->rounds < fraction * (double)planned_rounds(group) &&
           (group->rounds == 0 || fixed_rounds(options_of(group)) ||
            can_afford(group, fraction * budget_of(group).processes));
}

static void run_round(struct case_group *group, struct run_state *run)
{
    struct case_state *first = group->members[0];
    size_t planned = planned_rounds(group);

    tr_program_prepare(first->program, group->rounds);

    double start = tr_now(options_of(group));
    struct round round = {.run = run, .budget = budget_of(group), .layout = group->rounds};

    /* Time is best spent on more processes, so they get longer only if their number can't grow. */
    if (group->rounds < planned && (planned == MOST_PLANNED || fixed_rounds(options_of(group))))
        round.seconds = (round.budget.processes * (double)running(group) - group->spent) /
                        (double)(planned - group->rounds);
    /* A variant is checked before it is timed. Any other case is checked only if its first process
     * shows that there is something to check, which saves most cases a set-up. */
    if (group->rounds == 0 && group->count > 1)
        check_group(group);
    tr_round_unless_clash(group->members, group->count, &round);
    if (first->checkable && !first->checked)
        tr_check(first, NULL);
    group->least_cost = round.least_cost;
    group->spent += tr_now(options_of(group)) - start;

    /* The first process may have had to start the device, and to compile its kernels. */
    if (group->rounds++ == 0 && first->uses_device)
        group->spent = group->least_cost = 0;
}

static void run_long(struct case_group *group, struct run_state *run)
{
    struct round round = {
        .run = run, .budget = budget_of(group), .layout = group->long_runs++, .long_run = true};

    tr_long_round(group->members, group->count, &round);
}

/* Whether a group gets another round after its budget is spent: because it is slow and has had few
 * processes, because some layouts have had none, or because too few were quiet. */
static bool wants_round(const struct case_group *group)
{
    const struct run_options *options = options_of(group);
    const struct strings *layouts = group->members[0]->program->executables;
    struct budget budget = budget_of(group);
    double stretched = budget.all * (budget.given     ? 1
                                     : options->quick ? most_quick_budgets
                                                      : most_budgets);
    bool lacks_quiet = false;

    if (fixed_rounds(options))
        return false;
    if (group->members[0]->declared.command && !budget.given && !options->quick &&
        group->rounds < ENOUGH_RUNS)
        return true;
    if (layouts->count > 1 && group->rounds < layouts->count &&
        (group->rounds < ENOUGH_PROCESSES || can_afford(group, stretched)))
        return true;
    if (!budget.given && group->rounds < ENOUGH_PROCESSES)
        return can_afford(group, stretched);
    for (size_t i = 0; i < group->count; i++)
        lacks_quiet |= tr_lacks_quiet(group->members[i]);
    return lacks_quiet && group->rounds < 2 * (size_t)MOST_PLANNED &&
           can_afford(group, budget.processes + budget.patience);
}

/* A case with a rare cost gets more long runs, for an interval, and more again if that is wide.
 * Noisy counts, such as context switches, nearly always show a rare cost, so they are ignored. */
static bool wants_long_run(const struct case_group *group)
{
    bool wanted = group->long_runs == 0;

    if (budget_of(group).long_run == 0 || group->long_runs == TR_MOST_LONG_RUNS)
        return false;
    for (size_t i = 0; !wanted && i < group->count; i++) {
        const struct result *result = group->members[i]->result;

        tr_assess(group->members[i]);
        for (size_t j = 0; j < result->metric_count; j++) {
            const struct metric *metric = &result->metrics[j];
            struct interval cost = tr_metric_cost_interval(metric);
            bool is_time = metric == tr_result_time(result);

            if (tr_has_rare_cost(metric) && (is_time || metric->kind == KIND_EXACT_COUNT))
                wanted |= group->long_runs < TR_ENOUGH_LONG_RUNS ||
                          (is_time &&
                           cost.high - cost.low > tr_whole_margin(metric->kind) * cost.estimate);
        }
    }
    return wanted;
}

struct suite_run {
    struct case_group *groups;
    size_t count;
    struct run_state run;
    double timed_share; /* of the work, for showing progress */
};

static void tell(const struct case_group *group, double fraction)
{
    const struct run_options *options = options_of(group);

    if (options->after_step)
        options->after_step(options->context, group->members[0]->result->name, fraction);
}

/* Every case's processes are spread over the whole time, and the long runs fall among them. */
static void spend_budgets(struct suite_run *suite)
{
    for (size_t step = 1; step <= MOST_PLANNED; step++) {
        double fraction = (double)step / MOST_PLANNED;

        for (size_t i = 0; i < suite->count && !tr_interrupted(); i++) {
            struct case_group *group = &suite->groups[i];
            size_t before = group->rounds + group->long_runs;

            while (is_behind(group, fraction) && !tr_interrupted())
                run_round(group, &suite->run);
            if (running(group) && !group->long_runs && !tr_interrupted() &&
                fraction * (double)(suite->count + 1) >= (double)(i + 1) && wants_long_run(group))
                run_long(group, &suite->run);
            if (group->rounds + group->long_runs > before)
                tell(group, suite->timed_share * fraction);
        }
    }
}

/* Gives a group one more thing that it needs. False if it needs nothing. */
static bool follow_up(struct case_group *group, struct run_state *run)
{
    if (!running(group) || tr_interrupted())
        return false;
    if (wants_round(group))
        run_round(group, run);
    else if (wants_long_run(group))
        run_long(group, run);
    else
        return false;
    return true;
}

static void time_suite(struct suite_run *suite)
{
    spend_budgets(suite);
    for (bool going = true; going;) {
        going = false;
        for (struct case_group *group = suite->groups; group < suite->groups + suite->count;
             group++) {
            if (follow_up(group, &suite->run)) {
                going = true;
                tell(group, suite->timed_share);
            }
        }
    }
}

void tr_run_suite(struct program *program)
{
    const struct run_options *options = program->options;
    bool counting = tr_counting_instrument(program, NULL), singles = false;

    for (size_t i = 0; i < program->instrument_count; i++)
        singles |= program->instruments[i].single;

    struct suite_run suite = {make_groups(program), program->results.case_count,
                              tr_run_state(options),
                              .timed_share = options->dry_run ? 0
                                             : counting       ? 0.25
                                             : singles        ? 0.5
                                                              : 0.99};

    if (!options->dry_run)
        time_suite(&suite);
    for (size_t i = 0; i < suite.count; i++) {
        struct case_group *group = &suite.groups[i];

        if (running(group) && !tr_interrupted()) {
            if (options->dry_run)
                dry_run(group);
            for (size_t j = 0; j < group->count; j++) {
                tr_count(&group->members[j], 1, budget_of(group).long_run);
                tr_measure_singles(&group->members[j], 1, budget_of(group).all);
            }
            tell(group, suite.timed_share +
                            (1 - suite.timed_share) * (double)(i + 1) / (double)suite.count);
        }
        free(group->members);
    }
    program->results.dry_run = options->dry_run;
    program->results.complete = !tr_interrupted();
    free(suite.groups);
}
