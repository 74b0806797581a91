/* Runs cases under a launcher. No clock decides the samples, so that they repeat exactly. */
#include "runner/count.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/assess.h"
#include "runner/record.h"

#include <math.h>

/* A batch is sized to reach about this count, which dwarfs that of entering and leaving the
 * loop. */
static const double target_count = 1e6;

/* A counted long run is sized to reach about this count for each second of the timed long run. A
 * simulator then takes about as long as the timed run did, but does a fiftieth of the work. */
static const double count_per_second = 2e8;

/* Each span needs a slow reading of the counts, so a batch has few. Two processes show whether the
 * counts repeat; if they don't, more follow. */
enum { MOST_SPANS = 32, SAMPLES = 3, FEWEST_PROCESSES = 2, MOST_PROCESSES = 6 };

/* What all processes of a case run, on every side. */
struct counting_plan {
    uint64_t iterations; /* in a batch; 0 until the first process has chosen */
    bool untimed;        /* some side has untimed work, and so too many spans for a long run */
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

/* Rounds up to a power of two, so that counts that differ a little mostly give the same size. */
static uint64_t power_of_two(double least)
{
    return (uint64_t)exp2(ceil(log2(fmax(least, 1))));
}

uint64_t tr_counted_long_run(double count, double long_run)
{
    return power_of_two(count_per_second * long_run / fmax(count, 1) / M_SQRT2);
}

static double first_count(const struct worker *worker)
{
    for (size_t i = 0; i < worker->report.instrument_metrics; i++) {
        const struct worker_metric *metric = &worker->report.metrics[i];

        if (tr_same(metric->instrument, worker->task.alone->id))
            return metric->count ? metric->values[0] : NAN;
    }
    return NAN;
}

/* Every process runs the same batches, so all see the same state. */
static void take_samples(struct worker *worker, struct counting_plan *plan)
{
    const struct run_options *options = worker->the_case->program->options;
    struct batch batch = {0};

    tr_worker_run(worker, 2, false, &batch);
    tr_worker_run(worker, 1, true, NULL);

    /* Without a count there is nothing to size a batch by, so it stays at one iteration. */
    double one = isnan(first_count(worker)) ? INFINITY : fmax(first_count(worker), 1);
    uint64_t samples = options->samples ? options->samples : one > 100 * target_count ? 1 : SAMPLES;

    plan->untimed |= batch.untimed;
    if (plan->iterations == 0)
        plan->iterations =
            power_of_two(fmin(target_count / one, batch.spans > 1 ? MOST_SPANS : INFINITY));
    if (plan->iterations > 1)
        tr_worker_forget(worker);
    for (uint64_t i = plan->iterations == 1; i < samples; i++)
        tr_worker_run(worker, plan->iterations, true, NULL);
}

/* Runs one process, and returns the first value of its instrument's first metric, or NaN. If
 * `long_run` is not 0, the process makes a long run of that many iterations. */
static double count_once(struct case_state *the_case, const char *id, struct counting_plan *plan,
                         uint64_t long_run)
{
    const struct instrument_info *instrument = tr_counting_instrument(the_case->program, id);
    struct worker worker = {.the_case = the_case,
                            .task = {.long_run = long_run, .alone = instrument}};

    if (!instrument || tr_interrupted())
        return NAN;
    tr_worker_open(&worker);
    if (long_run) {
        tr_worker_run(&worker, 2, false, NULL);
        tr_worker_run(&worker, long_run, true, NULL);
    } else if (tr_runs_once(the_case)) {
        tr_worker_run(&worker, tr_case_iterations(the_case), true, NULL);
    } else if (the_case->declared.command) {
        tr_worker_run(&worker, 1, true, NULL);
    } else {
        take_samples(&worker, plan);
    }

    double count = tr_worker_finish(&worker) ? first_count(&worker) : NAN;

    if (!tr_interrupted())
        tr_record(&worker);
    tr_worker_free(&worker);
    return count;
}

/* Assesses the cases, and returns the largest of their medians of the instrument's first metric, or
 * NaN if a case has none. Sets `amortised` if any metric of that instrument has an amortised
 * cost. */
static double assess(struct case_state *const *cases, size_t count, const char *id, bool *amortised)
{
    double largest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct result *result = cases[i]->result;
        double first = NAN;

        tr_assess(cases[i]);
        for (size_t j = result->metric_count; j-- > 0;) {
            if (tr_same(result->metrics[j].instrument, id)) {
                first = result->metrics[j].summary.median;
                *amortised |= isfinite(result->metrics[j].amortised) != 0;
            }
        }
        largest = first > largest || isnan(first) ? first : largest;
    }
    return largest;
}

/* Counts repeat, so a second long run is enough for an interval. */
static void count_long_runs(struct case_state *const *cases, size_t count, const char *id,
                            struct counting_plan *plan, double seconds)
{
    bool amortised = false;
    uint64_t iterations = tr_counted_long_run(assess(cases, count, id, &amortised), seconds);

    for (size_t done = 0; iterations > SAMPLES * plan->iterations && done < 1 + (size_t)amortised;
         done++) {
        for (size_t i = 0; i < count; i++)
            count_once(cases[i], id, plan, iterations);
        assess(cases, count, id, &amortised);
    }
}

static void count_with(struct case_state *const *cases, size_t count, const char *id,
                       double long_run)
{
    const struct run_options *options = cases[0]->program->options;
    TR_AUTOFREE double *firsts = tr_alloc(count, sizeof *firsts);
    struct counting_plan plan = {.iterations = tr_case_iterations(cases[count - 1])};
    size_t wanted = FEWEST_PROCESSES;
    bool ok = true;

    for (size_t done = 0; ok && done < wanted && (!options->processes || done < options->processes);
         done++) {
        for (size_t i = 0; ok && i < count; i++) {
            double first = count_once(cases[i], id, &plan, 0);

            ok = !isnan(first);
            if (done == 0)
                firsts[i] = first;
            else if (fabs(first - firsts[i]) > 1e-5 * first)
                wanted = MOST_PROCESSES;
        }
    }
    if (ok && long_run > 0 && !plan.untimed)
        count_long_runs(cases, count, id, &plan, long_run);
}

void tr_count(struct case_state *const *cases, size_t count, double long_run)
{
    const struct program *program = cases[0]->program;

    for (size_t i = 0; i < count; i++)
        if (cases[i]->over || cases[i]->measured.processes == 0)
            return;
    for (size_t i = 0; i < program->instrument_count; i++)
        if (is_counting(&program->instruments[i]))
            count_with(cases, count, program->instruments[i].id, long_run);
}
