/* The simulated machine. */
#include "simulation.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/worker.h"
#include "unit.h"

#include <signal.h>

static const double spawn_seconds = 1e-3, message_seconds = 1e-5;

struct simulated_worker {
    const struct simulated_case *in;
    double bias;
    bool held, crashes;
};

static struct simulation *simulation_of(const struct worker *worker)
{
    return (struct simulation *)worker->the_case->program->options->machine;
}

static double slowness(const struct simulation *simulation)
{
    return 1 + simulation->drift * sin(8 * M_PI * simulation->clock);
}

static void note(struct worker *worker, struct event_seen event, double seconds)
{
    struct simulation *simulation = simulation_of(worker);

    event.in = ((struct simulated_worker *)worker->handle)->in;
    event.layout = worker->layout;
    event.checking = worker->purpose != FOR_TIMING;
    event.pinned = simulation->pinned;
    *TR_PUSH(simulation->events, simulation->event_count) = event;
    simulation->clock += seconds;
    if (simulation->interrupt_at > 0 && simulation->clock >= simulation->interrupt_at)
        raise(SIGINT);
}

static void end(struct worker *worker, enum status status, const char *reason)
{
    simulation_of(worker)->running--;
    worker->live = false;
    worker->status = status;
    worker->reason = tr_copy(reason);
}

static void open_worker(struct worker *worker)
{
    struct simulation *simulation = simulation_of(worker);
    struct simulated_worker *own = worker->handle = tr_alloc(1, sizeof *own);
    size_t row = worker->the_case->row;
    const struct simulated_case *in = own->in = &simulation->cases[row];

    own->bias = 1 + in->bias * ((double)(tr_random(&simulation->random) >> 11) * 0x1p-52 - 1);
    own->crashes = ++simulation->processes[row] == in->crashes;
    note(worker, (struct event_seen){.kind = OPENED}, spawn_seconds + in->setup);
    *TR_PUSH(worker->metrics, worker->metric_count) = (struct worker_metric){
        tr_copy("wall"), tr_copy("time"), tr_copy("ns"), .better = TARE_LOWER};
    worker->overhead = worker->tick = 20;
    worker->setup = in->setup;
    worker->live = true;
    simulation->running++;
    if (in->skips)
        end(worker, STATUS_SKIPPED, "it skips");
}

static void run_batch(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch)
{
    struct simulation *simulation = simulation_of(worker);
    const struct simulated_worker *own = worker->handle;
    double each = own->in->cost * own->bias * slowness(simulation);
    double elapsed = each * (double)iterations + worker->overhead;

    assert_true(worker->live && !own->held && iterations > 0);
    *batch = (struct batch){elapsed, 1e-9 * elapsed + message_seconds, .spans = 1};
    note(worker,
         (struct event_seen){RAN, .iterations = iterations, .kept = keep,
                             .others_running = simulation->running - 1},
         batch->real);
    worker->threaded = own->in->threaded;
    if (own->crashes)
        end(worker, STATUS_CRASHED, "it crashes");
    else if (keep)
        *TR_PUSH(worker->metrics->values, worker->metrics->count) = each;
}

static void finish_worker(struct worker *worker)
{
    struct simulated_worker *own = worker->handle;
    int answer = own->in->answer;

    note(worker, (struct event_seen){.kind = FINISHED}, message_seconds);
    if (worker->live) {
        assert_false(own->held);
        end(worker, STATUS_OK, NULL);
        worker->finished = true;
        worker->checkable = answer;
    }
    if (worker->finished && answer && worker->purpose != FOR_TIMING) {
        struct declared *output = TR_PUSH(worker->outputs.items, worker->outputs.count);

        *output = (struct declared){.size = sizeof answer, .digest = (uint64_t)answer};
        tr_text_add_bytes(&output->data, &answer, sizeof answer);
    }
    free(own);
}

static void hold_worker(struct worker *worker, bool held)
{
    struct simulated_worker *own = worker->handle;

    simulation_of(worker)->running += (size_t)own->held - held;
    own->held = held;
}

static void pin_workers(struct machine *machine, struct worker *workers, size_t count, bool pinned)
{
    (void)workers, (void)count;
    ((struct simulation *)machine)->pinned = pinned;
}

static double now(struct machine *machine)
{
    return ((struct simulation *)machine)->clock;
}

static void probe(struct machine *machine, double *speed, double *cycle)
{
    *speed = 20000 * slowness((struct simulation *)machine);
    *cycle = SIMULATED_CYCLE;
}

void simulation_init(struct simulation *simulation)
{
    *simulation = (struct simulation){
        {open_worker, run_batch, finish_worker, hold_worker, pin_workers, now, probe},
        .options = {.seed = 1, .machine = &simulation->machine}};
    tr_strings_add(&simulation->executables, "bench");
    tr_catch_interrupts(false);
}

void simulation_free(struct simulation *simulation)
{
    assert_int_equal(simulation->running, 0);
    assert_false(simulation->pinned);
    tr_restore_interrupts();
    tr_strings_free(&simulation->executables);
    free(simulation->events);
}

void simulate(struct simulation *simulation, struct program *program,
              const struct simulated_case *cases)
{
    *program = (struct program){&simulation->executables, &simulation->arguments,
                                .options = &simulation->options};
    for (; cases->name; cases++) {
        struct case_state *the_case = tr_program_add(program, cases->name);

        assert_true(simulation->case_count < TR_COUNT(simulation->cases));
        the_case->row = simulation->case_count;
        the_case->result->family = tr_copy(cases->name);
        the_case->result->baseline = tr_copy(cases->baseline);
        simulation->cases[simulation->case_count++] = *cases;
    }
    tr_program_keep(program, NULL);
}
