/* The pass that samples: fresh workers on one layout after another, taking short turns. */
#include "profile/profile.h"

#include "base/random.h"
#include "os/interrupt.h"
#include "runner/worker.h"

#include <math.h>

/* In ns. A batch must fit in the kernel's ring, and a thread that is sampled too often does little
 * else. */
static const double turn = 2e6, shortest_period = 5e4, most_samples_in_a_batch = 1500;

static const double loop_per_setup = 0.25;

/* Each has its symbols read. Only those that have been timed are sure to be linked. */
enum { MOST_LAYOUTS = 16 };

struct pass {
    struct worker workers[2];
    size_t count;
    bool threaded;
    uint64_t batch, random;
};

static const struct run_options *options_of(const struct pass *pass)
{
    return pass->workers[0].the_case->program->options;
}

static bool take_turn(struct pass *pass, size_t side, uint64_t iterations, bool keep)
{
    struct worker *worker = &pass->workers[side];
    bool holding = pass->threaded && pass->count > 1;

    if (holding)
        tr_worker_hold(worker, false);

    bool live = tr_worker_run(worker, iterations, keep, NULL);

    if (holding)
        tr_worker_hold(worker, true);
    return live;
}

/* Batches vary, so that none keeps step with the samples or with a rare cost. */
static bool take_turns(struct pass *pass, bool keep)
{
    uint64_t iterations = pass->batch + tr_random(&pass->random) % (pass->batch / 4 + 1);
    size_t first = (size_t)(tr_random(&pass->random) % pass->count);
    bool live = true;

    for (size_t i = 0; i < pass->count; i++)
        live = live && take_turn(pass, (first + i) % pass->count, iterations, keep);
    return live;
}

/* However long the set-up took, the loop gets half of the seconds, and a share of that time. */
static void run(struct pass *pass, double seconds)
{
    const struct run_options *options = options_of(pass);
    struct machine *machine = options->machine;
    double start = tr_now(options);
    bool live = true, is_command = pass->workers[0].the_case->declared.command;

    for (size_t i = 0; i < pass->count; i++) {
        live = tr_worker_open(&pass->workers[i]) && pass->workers[i].report.samples.sampler && live;
        if (pass->threaded && pass->count > 1)
            tr_worker_hold(&pass->workers[i], true);
    }
    if (!pass->threaded && !options->in_process && !is_command)
        machine->pin(machine, pass->workers, pass->count, true);
    live = live && (is_command || take_turns(pass, false));

    double end =
        fmax(start + seconds,
             tr_now(options) + fmax(seconds / 2, loop_per_setup * (tr_now(options) - start)));

    while (live && take_turns(pass, true) && tr_now(options) < end)
        continue;
    machine->pin(machine, pass->workers, pass->count, false);
    for (size_t i = 0; i < pass->count; i++) {
        tr_worker_hold(&pass->workers[i], false);
        tr_worker_finish(&pass->workers[i]);
    }
}

/* The time of one thread that never sleeps is that of its samples, whatever else had the CPU. */
static void add_process(struct profile *profile, const struct worker *worker)
{
    double sampled = 0, time = 0;
    bool threaded = worker->report.threaded || worker->the_case->threaded;

    for (size_t i = 0; i < worker->report.samples.count; i++)
        sampled += worker->report.samples.hits[i].weight;
    for (size_t i = 0; i < worker->batch_count; i++)
        time += worker->batches[i].elapsed - worker->batches[i].lost;
    if (!threaded)
        time = worker->report.samples.partial ? fmax(time, sampled) : sampled;
    tr_profile_add(profile, &worker->report.samples, (double)worker->iterations, time,
                   threaded ? 0 : time - sampled);
}

static bool add_processes(struct case_state *const *cases, size_t count, const char *const *labels,
                          double seconds, struct profile *profiles)
{
    struct pass pass = {.count = count, .random = profiles[0].processes};
    size_t layouts = (size_t)fmin(fmax((double)cases[0]->measured.processes, 1), MOST_LAYOUTS);
    double pace = 0.1;
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        pace = fmax(pace, cases[i]->plan.pace);
        pass.threaded |= cases[i]->threaded;
    }
    pass.batch = (uint64_t)ceil(turn / pace);
    for (size_t i = 0; i < count; i++)
        pass.workers[i] = (struct worker){
            .the_case = cases[i],
            .task.layout = profiles[i].processes % layouts,
            .task.purpose = FOR_PROFILE,
            .task.period = (uint64_t)fmax(shortest_period, pace / most_samples_in_a_batch)};
    run(&pass, seconds);
    for (size_t i = 0; i < count; i++) {
        const struct worker *worker = &pass.workers[i];

        if (!worker->finished || !worker->report.samples.sampler)
            tr_profile_remark(&profiles[i], worker, labels[i]);
        ok &= worker->finished && worker->iterations > 0 && !tr_interrupted();
    }
    for (size_t i = 0; i < count; i++) {
        if (ok)
            add_process(&profiles[i], &pass.workers[i]);
        tr_worker_free(&pass.workers[i]);
    }
    return ok;
}

bool tr_profile_time(struct case_state *const *cases, size_t count, const char *const *labels,
                     double seconds, size_t processes, struct profile *profiles)
{
    const struct run_options *options = cases[0]->program->options;
    double start = tr_now(options), each = seconds / (double)processes;
    size_t together = count;
    bool ok = true;

    for (size_t i = 0; i < count; i++)
        together = cases[i]->clash ? 1 : together;
    for (size_t done = 0; ok && done < processes; done++) {
        double spent = tr_now(options) - start;

        if (done && spent + spent / (double)done > seconds + 2 * each)
            break;
        for (size_t i = 0; ok && i < count; i += together)
            ok = add_processes(cases + i, together, labels + i,
                               each * (double)together / (double)count, profiles + i);
    }
    return ok;
}
