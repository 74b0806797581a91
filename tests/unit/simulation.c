/* The simulated machine. */
#include "simulation.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/worker.h"
#include "unit.h"

#include <signal.h>

static const double spawn_seconds = 1e-3, message_seconds = 1e-5, probe_seconds = 1e-5;

/* Neighbours come and go in spells of this many seconds. A stall takes this many ns. */
static const double spell = 5e-3, stall = 3e6;

struct simulated_worker {
    const struct simulated_case *in;
    double bias;
    bool held, crashes;
    size_t cpu, batches, warm; /* the last: its batches since it lost the CPU */
    uint64_t done;
    double waited;
    uint64_t random, left; /* every process draws the same gaps between rare costs */
    double started, due;
};

static struct simulation *simulation_of(const struct worker *worker)
{
    return (struct simulation *)worker->the_case->program->options->machine;
}

static double uniform(uint64_t *random)
{
    return (double)(tr_random(random) >> 11) * 0x1p-53;
}

static bool is_shared(const struct simulation *simulation, size_t cpu, double time)
{
    uint64_t random =
        tr_random_stream(simulation->options.seed, 2 * (uint64_t)(time / spell) + cpu);

    return time < simulation->steady_until || uniform(&random) < simulation->busy[cpu];
}

/* The seconds that so many of work take from now on. */
static double with_neighbour(const struct simulation *simulation, size_t cpu, double work)
{
    double time = simulation->clock;

    if (simulation->busy[cpu] == 0 && simulation->steady_until == 0)
        return work;
    while (work > 0) {
        double step = fmin(work, spell / 20);

        time += step * (is_shared(simulation, cpu, time) ? SIMULATED_SLOWDOWN : 1);
        work -= step;
    }
    return time - simulation->clock;
}

static double slowness(const struct simulation *simulation)
{
    return 1 + simulation->drift * sin(8 * M_PI * simulation->clock);
}

static void note(struct worker *worker, struct event_seen event, double seconds)
{
    struct simulation *simulation = simulation_of(worker);

    event.in = ((struct simulated_worker *)worker->handle)->in;
    event.layout = worker->task.layout;
    event.checking = worker->task.purpose != FOR_TIMING;
    event.long_run = worker->task.long_run;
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

static void start_worker(struct worker *worker)
{
    struct simulated_worker *own = worker->handle = tr_alloc(1, sizeof *own);

    own->started = simulation_of(worker)->clock;
}

static void open_worker(struct worker *worker)
{
    struct simulation *simulation = simulation_of(worker);
    struct simulated_worker *own = worker->handle;
    size_t row = worker->the_case->declared.row;
    const struct simulated_case *in = own->in = &simulation->cases[row];

    own->bias = 1 + in->bias * (2 * uniform(&simulation->random) - 1);
    own->bias *= in->unlucky > 0 && uniform(&simulation->random) < in->unlucky ? 3 : 1;
    own->cpu = simulation->cpu;
    assert_false(simulation->pinned); /* a set-up sees every CPU */
    own->left = in->period;
    own->due = simulation->clock + in->timer;
    own->crashes = ++simulation->processes[row] == in->crashes ||
                   (in->flaky && simulation->processes[row] % in->flaky == 0);
    note(worker, (struct event_seen){.kind = OPENED},
         fmax(spawn_seconds + in->setup - (simulation->clock - own->started), 0));
    *TR_PUSH(worker->report.metrics, worker->report.metric_count) =
        (struct worker_metric){tr_copy("wall"),      tr_copy("time"),   tr_copy("ns"),
                               .better = TARE_LOWER, .kind = KIND_TIME, .clock = true};
    if (in->period || in->timer > 0)
        *TR_PUSH(worker->report.metrics, worker->report.metric_count) =
            (struct worker_metric){tr_copy("alloc"), tr_copy("allocations"), tr_copy("count"),
                                   .better = TARE_LOWER, .kind = KIND_EXACT_COUNT};
    worker->report.overhead = worker->report.tick = 20;
    worker->report.setup = in->setup;
    worker->live = true;
    worker->report.may_overlap = in->setup > 0.02 && !in->writes;
    simulation->running++;
    if (in->skips)
        end(worker, STATUS_SKIPPED, "it skips");
}

/* How many rare costs fall in the next iterations, which take so many seconds without them. */
static size_t rare_costs(struct simulated_worker *own, uint64_t iterations, double now,
                         double seconds)
{
    const struct simulated_case *in = own->in;
    size_t count = 0;

    for (; in->period && own->left <= iterations; count++) {
        iterations -= own->left;
        own->left =
            in->at_random ? in->period / 2 + tr_random(&own->random) % in->period : in->period;
    }
    own->left -= in->period ? iterations : 0;
    for (; in->timer > 0 && own->due < now + seconds; count++) {
        own->due = fmax(own->due, now) + 1e-9 * in->rare + in->timer;
        seconds += 1e-9 * in->rare;
    }
    return in->rare > 0 ? count : 0;
}

/* The ns that are taken from so many of running. */
static double interruptions(struct simulation *simulation, double chance, double running)
{
    double lost = 0;

    for (size_t ms = 0; chance > 0 && 1e6 * (double)ms < running; ms++)
        lost +=
            stall * (uniform(&simulation->random) < chance * fmin(running / 1e6 - (double)ms, 1));
    return lost;
}

/* How many of so many first iterations fall in the later half of the corpus. */
static double in_later_half(const struct simulated_case *in, uint64_t count)
{
    uint64_t laps = in->corpus ? count / (2 * in->corpus) : 0, rest = count - 2 * laps * in->corpus;

    return in->corpus ? (double)(laps * in->corpus + (rest > in->corpus ? rest - in->corpus : 0))
                      : 0;
}

static struct probes probe(struct simulation *simulation, size_t cpu)
{
    bool steady = simulation->clock < simulation->steady_until;
    double cycle = SIMULATED_CYCLE * slowness(simulation), multiply = 3 * cycle, shared = 1;

    if (is_shared(simulation, cpu, simulation->clock))
        shared = steady ? 1.5 : 1.4 + 0.1 * uniform(&simulation->random);
    simulation->clock += probe_seconds;
    return (struct probes){{multiply, SIMULATED_IDLE * multiply * shared,
                            cycle * (steady ? 1 : shared), multiply * shared,
                            cycle * (1 + (steady ? simulation->slow_adds : (shared - 1) / 10))}};
}

static void run_batch(struct worker *worker, struct batch_order order, struct batch *batch)
{
    uint64_t iterations = order.iterations;
    struct simulation *simulation = simulation_of(worker);
    struct simulated_worker *own = worker->handle;
    const struct simulated_case *in = own->in;
    double age = (double)own->batches++, count = (double)iterations;
    double later = in_later_half(in, own->done + iterations) - in_later_half(in, own->done);
    double work = in->cost * own->bias * slowness(simulation) * (count + later * (in->later - 1)) *
                      (1 + in->cold * pow(0.7, (double)own->warm) + in->growth * age) +
                  (own->done ? 0 : in->first_use);
    double rare = (double)rare_costs(own, iterations, simulation->clock, 1e-9 * work);
    double running = 1e9 * with_neighbour(simulation, own->cpu, 1e-9 * (work + rare * in->rare));
    double waiting = interruptions(simulation, simulation->preemption, running);

    running += interruptions(simulation, simulation->stalls, running);
    if (simulation->interrupts > 0 && uniform(&simulation->random) < simulation->interrupts)
        running += 15e3 + 40e3 * uniform(&simulation->random);
    assert_true(worker->live && !own->held && iterations > 0);
    own->done += iterations;
    own->waited += waiting;
    own->warm = waiting > 0 ? 0 : own->warm + 1;
    *batch = (struct batch){iterations,
                            running + waiting + worker->report.overhead,
                            waiting,
                            in->sleeps ? 0 : running,
                            1e-9 * (running + waiting) + message_seconds,
                            .spans = 1};
    note(worker,
         (struct event_seen){RAN, .iterations = iterations, .kept = order.keep,
                             .others_running = simulation->running - 1},
         batch->real);
    if (order.probes)
        batch->probes = probe(simulation, own->cpu);
    worker->report.threaded = in->threaded;
    if (own->crashes)
        end(worker, STATUS_CRASHED, "it crashes");
    for (size_t i = 0; worker->live && order.keep && i < worker->report.metric_count; i++)
        *TR_PUSH(worker->report.metrics[i].values, worker->report.metrics[i].count) =
            (i ? rare : running + waiting) / count;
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
        worker->report.checkable = answer;
    }
    if (worker->finished && answer && worker->task.purpose != FOR_TIMING) {
        struct declared *output =
            TR_PUSH(worker->report.outputs.items, worker->report.outputs.count);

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
    struct simulation *simulation = (struct simulation *)machine;

    simulation->pinned = pinned;
    for (size_t i = 0; pinned && i < count; i++)
        if (workers[i].live)
            ((struct simulated_worker *)workers[i].handle)->cpu = simulation->cpu;
}

static void separate(struct worker *first, struct worker *second)
{
    assert_true(first->live && second->live && first != second);
    note(first, (struct event_seen){.kind = SEPARATED}, 0);
}

static double waited(struct worker *worker)
{
    return ((struct simulated_worker *)worker->handle)->waited;
}

static int choose(struct machine *machine, bool another)
{
    struct simulation *simulation = (struct simulation *)machine;

    assert_false(simulation->pinned);
    simulation->cpu = simulation->cpus ? (simulation->cpu + another) % simulation->cpus : 0;
    return simulation->cpus ? (int)simulation->cpu : -1;
}

static size_t cpus(struct machine *machine)
{
    return ((struct simulation *)machine)->cpus;
}

static double now(struct machine *machine)
{
    return ((struct simulation *)machine)->clock;
}

void simulation_init(struct simulation *simulation)
{
    *simulation =
        (struct simulation){{start_worker, open_worker, run_batch, finish_worker, hold_worker,
                             waited, separate, choose, pin_workers, cpus, .now = now},
                            .options = {.seed = 1, .machine = &simulation->machine}};
    tr_strings_add(&simulation->executables, "bench");
    tr_catch_interrupts(false);
}

void simulation_disturb(struct simulation *simulation)
{
    simulation->cpus = 2;
    simulation->busy[0] = simulation->busy[1] = 0.5;
    simulation->preemption = 0.1;
    simulation->stalls = 0.01;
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
        the_case->declared.row = simulation->case_count;
        the_case->declared.time = cases->time;
        the_case->declared.iterations = cases->iterations;
        the_case->declared.once = cases->once;
        the_case->result->family = tr_copy(cases->name);
        the_case->result->baseline = tr_copy(cases->baseline);
        simulation->cases[simulation->case_count++] = *cases;
    }
    tr_program_keep(program, NULL);
}
