/* The real machine: the runner's side of a case's exchange with its worker. */
#include "runner/worker.h"

#include "base/memory.h"
#include "builtin.h"
#include "os/clock.h"
#include "os/code.h"
#include "os/cpus.h"
#include "os/features.h"
#include "os/interrupt.h"
#include "os/waits.h"
#include "runner/devices.h"

#include <math.h>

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

    if (!instrument || !tr_got_text(message, "name") || worker->report.metric_count == MOST_METRICS)
        return NULL;

    struct worker_metric *metric = TR_PUSH(worker->report.metrics, worker->report.metric_count);

    metric->instrument = tr_copy(instrument);
    metric->name = tr_copy(tr_got_text(message, "name"));
    metric->unit = tr_copy(tr_got_text(message, "unit") ? tr_got_text(message, "unit") : "");
    metric->reason = tr_copy(tr_got_text(message, "reason"));
    metric->better = better <= TARE_HIGHER ? (enum tare_better)better : TARE_NEITHER;
    metric->kind = tr_kind_of((enum tare_metric_kind)tr_got_count(message, "kind"), metric->name,
                              metric->unit);
    /* An instrument's metric with no declared kind, such as joules, is a total and not a level. */
    if (metric->kind == KIND_LEVEL && tr_same(message->verb, "metric") &&
        !tr_got_count(message, "kind"))
        metric->kind = KIND_NOISY_COUNT;
    metric->clock = tr_got_count(message, "clock");
    metric->single = tr_got_count(message, "single");
    metric->drains = tr_got_count(message, "drains");
    return metric;
}

static bool hear_value(struct worker *worker, const struct message *message, bool keep)
{
    uint64_t index = tr_got_count(message, "metric");
    double value = tr_got_number(message, "value");

    if (index >= worker->report.instrument_metrics)
        return false;

    struct worker_metric *metric = &worker->report.metrics[index];

    if (tr_got_text(message, "reason") && (keep || !metric->single))
        tr_replace(&metric->reason, tr_got_text(message, "reason"));
    if (metric->drains && metric->clock)
        tr_note_device(worker->the_case, metric->instrument);
    if (keep && tr_same(message->verb, "part")) {
        const char *name = tr_got_text(message, "name");

        metric->parts = metric->parts ? metric->parts : json_object();
        if (name)
            tr_json_append_number(metric->parts, name, value);
    } else if (keep) {
        while (metric->count < worker->batch_count)
            *TR_PUSH(metric->values, metric->count) = NAN;
        *TR_PUSH(metric->values, metric->count) = value;
        metric->below = fmax(metric->below, tr_got_number(message, "below"));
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
    if (metric->form != AS_GIVEN)
        metric->kind = metric->form == AS_RATE ? KIND_RATE : KIND_TIME;
    *TR_PUSH(metric->values, metric->count) = tr_got_number(message, "value");
    if (isnan(metric->values[0]))
        tr_replace(&metric->reason, "the case set it to a value that is not finite");
    return true;
}

/* An instrument that worked in the supervisor and not here: each of its metrics gets the reason. */
static bool hear_unavailable(struct worker *worker, const struct message *message)
{
    const char *id = tr_got_text(message, "instrument"), *reason = tr_got_text(message, "reason");

    if (!id || !reason || worker->report.unavailable.count >= MOST_METRICS)
        return false;
    tr_strings_add(&worker->report.unavailable, id);
    tr_strings_add(&worker->report.unavailable, reason);
    return true;
}

/* A label may hold measured figures, so a timed process's label replaces one from any other
 * pass. */
static void hear_label(const struct worker *worker, const struct message *message)
{
    struct result *result = worker->the_case->result;

    if (!result->label || tr_is_timed(worker))
        tr_replace(&result->label, tr_got_text(message, "text"));
}

/* False if the line is malformed. */
static bool hear_detail(struct worker *worker, const struct message *message, bool keep)
{
    const char *verb = message->verb;

    if (tr_same(verb, "value") || tr_same(verb, "part"))
        return hear_value(worker, message, keep);
    if (tr_same(verb, "metric"))
        return !worker->live && add_metric(worker, tr_got_text(message, "instrument"), message);
    if (tr_same(verb, "unavailable"))
        return hear_unavailable(worker, message);
    if (tr_same(verb, "rate") || tr_same(verb, "per") || tr_same(verb, "counter"))
        return hear_case_metric(worker, message);
    if (tr_same(verb, "output") || tr_same(verb, "data"))
        return tr_outputs_hear(&worker->report.outputs, message);
    if (tr_same(verb, "input"))
        worker->report.input =
            tr_hash(worker->report.input ? worker->report.input : TR_HASH_START,
                    &(uint64_t){tr_got_count(message, "digest")}, sizeof(uint64_t));
    worker->report.busy |= tr_same(verb, "busy");
    if (tr_same(verb, "unwritten"))
        worker->report.unwritten = tr_got_count(message, "bytes");
    if (tr_same(verb, "learned"))
        worker->report.learned = tr_got_number(message, "factor");
    if (tr_same(verb, "fact") && tr_got_text(message, "instrument"))
        tr_note_fact(worker->the_case->program, tr_got_text(message, "instrument"),
                     tr_got_text(message, "text"));
    if (tr_same(verb, "writes"))
        tr_strings_add_once(&worker->report.writes, tr_got_text(message, "what"));
    if (tr_same(verb, "runs") && !worker->the_case->program->linker.link)
        tr_identity_add(worker->the_case->program, tr_got_text(message, "path"));
    if (tr_same(verb, "label"))
        hear_label(worker, message);
    if (tr_same(verb, "bytes"))
        worker->report.bytes = tr_got_number(message, "value");
    if (tr_same(verb, "items"))
        worker->report.items = tr_got_number(message, "value");
    if (worker->task.period && !tr_samples_hear(&worker->report.samples, message, keep))
        return false;
    return !tr_same(verb, "ready") && !tr_same(verb, "batch") && !tr_same(verb, "hello");
}

static void hear_done(struct worker *worker, const struct message *message, bool expected)
{
    const char *status = tr_got_text(message, "status");

    worker->live = false;
    worker->report.checkable = tr_got_count(message, "checkable");
    worker->status = STATUS_FAILED;
    for (size_t i = 0; i < TR_COUNT(tr_status_names); i++)
        if (tr_same(status, tr_status_names[i]))
            worker->status = (enum status)i;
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

static const struct instrument_info *launcher_of(const struct worker *worker)
{
    return worker->task.single ? NULL : worker->task.alone;
}

static void put_open(const struct worker *worker, struct connection *connection)
{
    const struct program *program = worker->the_case->program;
    struct channel *channel = &connection->channel;

    tr_put(channel, "instrument");
    tr_put_text(channel, "id", tr_manual_instrument.id);
    for (size_t i = 0; tr_may_use_device(worker) && tr_device_instruments[i]; i++) {
        tr_put(channel, "instrument");
        tr_put_text(channel, "id", tr_device_instruments[i]->id);
    }
    for (size_t i = 0; worker->task.purpose == FOR_TIMING && i < program->instrument_count; i++) {
        const struct instrument_info *instrument = &program->instruments[i];

        if (worker->task.alone ? tr_same(instrument->id, worker->task.alone->id)
                               : !instrument->reason && !instrument->launcher.count) {
            tr_put(channel, "instrument");
            tr_put_text(channel, "id", instrument->id);
        }
    }
    tr_put(channel, "open");
    tr_put_text(channel, "case", worker->the_case->result->name);
    tr_put_count(channel, "row", worker->the_case->declared.row);
    tr_put_count(channel, "seed", program->options->seed);
    tr_put_count(channel, "check", worker->task.purpose >= FOR_DIGEST);
    tr_put_count(channel, "data", worker->task.purpose == FOR_OUTPUT);
    tr_put_count(channel, "cold", program->options->cold);
    tr_put_count(channel, "pin", program->options->pinned);
    tr_put_count(channel, "features", launcher_of(worker) != NULL);
    tr_put_count(channel, "single", worker->task.single);
    tr_put_count(channel, "threads", worker->the_case->result->threads);
    tr_put_count(channel, "period", worker->task.period);
    tr_put_count(channel, "turn", worker->task.turn);
    tr_put_number(channel, "timeout", connection->timeout);
    tr_put_count(channel, "place", worker->task.place);
    tr_put_count(channel, "waits",
                 worker->task.single ? !worker->the_case->threaded
                                     : worker->task.purpose <= FOR_PROFILE && !worker->task.alone);
    tr_connection_put_options(connection);
}

/* A launcher such as Valgrind emulates a CPU, and a case may choose other code on that. */
static void note_hidden_features(struct program *program, const struct instrument_info *launcher,
                                 const char *seen)
{
    TR_AUTOFREE char *key = tr_format("%s_lacks", launcher->id);

    tr_context_put(program->results.context, key, tr_features_beyond(seen));
}

static void start_worker(struct worker *worker)
{
    struct connection *connection = worker->handle = tr_alloc(1, sizeof *connection);
    struct worker_start start = {worker->task.layout, worker->the_case->declared.call,
                                 launcher_of(worker), .devices = tr_may_use_device(worker)};

    if (tr_program_connect(worker->the_case->program, start, connection)) {
        put_open(worker, connection);
        tr_connection_ask(connection, "before its loop");
    }
}

static void open_worker(struct worker *worker)
{
    struct connection *connection = worker->handle;
    struct program *program = worker->the_case->program;
    struct message message;
    bool ready = await(worker, "ready", false, &message);

    tr_identity_check(program, worker->task.layout);
    if (!ready)
        return;
    if (worker->the_case->measured.processes == 0 && !program->harness)
        tr_identity_learn(program, connection->process.pid);
    if (launcher_of(worker) && (!program->harness || tr_got_text(&message, "features")))
        note_hidden_features(program, worker->task.alone, tr_got_text(&message, "features"));
    worker->report.overhead = fmax(tr_got_number(&message, "overhead"), 0);
    worker->report.setup = 1e-9 * fmax(tr_got_number(&message, "setup"), 0);
    worker->report.may_overlap = tr_got_count(&message, "overlaps");
    worker->report.tick = fmax(tr_got_number(&message, "tick"), 0);
    worker->report.passes = tr_got_count(&message, "passes");
    worker->report.shortest = fmax(tr_got_number(&message, "shortest"), 0);
    worker->live =
        worker->report.metric_count > 0 || tr_connection_reject(connection) || lost(worker);
}

static pid_t pid_of(const struct worker *worker)
{
    return ((const struct connection *)worker->handle)->process.pid;
}

static void run_batch(struct worker *worker, struct batch_order order, struct batch *batch)
{
    struct connection *connection = worker->handle;
    struct worker_report *report = &worker->report;
    struct message message;
    double start = tr_seconds();

    tr_put(&connection->channel, "run");
    tr_put_count(&connection->channel, "n", order.iterations);
    tr_put_count(&connection->channel, "more", order.more);
    tr_put_count(&connection->channel, "probes", order.probes);
    tr_connection_ask(connection, "in its loop");
    if (!await(worker, "batch", order.keep, &message))
        return;
    *batch = (struct batch){.iterations = order.iterations + tr_got_count(&message, "added"),
                            .elapsed = fmax(tr_got_number(&message, "elapsed"), 0),
                            .lost = (double)tr_got_count(&message, "lost"),
                            .running = (double)tr_got_count(&message, "running"),
                            .real = tr_seconds() - start,
                            .spans = tr_got_count(&message, "spans"),
                            .untimed = tr_got_count(&message, "untimed"),
                            .paused = tr_got_count(&message, "paused"),
                            .subnormal = tr_got_count(&message, "subnormal"),
                            .awaited = tr_got_count(&message, "awaited"),
                            .unfinished = tr_got_count(&message, "unfinished")};
    tr_replace(&report->apart, tr_got_text(&message, "apart"));
    for (size_t kind = 0; kind < TR_PROBES; kind++)
        batch->probes.ns[kind] = tr_got_number(&message, tr_probe_names[kind]);
    worker->the_case->runs_unknown_code |= tr_got_count(&message, "unknown") != 0;
    if (tr_got_count(&message, "loaded"))
        tr_identity_learn(worker->the_case->program, pid_of(worker));
    report->samples.partial |= order.keep && tr_got_count(&message, "partial");
    report->threaded |= tr_got_count(&message, "threaded") != 0;
    /* A worker detects its threads by their CPU time, and so misses one that has only just
     * started. */
    if (!report->threaded && worker->the_case->measured.processes == 0 && pid_of(worker) &&
        !worker->the_case->declared.command)
        report->threaded = tr_has_threads(pid_of(worker));
}

/* Whether this worker should test if the branch predictor has learned its input. A very short
 * iteration has too few branches to matter, and a long one too many to learn. A busy neighbour can
 * spoil the test, so three processes try it, some way apart. */
static bool may_be_learned(const struct worker *worker)
{
    enum { TRIES = 3, APART = 8 };
    const double shortest = 100, longest = 2e5;
    const struct case_state *the_case = worker->the_case;
    size_t done = the_case->measured.processes;

    return done % APART == 0 && done / APART < TRIES && !(the_case->measured.learned > 0) &&
           !worker->task.long_run && !the_case->paired && !tr_case_iterations(the_case) &&
           !worker->report.threaded && !the_case->uses_device && the_case->plan.pace > shortest &&
           the_case->plan.pace < longest;
}

static void finish_worker(struct worker *worker)
{
    struct connection *connection = worker->handle;
    struct message message;
    bool timed = worker->batch_count && tr_is_timed(worker);

    if (worker->live) {
        tr_put(&connection->channel, "finish");
        tr_put_count(&connection->channel, "watch",
                     worker->task.long_run && worker->report.threaded && pid_of(worker));
        tr_put_count(&connection->channel, "pages",
                     timed && (worker->task.long_run || !worker->the_case->measured.processes));
        tr_put_count(&connection->channel, "relearn", timed && may_be_learned(worker));
        tr_connection_ask(connection, "after its loop");
        await(worker, "done", false, &message);
    }
    tr_connection_abandon(connection);
    free(connection);
    tr_hold_devices(worker->the_case->program);
}

static double waited(struct worker *worker)
{
    return tr_waits_of(pid_of(worker));
}

static void hold_worker(struct worker *worker, bool held)
{
    tr_process_hold(&((struct connection *)worker->handle)->process, held);
}

static void separate_workers(struct worker *first, struct worker *second)
{
    tr_code_separate(pid_of(first), pid_of(second));
}

static void pin_workers(struct machine *machine, struct worker *workers, size_t count, bool pinned)
{
    (void)machine;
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

static int choose(struct machine *machine, bool another)
{
    (void)machine;
    return tr_cpus_choose(another);
}

static size_t cpus(struct machine *machine)
{
    (void)machine;
    return tr_cpus_count();
}

struct machine tr_real_machine = {.start = start_worker,
                                  .open = open_worker,
                                  .run = run_batch,
                                  .finish = finish_worker,
                                  .hold = hold_worker,
                                  .waited = waited,
                                  .separate = separate_workers,
                                  .pin = pin_workers,
                                  .choose = choose,
                                  .cpus = cpus,
                                  .now = now};
