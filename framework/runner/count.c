/* Runs cases under a launcher. No clock decides the samples, so that they repeat exactly. */
#include "runner/count.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/assess.h"
#include "runner/record.h"

#include <math.h>

/* A batch counts to about this, so that entering and leaving the loop is lost in it. */
static const double target_count = 1e6;

/* Each span is a costly reading. Two processes show whether counts repeat; if not, more follow. */
enum { MOST_SPANS = 32, SAMPLES = 3, FEWEST_PROCESSES = 2, MOST_PROCESSES = 6 };
enum { LONGEST_STRETCH = 256 }; /* batches */

/* What all processes of a case run, on every side. */
struct counting_plan {
    uint64_t iterations; /* in a batch; 0 until the first process has chosen */
    double reach;        /* iterations in which to look for rare costs, or 0 */
};

static bool is_counting(const struct instrument_info *instrument)
{
    return instrument->launcher.count && !instrument->reason;
}

const struct instrument_info *tr_counting_instrument(const struct program *program, const char *id)
{
    for (size_t i = 0; i < program->instrument_count; i++)
        if (is_counting(&program->instruments[i]) &&
            (!id || tr_same(program->instruments[i].id, id)))
            return &program->instruments[i];
    return NULL;
}

/* The wall clock is metric 0 of every worker. */
static double first_count(const struct worker *worker)
{
    const struct worker_metric *metric =
        worker->instrument_metrics > 1 ? &worker->metrics[1] : NULL;

    return metric && metric->count ? metric->values[0] : NAN;
}

/* Untimed work would take a costly reading for every span. */
static void stretch(struct worker *worker, const struct counting_plan *plan, bool untimed)
{
    double batches = ceil(plan->reach / (double)plan->iterations);
    uint64_t size = plan->iterations * (uint64_t)ceil(batches / LONGEST_STRETCH);

    worker->reached = plan->reach > 0;
    if (untimed || worker->the_case->program->options->samples ||
        batches <= (double)worker->note_count)
        return;
    for (double done = 0;
         done < plan->reach + (double)size && tr_worker_run(worker, size, true, NULL);
         done += (double)size)
        tr_worker_mark_stretch(worker, false);
}

/* Returns the first count, or NaN. Every process runs the same batches, so all see the same state.
 */
static double count_once(struct case_state *the_case, const struct instrument_info *instrument,
                         struct counting_plan *plan)
{
    const struct run_options *options = the_case->program->options;
    struct worker worker = {.the_case = the_case, .alone = instrument};
    struct batch batch = {0};
    uint64_t *iterations = &plan->iterations;

    tr_worker_open(&worker);
    tr_worker_run(&worker, 2, false, &batch);
    tr_worker_run(&worker, 1, true, NULL);

    /* Without a count there is nothing to size a batch by, so it stays at one iteration. */
    double one = isnan(first_count(&worker)) ? INFINITY : fmax(first_count(&worker), 1);
    uint64_t samples = options->samples ? options->samples : one > 100 * target_count ? 1 : SAMPLES;

    if (*iterations == 0) {
        double enough = fmin(target_count / one, batch.spans > 1 ? MOST_SPANS : INFINITY);

        *iterations = (uint64_t)exp2(ceil(log2(fmax(enough, 1))));
    }
    if (*iterations > 1)
        tr_worker_forget(&worker);
    for (uint64_t i = *iterations == 1; i < samples; i++)
        tr_worker_run(&worker, *iterations, true, NULL);
    stretch(&worker, plan, batch.untimed);

    double count = tr_worker_finish(&worker) ? first_count(&worker) : NAN;

    if (!tr_interrupted())
        tr_record(&worker);
    tr_worker_free(&worker);
    return count;
}

static bool found_rare_cost(struct case_state *const *cases, size_t count, const char *id)
{
    for (size_t i = 0; i < count; i++) {
        const struct result *result = cases[i]->result;

        tr_assess(cases[i]);
        for (size_t j = 0; j < result->metric_count; j++)
            if (tr_same(result->metrics[j].instrument, id) &&
                isfinite(result->metrics[j].amortised))
                return true;
    }
    return false;
}

static void count_with(struct case_state *const *cases, size_t count, const char *id, double reach)
{
    const struct run_options *options = cases[0]->program->options;
    double *firsts = tr_alloc(count, sizeof *firsts);
    struct counting_plan plan = {tr_case_iterations(cases[count - 1]), reach};
    size_t wanted = FEWEST_PROCESSES;
    bool ok = true;

    for (size_t done = 0; ok && done < wanted && (!options->processes || done < options->processes);
         done++) {
        for (size_t i = 0; ok && i < count; i++) {
            const struct instrument_info *instrument =
                tr_counting_instrument(cases[i]->program, id);
            double first =
                instrument && !tr_interrupted() ? count_once(cases[i], instrument, &plan) : NAN;

            ok = !isnan(first);
            if (done == 0)
                firsts[i] = first;
            else if (fabs(first - firsts[i]) > 1e-5 * first)
                wanted = MOST_PROCESSES;
        }
        if (!found_rare_cost(cases, count, id))
            plan.reach = 0;
    }
    free(firsts);
}

void tr_count(struct case_state *const *cases, size_t count, double reach)
{
    const struct program *program = cases[0]->program;
    double iterations = 0;

    for (size_t i = 0; i < count; i++) {
        if (cases[i]->over || cases[i]->processes == 0)
            return;
        iterations = fmax(iterations, 1e9 * reach / fmax(cases[i]->pace, 0.1));
    }
    for (size_t i = 0; i < program->instrument_count; i++)
        if (is_counting(&program->instruments[i]))
            count_with(cases, count, program->instruments[i].id, iterations);
}
