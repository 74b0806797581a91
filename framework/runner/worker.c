/* A worker as the schedules see it, on whichever machine. */
#include "runner/worker.h"

#include "base/memory.h"

static struct machine *machine_of(const struct worker *worker)
{
    return worker->the_case->program->options->machine;
}

bool tr_worker_open(struct worker *worker)
{
    machine_of(worker)->open(worker);
    worker->instrument_metrics = worker->metric_count;
    return worker->live;
}

bool tr_worker_run(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch)
{
    if (worker->live)
        machine_of(worker)->run(worker, iterations, keep, batch ? batch : &(struct batch){0});
    return worker->live;
}

void tr_worker_hold(struct worker *worker, bool held)
{
    if (worker->live)
        machine_of(worker)->hold(worker, held);
}

void tr_worker_forget(struct worker *worker)
{
    for (size_t i = 0; i < worker->instrument_metrics; i++) {
        worker->metrics[i].count = 0;
        worker->metrics[i].time_enabled = worker->metrics[i].time_running = 0;
    }
    worker->manual.count = 0;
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
    for (size_t i = 0; i < worker->metric_count; i++) {
        free(worker->metrics[i].instrument);
        free(worker->metrics[i].name);
        free(worker->metrics[i].unit);
        free(worker->metrics[i].reason);
        free(worker->metrics[i].values);
    }
    free(worker->metrics);
    free(worker->manual.values);
    free(worker->reason);
    tr_strings_free(&worker->unavailable);
    tr_outputs_free(&worker->outputs);
}
