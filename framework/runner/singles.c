/* Each process runs a warm-up and then one batch, unbroken, since turns would make slow calls. */
#include "runner/singles.h"

#include "base/memory.h"
#include "builtin.h"
#include "os/interrupt.h"
#include "results/json.h"
#include "runner/record.h"

#include <math.h>

/* A batch is sized so that the first number of processes fit. */
enum { PLANNED_PROCESSES = 6, MOST_PROCESSES = 40, WARM_UP_SHARE = 8 };

static struct worker open_worker(struct case_state *the_case, size_t instrument, size_t layout)
{
    struct worker worker = {.the_case = the_case,
                            .task = {.layout = layout,
                                     .alone = &the_case->program->instruments[instrument],
                                     .single = true}};

    tr_worker_open(&worker);
    return worker;
}

/* It is a power of two, so that most runs of a case choose the same. */
static uint64_t fitting_batch(struct case_state *the_case, size_t instrument, double seconds)
{
    struct worker worker = open_worker(the_case, instrument, 0);
    struct batch batch = {0};
    uint64_t size = 1;

    tr_worker_run(&worker, 1, false, NULL);
    while (tr_worker_run(&worker, size, false, &batch) && size < TR_MOST_SINGLES &&
           batch.real < seconds / WARM_UP_SHARE)
        size *= 2;
    tr_worker_finish(&worker);
    tr_worker_free(&worker);
    return (uint64_t)exp2(
        round(log2(fmin(fmax((double)size * seconds / batch.real, 1), TR_MOST_SINGLES))));
}

/* Adds up the parts that lie in one function. */
static void name_parts(struct worker *worker)
{
    struct worker_metric *metrics = worker->report.metrics;
    struct strings names = {0};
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
    tr_strings_free(&names);
}

/* Gives a digest of its values, or 0 if it didn't finish. Only the first process names parts. */
static uint64_t run_process(struct case_state *the_case, size_t instrument, size_t number,
                            uint64_t iterations)
{
    struct worker worker = open_worker(the_case, instrument, number);
    uint64_t digest = TR_HASH_START;

    if (!tr_runs_once(the_case))
        tr_worker_run(&worker, iterations / WARM_UP_SHARE + 1, false, NULL);
    tr_worker_run(&worker, iterations, true, NULL);
    tr_worker_finish(&worker);
    for (size_t i = 0; i < worker.report.instrument_metrics; i++) {
        struct worker_metric *metric = &worker.report.metrics[i];

        if (metric->single && metric->count)
            digest = tr_hash(digest, metric->values, sizeof *metric->values);
        if (number > 0)
            json_object_clear(metric->parts);
    }
    name_parts(&worker);
    if (!tr_interrupted())
        tr_record(&worker);
    tr_worker_free(&worker);
    return worker.finished ? digest : 0;
}

/* Values that two processes repeat exactly need no more. The sides take turns at going first. */
static void measure_with(struct case_state *const *cases, size_t count, const size_t *instruments,
                         double seconds)
{
    const struct run_options *options = cases[0]->program->options;
    uint64_t iterations = TR_MOST_SINGLES, digests[2] = {0};

    for (size_t i = 0; i < count; i++) {
        uint64_t size = tr_case_iterations(cases[i]);

        size = size ? size : fitting_batch(cases[i], instruments[i], seconds / PLANNED_PROCESSES);
        iterations = size < iterations ? size : iterations;
    }

    double spent = 0;

    for (size_t done = 0; options->processes ? done < options->processes
                                             : done < PLANNED_PROCESSES ||
                                                   (done < MOST_PROCESSES && spent < seconds);
         done++) {
        for (size_t i = 0; i < count; i++)
            tr_program_prepare(cases[i]->program, done);

        double start = tr_now(options);

        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (done + turn) % count;
            uint64_t digest = run_process(cases[i], instruments[i], done, iterations);

            if (!digest)
                return;
            digests[done > 0] += digest;
        }
        spent += (tr_now(options) - start) / (double)count;
        if (done == 1 && digests[0] == digests[1])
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
    size_t *instruments = tr_alloc(count, sizeof *instruments);

    for (size_t at = 0; at < program->instrument_count; at++) {
        bool ready = !tr_interrupted();

        for (size_t i = 0; i < count; i++) {
            instruments[i] = find_instrument(cases[i]->program, program->instruments[at].id);
            ready &= instruments[i] != TR_ABSENT && !cases[i]->over && cases[i]->measured.processes;
        }
        if (ready)
            measure_with(cases, count, instruments, seconds);
    }
    free(instruments);
}
