/* The real machine: the runner's side of a case's exchange with its worker. */
#include "runner/worker.h"

#include "base/memory.h"
#include "os/account.h"
#include "os/clock.h"
#include "os/code.h"
#include "os/cpus.h"
#include "os/interrupt.h"

#include <math.h>
#include <unistd.h>

enum { MOST_METRICS = 4096 };

static bool lost(struct worker *worker)
{
    const struct connection *connection = worker->handle;

    worker->live = false;
    worker->status = connection->status;
    tr_replace(&worker->reason, connection->error.text);
    return false;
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
    metric->form = tr_same(message->verb, "rate")  ? AS_RATE
                   : tr_same(message->verb, "per") ? AS_TIME_PER
                                                   : AS_GIVEN;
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

/* A label may hold figures, so that of a timed process wins over that of a single iteration. */
static void hear_label(const struct worker *worker, const struct message *message)
{
    struct result *result = worker->the_case->result;

    if (!result->label || (worker->purpose == FOR_TIMING && !worker->alone))
        tr_replace(&result->label, tr_got_text(message, "text"));
}

/* False if the line is malformed. */
static bool hear_detail(struct worker *worker, const struct message *message, bool keep)
{
    const char *verb = message->verb;

    if (tr_same(verb, "value"))
        return hear_value(worker, message, keep);
    if (tr_same(verb, "metric"))
        return !worker->live && add_metric(worker, tr_got_text(message, "instrument"), message);
    if (tr_same(verb, "unavailable"))
        return hear_unavailable(worker, message);
    if (tr_same(verb, "rate") || tr_same(verb, "per") || tr_same(verb, "counter"))
        return hear_case_metric(worker, message);
    if (tr_same(verb, "output") || tr_same(verb, "data"))
        return tr_outputs_hear(&worker->outputs, message);
    if (tr_same(verb, "input"))
        worker->input = tr_hash(worker->input ? worker->input : TR_HASH_START,
                                &(uint64_t){tr_got_count(message, "digest")}, sizeof(uint64_t));
    if (tr_same(verb, "label"))
        hear_label(worker, message);
    if (tr_same(verb, "bytes"))
        worker->bytes = tr_got_number(message, "value");
    if (tr_same(verb, "items"))
        worker->items = tr_got_number(message, "value");
    if (worker->period && !tr_samples_hear(&worker->samples, message, keep))
        return false;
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
        tr_connection_reject(worker->handle);
        lost(worker);
    } else if (tr_connection_close(worker->handle)) {
        worker->finished = worker->status == STATUS_OK;
    } else if (worker->status == STATUS_OK) {
        lost(worker);
    }
}

/* Takes in lines up to the one wanted. False if the worker ended first. */
static bool await(struct worker *worker, const char *verb, bool keep, struct message *message)
{
    while (tr_connection_hear(worker->handle, message)) {
        if (tr_same(message->verb, "done")) {
            hear_done(worker, message, tr_same(verb, "done"));
            return false;
        }
        if (tr_same(message->verb, verb))
            return true;
        if (!hear_detail(worker, message, keep))
            tr_connection_reject(worker->handle);
    }
    return lost(worker);
}

static void put_open(const struct worker *worker, struct connection *connection)
{
    const struct program *program = worker->the_case->program;
    struct channel *channel = &connection->channel;

    for (size_t i = 0; worker->purpose == FOR_TIMING && i < program->instrument_count; i++) {
        const struct instrument_info *instrument = &program->instruments[i];

        if (worker->alone ? tr_same(instrument->id, worker->alone->id)
                          : !instrument->reason && !instrument->launcher.count) {
            tr_put(channel, "instrument");
            tr_put_text(channel, "id", instrument->id);
        }
    }
    tr_put(channel, "open");
    tr_put_text(channel, "case", worker->the_case->result->name);
    tr_put_count(channel, "row", worker->the_case->row);
    tr_put_count(channel, "seed", program->options->seed);
    tr_put_count(channel, "check", worker->purpose >= FOR_DIGEST);
    tr_put_count(channel, "data", worker->purpose == FOR_OUTPUT);
    tr_put_count(channel, "cold", program->options->cold);
    tr_put_count(channel, "pin", program->options->pinned);
    tr_put_count(channel, "period", worker->period);
    tr_connection_put_options(connection);
}

static void open_worker(struct worker *worker)
{
    struct connection *connection = worker->handle = tr_alloc(1, sizeof *connection);
    struct program *program = worker->the_case->program;
    struct message message;
    bool ready = tr_program_connect(program, worker->layout, worker->alone, NULL, connection) ||
                 lost(worker);

    if (ready) {
        put_open(worker, connection);
        tr_connection_ask(connection, "before its loop");
        ready = await(worker, "ready", false, &message);
    }
    tr_identity_check(program, worker->layout);
    if (!ready)
        return;
    if (worker->the_case->processes == 0)
        tr_identity_learn(program, connection->process.pid);
    worker->overhead = fmax(tr_got_number(&message, "overhead"), 0);
    worker->setup = 1e-9 * fmax(tr_got_number(&message, "setup"), 0);
    worker->tick = fmax(tr_got_number(&message, "tick"), 0);
    worker->passes = tr_got_count(&message, "passes");
    if (worker->purpose <= FOR_PROFILE && !worker->alone && connection->process.pid)
        connection->account = tr_account_open(connection->process.pid);
    worker->live = worker->metric_count > 0 || tr_connection_reject(connection) || lost(worker);
}

/* The workers share the runner's CPU, so they are off it whenever their accounts are read. */
static bool on_one_cpu;

static void run_batch(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch)
{
    struct connection *connection = worker->handle;
    struct message message;
    struct account before = tr_account_read(connection->account);
    double start = tr_seconds();

    tr_put(&connection->channel, "run");
    tr_put_count(&connection->channel, "n", iterations);
    tr_connection_ask(connection, "in its loop");
    if (!await(worker, "batch", keep, &message))
        return;

    double real = tr_seconds() - start;
    struct account after = tr_account_read(connection->account);

    if (keep && tr_got_text(&message, "manual"))
        *TR_PUSH(worker->manual.values, worker->manual.count) = tr_got_number(&message, "manual");
    worker->added = tr_got_count(&message, "added");
    worker->samples.partial |= keep && tr_got_count(&message, "partial");
    worker->threaded |= tr_got_count(&message, "threaded") != 0;
    /* A worker knows its threads by their CPU time, which one that has only just started lacks. */
    if (!worker->threaded && worker->the_case->processes == 0 && connection->process.pid)
        worker->threaded = tr_has_threads(connection->process.pid);
    *batch = (struct batch){.elapsed = fmax(tr_got_number(&message, "elapsed"), 0),
                            .real = real,
                            .running = after.running - before.running,
                            .waiting = after.waiting - before.waiting,
                            .spans = tr_got_count(&message, "spans"),
                            .untimed = tr_got_count(&message, "untimed"),
                            .paused = tr_got_count(&message, "paused"),
                            .awaited = tr_got_count(&message, "awaited")};
    if (on_one_cpu && !worker->threaded)
        batch->waiting += tr_account_stolen(before, after, fmin(batch->elapsed, 1e9 * real));
}

static void finish_worker(struct worker *worker)
{
    struct connection *connection = worker->handle;
    struct message message;

    if (worker->live) {
        tr_put(&connection->channel, "finish");
        tr_connection_ask(connection, "after its loop");
        await(worker, "done", false, &message);
    }
    if (connection->account >= 0)
        close(connection->account);
    tr_connection_abandon(connection);
    free(connection);
}

static void hold_worker(struct worker *worker, bool held)
{
    tr_process_hold(&((struct connection *)worker->handle)->process, held);
}

static pid_t pid_of(const struct worker *worker)
{
    return ((const struct connection *)worker->handle)->process.pid;
}

static void separate_workers(struct worker *first, struct worker *second)
{
    tr_code_separate(pid_of(first), pid_of(second));
}

static void pin_workers(struct machine *machine, struct worker *workers, size_t count, bool pinned)
{
    (void)machine;
    on_one_cpu = pinned;
    pinned ? tr_cpus_stay() : tr_cpus_roam();
    for (size_t i = 0; pinned && i < count; i++)
        if (workers[i].live)
            tr_cpus_bring(pid_of(&workers[i]));
}

static double now(struct machine *machine)
{
    (void)machine;
    return tr_unstopped_seconds();
}

static void hop(struct machine *machine)
{
    (void)machine;
    tr_cpus_hop();
}

static size_t cpus(struct machine *machine)
{
    (void)machine;
    return tr_cpus_count();
}

static struct probe probe(struct machine *machine)
{
    (void)machine;
    return tr_probe();
}

static double probe_add(struct machine *machine)
{
    (void)machine;
    return tr_probe_add();
}

struct machine tr_real_machine = {.open = open_worker,
                                  .run = run_batch,
                                  .finish = finish_worker,
                                  .hold = hold_worker,
                                  .separate = separate_workers,
                                  .pin = pin_workers,
                                  .hop = hop,
                                  .cpus = cpus,
                                  .now = now,
                                  .probe = probe,
                                  .probe_add = probe_add};
