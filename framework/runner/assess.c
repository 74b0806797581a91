/* Summarises cases, and relates them to each other. */
#include "runner/assess.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "results/derive.h"
#include "runner/devices.h"
#include "runner/gather.h"
#include "stats/pairs.h"
#include "stats/shape.h"

#include <math.h>

static void withdraw(struct metric *metric)
{
    tr_series_free(&metric->samples);
    tr_series_free(&metric->bursts);
    tr_series_free(&metric->turns);
    metric->summary = tr_summarise(&metric->samples);
    metric->amortised = NAN;
    tr_replace(&metric->reason, "the timed work is too short for the clock to see\n"
                                "  raise --iterations, or do more between pauses");
}

/* A time of 0 is what is left when the clock saw only its own cost, and is no measurement. */
static void withdraw_unseen_time(struct result *result, bool is_command)
{
    const struct metric *time = tr_result_measured(result, "wall.time");

    if (!time || time->summary.median > 0)
        return;
    for (size_t i = 0; i < result->metric_count; i++)
        if (tr_same(result->metrics[i].instrument, "wall") ||
            (is_command && result->metrics[i].kind == KIND_TIME))
            withdraw(&result->metrics[i]);
}

void tr_assess(struct case_state *the_case)
{
    struct result *result = the_case->result;
    double idle = the_case->program->options->machine->quiet.idle;

    if (!the_case->changed && idle == the_case->idle)
        return;
    the_case->changed = false;
    the_case->idle = idle;
    tr_gather(the_case);
    withdraw_unseen_time(result, the_case->declared.command);
    tr_derive_metrics(result, result->bytes, result->items);
    tr_warn(the_case);
}

bool tr_is_disturbed(const struct case_state *the_case)
{
    return tr_follows_probes(the_case) && !the_case->result->quiet;
}

static void set_speedup(struct case_state *variant)
{
    const struct case_state *baseline =
        tr_program_find(variant->program, variant->result->baseline);
    const struct metric *own = tr_result_time(variant->result);
    const struct metric *reference = baseline ? tr_result_time(baseline->result) : NULL;

    variant->result->speedup = (struct interval){NAN, NAN, NAN};
    if (!own || !reference)
        return;
    /* A device's time leaves out the host's part, which another case's time has. */
    if (!tr_same(own->instrument, reference->instrument) &&
        (tr_is_device(variant, own) || tr_is_device(baseline, reference))) {
        own = variant->result->metrics;
        reference = baseline->result->metrics;
    }

    const struct series *a = tr_totals_of(variant, own), *b = tr_totals_of(baseline, reference);

    if (!(tr_has_rare_cost(own) || tr_has_rare_cost(reference)) || !tr_are_paired(a, b)) {
        a = &own->turns;
        b = &reference->turns;
    }
    if (tr_are_paired(a, b))
        variant->result->speedup = tr_paired_ratio(a, b, 1, 0.05);
}

/* The timed cases that differ only on one axis. */
struct sweep {
    char *pattern;
    struct case_state **members;
    double *sizes, *times;
    size_t count;
};

static struct sweep *find_sweeps(struct program *program, bool by_threads, size_t *count)
{
    struct sweep *sweeps = NULL;
    TR_AUTO(index) patterns = {0};

    *count = 0;
    for (size_t i = 0; i < program->results.case_count; i++) {
        struct case_state *the_case = &program->cases[i];
        size_t axis = by_threads ? the_case->declared.thread_axis : the_case->declared.fit_axis;
        const struct metric *time = axis == TR_ABSENT ? NULL : tr_result_time(the_case->result);

        if (!time || !(time->summary.median > 0))
            continue;

        char *pattern = tr_case_pattern(the_case, axis, axis);
        size_t known = tr_index_add(&patterns, pattern, *count);
        struct sweep *sweep = known < *count ? &sweeps[known] : TR_PUSH(sweeps, *count);

        free(sweep->pattern);
        sweep->pattern = pattern;
        sweep->sizes = tr_grow(sweep->sizes, sweep->count, sizeof(double));
        sweep->times = tr_grow(sweep->times, sweep->count, sizeof(double));
        sweep->sizes[sweep->count] = (double)the_case->result->args[axis].number;
        sweep->times[sweep->count] = time->summary.median;
        *TR_PUSH(sweep->members, sweep->count) = the_case;
    }
    return sweeps;
}

/* Threads may each repeat the work or share it out. Declared bytes or items give the total work;
 * without them, each thread is taken to repeat it. */
static double work_rate(const struct sweep *sweep, size_t member)
{
    const struct result *result = sweep->members[member]->result;
    double work = result->bytes > 0   ? result->bytes
                  : result->items > 0 ? result->items
                                      : sweep->sizes[member];

    return work / sweep->times[member];
}

static void set_scaling(const struct sweep *sweep)
{
    size_t fewest = 0;

    for (size_t i = 0; i < sweep->count; i++)
        fewest = sweep->sizes[i] < sweep->sizes[fewest] ? i : fewest;
    for (size_t i = 0; sweep->count > 1 && i < sweep->count; i++)
        sweep->members[i]->result->scaling = work_rate(sweep, i) / work_rate(sweep, fewest);
}

static void add_fit(struct results *results, const struct sweep *sweep)
{
    struct growth growth = tr_fit_growth(sweep->sizes, sweep->times, sweep->count);

    if (sweep->count >= 3 && growth.complexity)
        *TR_PUSH(results->fits, results->fit_count) =
            (struct fit){tr_copy(sweep->pattern), tr_copy(growth.complexity), growth.coefficient,
                         growth.error, growth.constant};
}

static void relate(struct program *program, bool by_threads)
{
    size_t count;
    TR_AUTOFREE struct sweep *sweeps = find_sweeps(program, by_threads, &count);

    for (size_t i = 0; i < count; i++) {
        if (by_threads)
            set_scaling(&sweeps[i]);
        else
            add_fit(&program->results, &sweeps[i]);
        free(sweeps[i].pattern);
        free(sweeps[i].members);
        free(sweeps[i].sizes);
        free(sweeps[i].times);
    }
}

void tr_assess_all(struct program *program)
{
    struct results *results = &program->results;

    for (size_t i = 0; i < results->case_count; i++) {
        tr_assess(&program->cases[i]);
        results->cases[i].scaling = NAN;
    }
    for (size_t i = 0; i < results->case_count; i++)
        set_speedup(&program->cases[i]);
    tr_results_clear_fits(results);
    relate(program, true);
    relate(program, false);
}
