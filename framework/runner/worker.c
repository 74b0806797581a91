/* A worker as the schedules see it, on whichever machine. */
#include "runner/worker.h"

#include "base/memory.h"

#include <math.h>

/* A batch is followed by a probe for each `ns_per_probe` of its length, up to a limit. A case that
 * runs once has no other batches, so it gets at least `probes_once`, enough for a median. */
static const double ns_per_probe = 4e5, most_probes = 25, probes_once = 5;

static struct machine *machine_of(const struct worker *worker)
{
    return worker->the_case->program->options->machine;
}

void tr_worker_start(struct worker *worker)
{
    if (!worker->handle)
        machine_of(worker)->start(worker);
}

bool tr_worker_open(struct worker *worker)
{
    tr_worker_start(worker);
    machine_of(worker)->open(worker);
    worker->report.instrument_metrics = worker->report.metric_count;
    return worker->live;
}

double tr_pace_of(const struct batch *batch)
{
    return (batch->untimed ? fmax(1e9 * batch->real, batch->elapsed)
                           : batch->elapsed - batch->lost) /
           (double)batch->iterations;
}

static struct batch_order order_for(const struct worker *worker, uint64_t iterations, bool keep)
{
    const struct case_state *the_case = worker->the_case;
    bool timing = keep && tr_is_timed(worker);
    double probes = fmin(the_case->plan.pace * (double)iterations / ns_per_probe, most_probes);
    uint64_t total = tr_case_iterations(the_case), done = worker->iterations + iterations;

    return (struct batch_order){
        iterations, timing && tr_runs_once(the_case) && done < total ? total - done : 0,
        timing ? (uint64_t)fmax(probes, tr_runs_once(the_case) ? probes_once : 1) : 0, keep};
}

/* Takes the time lost to other processes off the wall time. That is not done for a case with
 * threads, whose waits may be for its own other threads. */
static void keep_batch(struct worker *worker, struct batch batch)
{
    struct worker_metric *wall = worker->report.metrics;

    *TR_PUSH(worker->batches, worker->batch_count) = batch;
    worker->iterations += batch.iterations;
    if (batch.lost > 0 && !worker->report.threaded && wall->count == worker->batch_count)
        wall->values[wall->count - 1] =
            fmax(wall->values[wall->count - 1] - batch.lost / (double)batch.iterations, 0);
}

bool tr_worker_run(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch)
{
    struct batch unwanted = {0};

    batch = batch ? batch : &unwanted;
    if (worker->live)
        machine_of(worker)->run(worker, order_for(worker, iterations, keep), batch);
    if (worker->live && keep)
        keep_batch(worker, *batch);
    return worker->live;
}

void tr_worker_hold(struct worker *worker, bool held)
{
    if (worker->live)
        machine_of(worker)->hold(worker, held);
}

void tr_worker_forget(struct worker *worker)
{
    for (size_t i = 0; i < worker->report.instrument_metrics; i++) {
        struct worker_metric *metric = &worker->report.metrics[i];

        metric->count = 0;
        metric->time_enabled = metric->time_running = 0;
        json_object_clear(metric->parts);
    }
    worker->batch_count = worker->iterations = 0;
}

bool tr_worker_finish(struct worker *worker)
{
    if (worker->handle)
        machine_of(worker)->finish(worker);
    worker->handle = NULL;
    return worker->finished;
}

void tr_worker_fail(struct worker *worker, const char *reason)
{
    tr_worker_finish(worker);
    worker->finished = false;
    worker->status = STATUS_FAILED;
    tr_replace(&worker->reason, reason);
}

void tr_worker_free(struct worker *worker)
{
    struct worker_report *report = &worker->report;

    for (size_t i = 0; i < report->metric_count; i++) {
        free(report->metrics[i].instrument);
        free(report->metrics[i].name);
        free(report->metrics[i].unit);
        free(report->metrics[i].reason);
        free(report->metrics[i].values);
        json_decref(report->metrics[i].parts);
    }
    free(report->metrics);
    tr_strings_free(&report->unavailable);
    free(report->apart);
    tr_strings_free(&report->writes);
    tr_samples_free(&report->samples);
    tr_outputs_free(&report->outputs);
    free(worker->batches);
    free(worker->reason);
}
