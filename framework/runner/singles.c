/* Each process runs a warm-up and then a few batches, at which the sides of a pair take turns. */
#include "runner/singles.h"

#include "base/memory.h"
#include "builtin.h"
#include "os/interrupt.h"
#include "results/json.h"
#include "runner/record.h"

#include <math.h>

enum { FEWEST_PROCESSES = 6, PLANNED_PROCESSES = 10, MOST_PROCESSES = 40, MOST_BATCHES = 7 };

/* Each size of batch is GROWTH times the last, and has enough calls for one more percentile. The
 * 99th percentile gates, so reaching the TAIL_BATCH calls that it needs may take TAIL_FACTOR times
 * the case's time. */
enum { GROWTH = 8, TAIL_BATCH = 512, TAIL_FACTOR = 3 };

/* The share of the case's time that the longest batch of counts takes. */
static const double count_share = 0.25;

struct singles_plan {
    uint64_t iterations;
    size_t batches;
    bool varies; /* the batch's length differs from process to process */
};

static struct worker open_worker(struct case_state *the_case, size_t instrument, size_t layout)
{
    struct worker worker = {.the_case = the_case,
                            .task = {.layout = layout,
                                     .alone = &the_case->program->instruments[instrument],
                                     .single = true}};

    tr_worker_open(&worker);
    return worker;
}

/* Every process makes the same sequence of calls, so each runs several batches to sample more of
 * that sequence. */
static struct singles_plan plan_percentiles(struct worker *worker, double seconds)
{
    uint64_t iterations = 1;
    struct batch batch = {0};

    while (tr_worker_run(worker, iterations, false, &batch) && iterations < TR_MOST_SINGLES &&
           batch.real * GROWTH < (iterations < TAIL_BATCH ? seconds * TAIL_FACTOR / FEWEST_PROCESSES
                                                          : seconds / 2 / PLANNED_PROCESSES))
        iterations *= GROWTH;
    return (struct singles_plan){
        iterations,
        .batches = (size_t)fmin(ceil(seconds / PLANNED_PROCESSES / batch.real), MOST_BATCHES)};
}

/* A count needs one long batch, to meet rare allocations. If it depends on where that ends, as a
 * growing array's does, batches of several lengths show so in their spread. */
static struct singles_plan plan_counts(struct worker *worker, double seconds)
{
    double wanted = count_share * seconds, iterations = 1, fitting = 1;
    struct batch batch;

    /* A lost time slice can make one batch seem long, so two in a row must be. */
    for (size_t long_ones = 0;
         long_ones < 2 && tr_worker_run(worker, (uint64_t)iterations, false, &batch);) {
        fitting = iterations * wanted / batch.real;
        long_ones = batch.real * GROWTH > wanted ? long_ones + 1 : 0;
        iterations = long_ones ? iterations : ceil(fmin(iterations * GROWTH, 2 * fitting / GROWTH));
    }
    return (struct singles_plan){(uint64_t)fmax(fitting, 1), 1, .varies = true};
}

static struct singles_plan plan_for(struct case_state *the_case, size_t instrument, double seconds)
{
    uint64_t given = tr_case_iterations(the_case);
    bool of_times = the_case->program->instruments[instrument].times_singles;

    if (given)
        return (struct singles_plan){of_times && given > TR_MOST_SINGLES ? TR_MOST_SINGLES : given,
                                     .batches = 1};

    struct worker worker = open_worker(the_case, instrument, 0);

    tr_worker_run(&worker, 1, false, NULL);

    struct singles_plan plan = (of_times ? plan_percentiles : plan_counts)(&worker, seconds);

    tr_worker_finish(&worker);
    tr_worker_free(&worker);
    return plan;
}

/* Adds up the parts that lie in one function. */
static void name_parts(struct worker *worker)
{
    struct worker_metric *metrics = worker->report.metrics;
    TR_AUTO(strings) names = {0};
    const char *name;
    json_t *list;

    for (size_t i = 0; i < worker->report.metric_count; i++)
        json_object_foreach(metrics[i].parts, name, list)
            tr_strings_add(&names, name);
    worker->the_case->program->options->name_addresses(&names);
    for (size_t i = 0, at = 0; i < worker->report.metric_count; i++) {
        json_t *named = metrics[i].parts ? json_object() : NULL;

        json_object_foreach(metrics[i].parts, name, list) {
            double sum =
                json_number_value(json_array_get(list, 0)) +
                json_number_value(json_array_get(json_object_get(named, names.items[at]), 0));

            json_object_del(named, names.items[at]);
            tr_json_append_number(named, names.items[at++], sum);
        }
        json_decref(metrics[i].parts);
        metrics[i].parts = named;
    }
}

/* Gives a digest of its values, or 0 if it didn't finish. Only the first process names parts. */
static uint64_t finish_process(struct worker *worker)
{
    uint64_t digest = TR_HASH_START;

    tr_worker_finish(worker);
    for (size_t i = 0; i < worker->report.instrument_metrics; i++) {
        struct worker_metric *metric = &worker->report.metrics[i];

        if (metric->single && metric->count)
            digest = tr_hash(digest, metric->values, sizeof *metric->values);
        if (worker->task.layout > 0 || worker->batch_count > 1)
            json_object_clear(metric->parts);
    }
    name_parts(worker);
    if (!tr_interrupted())
        tr_record(worker);
    tr_worker_free(worker);
    return worker->finished ? digest : 0;
}

static void take_turn(struct worker *worker, uint64_t iterations, bool keep)
{
    if (worker->the_case->threaded)
        tr_worker_hold(worker, false);
    tr_worker_run(worker, iterations, keep, NULL);
    if (worker->the_case->threaded)
        tr_worker_hold(worker, true);
}

/* One process of each case. Gives a digest of them all, or 0 if one didn't finish. */
static uint64_t run_processes(struct case_state *const *cases, size_t count,
                              const size_t *instruments, size_t number, struct singles_plan plan)
{
    struct machine *machine = cases[0]->program->options->machine;
    TR_AUTOFREE struct worker *workers = tr_alloc(count, sizeof *workers);
    bool pinned = !cases[0]->program->options->in_process, finished = true;
    uint64_t digest = 0;

    if (plan.varies)
        plan.iterations -= plan.iterations * (number % FEWEST_PROCESSES) / FEWEST_PROCESSES / 2;
    for (size_t i = 0; i < count; i++) {
        workers[i] = open_worker(cases[i], instruments[i], number);
        pinned &= !cases[i]->threaded;
    }
    if (pinned) {
        machine->choose(machine, number % 2);
        machine->pin(machine, workers, count, true);
    }
    for (size_t i = 0; i < count; i++)
        if (!tr_runs_once(cases[i]))
            take_turn(&workers[i], plan.iterations / GROWTH + 1, false);
    for (size_t turn = 0; turn < plan.batches * count; turn++)
        take_turn(&workers[(number + turn) % count], plan.iterations, true);
    machine->pin(machine, NULL, 0, false);
    for (size_t i = 0; i < count; i++) {
        if (cases[i]->threaded)
            tr_worker_hold(&workers[i], false);

        uint64_t own = finish_process(&workers[i]);

        digest += own;
        finished &= own != 0;
    }
    return finished ? digest : 0;
}

/* If the first two processes give exactly the same values, no more are run, unless the case has
 * threads and so may have repeated them by luck. Cases that clash run one at a time. */
static void measure_with(struct case_state *const *cases, size_t count, const size_t *instruments,
                         double seconds)
{
    const struct run_options *options = cases[0]->program->options;
    struct singles_plan plan = {.iterations = UINT64_MAX};
    bool threaded = false;
    size_t together = count;
    uint64_t digests[2] = {0};
    double spent = 0;

    for (size_t i = 0; i < count; i++) {
        struct singles_plan own = plan_for(cases[i], instruments[i], seconds);

        if (own.iterations < plan.iterations ||
            (own.iterations == plan.iterations && own.batches < plan.batches))
            plan = own;
        threaded |= cases[i]->threaded;
        together = cases[i]->clash ? 1 : together;
    }
    for (size_t done = 0;
         options->processes ? done < options->processes
                            : done < FEWEST_PROCESSES || (done < MOST_PROCESSES && spent < seconds);
         done++) {
        for (size_t i = 0; i < count; i++)
            tr_program_prepare(cases[i]->program, done);

        double start = tr_now(options);

        for (size_t i = 0; i < count; i += together) {
            uint64_t digest = run_processes(cases + i, together, instruments + i, done, plan);

            if (!digest)
                return;
            digests[done > 0] += digest;
        }
        spent += (tr_now(options) - start) / (double)count;
        if (done == 1 && !threaded && digests[0] == digests[1])
            return;
    }
}

static size_t find_instrument(const struct program *program, const char *id)
{
    for (size_t i = 0; i < program->instrument_count; i++)
        if (program->instruments[i].single && tr_same(program->instruments[i].id, id))
            return i;
    return TR_ABSENT;
}

void tr_measure_singles(struct case_state *const *cases, size_t count, double seconds)
{
    const struct program *program = cases[0]->program;
    TR_AUTOFREE size_t *instruments = tr_alloc(count, sizeof *instruments);

    for (size_t at = 0; at < program->instrument_count; at++) {
        bool ready = !tr_interrupted();

        for (size_t i = 0; i < count; i++) {
            instruments[i] = find_instrument(cases[i]->program, program->instruments[at].id);
            ready &= instruments[i] != TR_ABSENT && !cases[i]->over && cases[i]->measured.processes;
        }
        if (ready)
            measure_with(cases, count, instruments, seconds);
    }
}
