/* The runner's side of a case's exchange with its worker. */
#include "runner/worker.h"

#include "base/memory.h"
#include "os/clock.h"

#include <math.h>

enum { MOST_METRICS = 4096 };

static bool lost(struct worker *worker)
{
    worker->live = false;
    worker->status = worker->connection.status;
    tr_replace(&worker->reason, worker->connection.error.text);
    return false;
}

void tr_worker_fail(struct worker *worker, const char *reason)
{
    tr_connection_close(&worker->connection);
    worker->live = false;
    worker->status = STATUS_FAILED;
    tr_replace(&worker->reason, reason);
}

static struct worker_metric *add_metric(struct worker *worker, const char *instrument,
                                        const struct message *message)
{
    uint64_t better = tr_got_count(message, "better");

    if (!instrument || !tr_got_text(message, "name") || worker->metric_count == MOST_METRICS)
        return NULL;

    struct worker_metric *metric = TR_PUSH(worker->metrics, worker->metric_count);

    metric->instrument = tr_copy(instrument);
    metric->name = tr_copy(tr_got_text(message, "name"));
    metric->unit = tr_copy(tr_got_text(message, "unit") ? tr_got_text(message, "unit") : "");
    metric->reason = tr_copy(tr_got_text(message, "reason"));
    metric->better = better <= TARE_HIGHER ? (enum tare_better)better : TARE_NEITHER;
    return metric;
}

static bool hear_value(struct worker *worker, const struct message *message, bool keep)
{
    uint64_t index = tr_got_count(message, "metric");
    double value = tr_got_number(message, "value");

    if (index >= worker->instrument_metrics)
        return false;

    struct worker_metric *metric = &worker->metrics[index];

    if (tr_got_text(message, "reason"))
        tr_replace(&metric->reason, tr_got_text(message, "reason"));
    if (keep) {
        *TR_PUSH(metric->values, metric->count) = value;
        metric->time_enabled += (double)tr_got_count(message, "enabled");
        metric->time_running += (double)tr_got_count(message, "running");
    }
    return true;
}

static bool hear_case_metric(struct worker *worker, const struct message *message)
{
    struct worker_metric *metric = add_metric(worker, "user", message);

    if (!metric)
        return false;
    metric->is_rate = tr_same(message->verb, "rate");
    *TR_PUSH(metric->values, metric->count) = tr_got_number(message, "value");
    if (isnan(metric->values[0]))
        tr_replace(&metric->reason, "the case set it to a value that is not finite");
    return true;
}

/* An instrument that worked in the supervisor and not here: each of its metrics gets the reason. */
static bool hear_unavailable(struct worker *worker, const struct message *message)
{
    const char *id = tr_got_text(message, "instrument"), *reason = tr_got_text(message, "reason");

    if (!id || !reason || worker->unavailable.count >= MOST_METRICS)
        return false;
    tr_strings_add(&worker->unavailable, id);
    tr_strings_add(&worker->unavailable, reason);
    return true;
}

/* False if the line is malformed. A verb from a later release is passed over. */
static bool hear_detail(struct worker *worker, const struct message *message, bool keep)
{
    const char *verb = message->verb;

    if (tr_same(verb, "value"))
        return hear_value(worker, message, keep);
    if (tr_same(verb, "metric"))
        return !worker->live && add_metric(worker, tr_got_text(message, "instrument"), message);
    if (tr_same(verb, "unavailable"))
        return hear_unavailable(worker, message);
    if (tr_same(verb, "rate") || tr_same(verb, "counter"))
        return hear_case_metric(worker, message);
    if (tr_same(verb, "output") || tr_same(verb, "data"))
        return tr_outputs_hear(&worker->outputs, message);
    if (tr_same(verb, "bytes"))
        worker->bytes = tr_got_number(message, "value");
    if (tr_same(verb, "items"))
        worker->items = tr_got_number(message, "value");
    return !tr_same(verb, "ready") && !tr_same(verb, "batch") && !tr_same(verb, "hello");
}

static void hear_done(struct worker *worker, const struct message *message, bool expected)
{
    const char *status = tr_got_text(message, "status");

    worker->live = false;
    worker->checkable = tr_got_count(message, "checkable");
    worker->status = tr_same(status, "ok")        ? STATUS_OK
                     : tr_same(status, "skipped") ? STATUS_SKIPPED
                                                  : STATUS_FAILED;
    tr_replace(&worker->reason, tr_got_text(message, "reason"));
    if (worker->status == STATUS_OK && !expected) {
        tr_connection_reject(&worker->connection);
        lost(worker);
    } else if (tr_connection_close(&worker->connection)) {
        worker->finished = worker->status == STATUS_OK;
    } else if (worker->status == STATUS_OK) {
        lost(worker);
    }
}

/* Takes in lines up to the one wanted. False if the worker ended first. */
static bool await(struct worker *worker, const char *verb, bool keep, struct message *message)
{
    while (tr_connection_hear(&worker->connection, message)) {
        if (tr_same(message->verb, "done")) {
            hear_done(worker, message, tr_same(verb, "done"));
            return false;
        }
        if (tr_same(message->verb, verb))
            return true;
        if (!hear_detail(worker, message, keep))
            tr_connection_reject(&worker->connection);
    }
    return lost(worker);
}

static void put_open(struct worker *worker)
{
    const struct program *program = worker->the_case->program;
    struct channel *channel = &worker->connection.channel;

    for (size_t i = 0; worker->purpose == FOR_TIMING && i < program->instrument_count; i++) {
        const struct instrument_info *instrument = &program->instruments[i];

        if (worker->alone ? instrument == worker->alone
                          : !instrument->reason && !instrument->launcher.count) {
            tr_put(channel, "instrument");
            tr_put_text(channel, "id", instrument->id);
        }
    }
    tr_put(channel, "open");
    tr_put_text(channel, "case", worker->the_case->result->name);
    tr_put_count(channel, "row", worker->the_case->row);
    tr_put_count(channel, "seed", program->options->seed);
    tr_put_count(channel, "check", worker->purpose != FOR_TIMING);
    tr_put_count(channel, "data", worker->purpose == FOR_OUTPUT);
    tr_put_count(channel, "cold", program->options->cold);
    tr_put_count(channel, "pin", program->options->pinned);
    tr_connection_put_options(&worker->connection);
}

bool tr_worker_open(struct worker *worker)
{
    const struct program *program = worker->the_case->program;
    struct launch launch = tr_program_launch(program, worker->layout);
    struct message message;

    launch.launcher = worker->alone ? &worker->alone->launcher : NULL;
    if (!tr_connection_open(&worker->connection, &launch, program->options))
        return lost(worker);
    put_open(worker);
    tr_connection_ask(&worker->connection, "before its loop");
    if (!await(worker, "ready", false, &message))
        return false;
    worker->instrument_metrics = worker->metric_count;
    worker->overhead = fmax(tr_got_number(&message, "overhead"), 0);
    worker->setup = 1e-9 * fmax(tr_got_number(&message, "setup"), 0);
    worker->tick = fmax(tr_got_number(&message, "tick"), 0);
    worker->live =
        worker->instrument_metrics > 0 || tr_connection_reject(&worker->connection) || lost(worker);
    return worker->live;
}

bool tr_worker_run(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch)
{
    struct message message;
    double start = tr_seconds();

    if (!worker->live)
        return false;
    tr_put(&worker->connection.channel, "run");
    tr_put_count(&worker->connection.channel, "n", iterations);
    tr_connection_ask(&worker->connection, "in its loop");
    if (!await(worker, "batch", keep, &message))
        return false;
    if (keep && tr_got_text(&message, "manual"))
        *TR_PUSH(worker->manual.values, worker->manual.count) = tr_got_number(&message, "manual");
    worker->threaded |= tr_got_count(&message, "threaded") != 0;
    if (batch)
        *batch = (struct batch){.elapsed = fmax(tr_got_number(&message, "elapsed"), 0),
                                .real = tr_seconds() - start,
                                .spans = tr_got_count(&message, "spans"),
                                .untimed = tr_got_count(&message, "untimed"),
                                .paused = tr_got_count(&message, "paused")};
    return true;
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
    struct message message;

    if (worker->live) {
        tr_put(&worker->connection.channel, "finish");
        tr_connection_ask(&worker->connection, "after its loop");
        await(worker, "done", false, &message);
    }
    return worker->finished;
}

void tr_worker_free(struct worker *worker)
{
    if (worker->connection.options)
        tr_connection_abandon(&worker->connection);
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
