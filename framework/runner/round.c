/* Runs one round: start, calibrate or warm up, measure, finish. */
#include "runner/round.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/calibrate.h"
#include "runner/commands.h"
#include "runner/record.h"
#include "runner/turns.h"

#include <math.h>

/* The limits of a batch's length, in ns. Short batches mostly fit between interruptions, but a
 * large budget gets longer ones, to keep the results file small. */
static const double shortest_batch = 1e5, longest_batch = 1e6, batches_per_budget = 1e4;

/* The runner wakes after each batch. A thread that the case starts or wakes just then may be put on
 * the CPU that the case is already using. So a case with helper threads gets batches of this many
 * seconds. */
static const double batch_with_helpers = 0.01;

/* Seconds. A device times itself, so its batches can be short, and then both sides meet the same
 * clock rate. */
static const double batch_on_device = 1e-3;

/* A set-up leaves the caches in another state than the loop does, and favours the worker that was
 * opened last. A longer set-up has touched more memory, so the warm-up lasts a multiple of the
 * set-ups' time, up to a share of the budget. */
static const double warm_up_per_setup = 2, warm_up_share = 0.02;

/* A branch predictor learns a loop in about so many iterations, which may take so many seconds. */
static const double learning_iterations = 16, learning_seconds = 4e-3;

/* For how long a worker begins again whenever it loses its CPU: a few of the scheduler's ticks. */
static const double restart_seconds = 0.01;

/* The clock is mixed in, since an order from --seed alone would favour the same side every time. */
struct run_state tr_run_state(const struct run_options *options)
{
    return (struct run_state){
        .order = tr_random_stream(options->seed, (uint64_t)(1e9 * tr_now(options)))};
}

/* In ns. */
static double batch_target(const struct round *round)
{
    double target = round->paired ? 0 : 1e9 * round->budget.all / batches_per_budget;

    return fmin(fmax(target, shortest_batch), longest_batch);
}

static struct calibration calibration_for(const struct round *round, const struct worker *worker)
{
    uint64_t fixed = tr_case_iterations(worker->the_case);
    bool once = tr_runs_once(worker->the_case);

    if (fixed)
        return (struct calibration){.iterations = fixed, .reusable = once, .warm_ups = !once};
    return (struct calibration){.target = batch_target(round),
                                .overhead = worker->report.overhead,
                                .tick = worker->report.tick,
                                .shortest = worker->report.shortest,
                                .too_long = fmax(round->budget.processes / 2, 0.5),
                                .iterations = 1};
}

/* Returns whether its last batch can be a sample. */
static bool calibrate_one(const struct round_state *state, struct worker *worker)
{
    const struct worker_report *report = &worker->report;
    struct calibration calibration = calibration_for(state->round, worker);
    bool fixed = tr_case_iterations(worker->the_case);
    enum calibrating progress = CALIBRATION_CONTINUES;
    struct batch batch;

    while (progress == CALIBRATION_CONTINUES) {
        tr_worker_forget(worker);
        if (!tr_worker_run(worker, calibration.iterations, true, &batch))
            return true;
        batch.elapsed -= batch.lost;
        if (!fixed)
            progress = tr_calibrate(&calibration, &batch);
        else
            progress = batch.elapsed > 0 || report->tick > 0 ? CALIBRATION_DONE
                                                             : CALIBRATION_CLOCK_STOPPED;
    }
    if (progress == CALIBRATION_CLOCK_STOPPED) {
        tr_worker_fail(worker, "the clock stands still, so nothing can be timed");
        return true;
    }
    worker->the_case->plan = (struct batch_plan){
        .iterations = calibration.iterations,
        .most_iterations = fixed || state->round->paired ? 0 : 2 * calibration.iterations,
        .warm_ups = calibration.warm_ups,
        .pace = tr_pace_of(&worker->batches[0]),
        .first_batch = fixed ? batch.elapsed : 0,
        .overhead_share = batch.paused ? report->overhead * (double)batch.spans / batch.elapsed : 0,
        .least_batch = fmax(tr_least_batch(report->overhead, report->tick), report->shortest),
        .awaited = batch.awaited};
    return calibration.reusable;
}

/* The sides of a pair keep equal batches. */
static void lengthen_for_helpers(struct round_state *state)
{
    double longest = 0;
    bool helped = false, on_device = false;

    for (const struct worker *worker = state->workers; worker < state->workers + state->count;
         worker++) {
        if (tr_case_iterations(worker->the_case))
            return;
        helped |= worker->report.threaded && worker->the_case->result->threads <= 1;
        on_device |= worker->the_case->uses_device;
        longest = fmax(longest, tr_batch_seconds(worker->the_case));
    }
    for (size_t i = 0; (helped || on_device) && longest > 0 && i < state->count; i++)
        state->workers[i].the_case->plan.iterations *=
            (uint64_t)ceil((on_device ? batch_on_device : batch_with_helpers) / longest);
}

static void calibrate(struct round_state *state)
{
    uint64_t fewest = UINT64_MAX, given = 0;

    state->sampled = true;
    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[state->turns[i]];

        state->sampled &= calibrate_one(state, worker);
        if (worker->live && worker->the_case->plan.iterations < fewest)
            fewest = worker->the_case->plan.iterations;
        given = given ? given : tr_case_iterations(worker->the_case);
    }
    for (struct worker *worker = state->workers; worker < state->workers + state->count; worker++) {
        /* Sides that each ask for a size get it. */
        if (state->round->paired && !tr_case_iterations(worker->the_case))
            worker->the_case->plan.iterations = given ? given : fewest;
        if (!state->sampled && !tr_runs_once(worker->the_case))
            tr_worker_forget(worker);
    }
    lengthen_for_helpers(state);
}

/* A reading depends a little on the batch's size, and a busy core, at as little as half its speed,
 * makes the first process choose a smaller one. So the size follows the best pace so far, on which
 * two runs agree. */
static void follow_pace(double target, struct batch_plan *plan)
{
    double fitting = fmin(round(target / plan->pace), (double)plan->most_iterations);

    if (fitting > (double)plan->iterations)
        plan->iterations = (uint64_t)fitting;
}

/* Every round warms up by the same rule, since a case's time may depend on how long it has run. */
static void warm_up(struct round_state *state, bool calibrated)
{
    double setups = 0, batches = 0, most = warm_up_share * state->round->budget.all;
    bool exact = state->options->samples;

    for (size_t i = 0; i < state->count; i++) {
        const struct case_state *the_case = state->workers[i].the_case;
        double learning = fmin(ceil(learning_iterations / (double)the_case->plan.iterations),
                               floor(learning_seconds / tr_batch_seconds(the_case)));

        setups += state->workers[i].report.setup;
        if (the_case->plan.warm_ups)
            batches = fmax(batches, fmax((double)the_case->plan.warm_ups, exact ? 0 : learning));
    }
    if (batches > 0 && !state->sampled)
        tr_warm_up(state, calibrated ? (size_t)batches : 0,
                   exact ? 0 : fmin(warm_up_per_setup * setups, most));
}

/* Another process that takes the CPU leaves the caches and the branch predictor cold, which no
 * probe shows. So a worker on its own warms up again, and loses its samples. Workers that take
 * turns are hit alike. Returns what tr_take_bursts does. */
static double take_samples(struct round_state *state, bool calibrated)
{
    const struct case_state *first = state->workers->the_case;

    if (state->count == 1 && calibrated && tr_follows_probes(first) && first->plan.warm_ups &&
        !state->options->samples)
        state->last_restart = tr_now(state->options) + restart_seconds;
    for (;; state->displaced = false) {
        warm_up(state, calibrated);

        double spare = tr_take_bursts(state);

        if (!state->displaced)
            return spare;
        tr_worker_forget(state->workers);
    }
}

/* Gives each side its own copy of its code, except with rusage, whose peak memory would count
 * it. */
static void separate(struct round_state *state)
{
    struct worker *first = &state->workers[state->turns[0]],
                  *second = &state->workers[state->turns[state->count - 1]];

    if (state->round->paired && first != second && first->live && second->live &&
        !tr_strings_has(&state->options->instruments, "rusage"))
        state->machine->separate(first, second);
}

static bool may_pin(const struct round_state *state)
{
    return !tr_any_threaded(state) && !state->options->in_process;
}

/* Slow set-ups run at the same time, if each has a CPU and the last ones only computed. */
static bool can_overlap(const struct round_state *state)
{
    bool can = state->count > 1;

    for (size_t i = 0; i < state->count; i++)
        can &= state->workers[i].the_case->overlaps;
    return can && may_pin(state) && state->count <= state->machine->cpus(state->machine);
}

/* A set-up sees all the user's CPUs, but begins on the one that its loop will have, and so warms
 * the right caches. */
static void set_up(struct round_state *state)
{
    int cpu =
        may_pin(state) ? state->machine->choose(state->machine, state->round->run->disturbed) : -1;
    bool overlapping = can_overlap(state);

    tr_shuffle(&state->round->run->order, state->turns, state->count);
    for (size_t i = 0; i < state->count; i++) {
        state->workers[state->turns[i]].task.place = cpu < 0 ? 0 : (size_t)cpu + 1;
        if (overlapping)
            tr_worker_start(&state->workers[state->turns[i]]);
    }
    for (size_t i = 0; i < state->count && !tr_interrupted(); i++)
        tr_worker_open(&state->workers[state->turns[i]]);
}

/* The first process shows whether its case has threads. */
static void open_workers(struct round_state *state, bool calibrated)
{
    struct machine *machine = state->machine;

    set_up(state);
    separate(state);
    if (!calibrated)
        calibrate(state);
    for (size_t i = 0; calibrated && i < state->count; i++)
        follow_pace(batch_target(state->round), &state->workers[i].the_case->plan);
    state->holding = state->count > 1 && tr_any_threaded(state);
    for (size_t i = 0; i < state->count; i++)
        tr_set_held(state, &state->workers[i], true);
    state->pinned = may_pin(state);
    if (state->pinned)
        machine->pin(machine, state->workers, state->count, true);
}

static bool was_disturbed(const struct machine *machine, const struct measurements *measured)
{
    return measured->burst_count &&
           !tr_is_quiet(&machine->quiet, measured->bursts[measured->burst_count - 1].state);
}

/* Whether the round is to be run again: threads showed only after they had been kept to one CPU, or
 * a process failed that is forgiven. */
static bool leave(struct round_state *state)
{
    bool cramped =
        state->pinned && tr_any_threaded(state) && state->machine->cpus(state->machine) > 1;

    state->machine->pin(state->machine, NULL, 0, false);
    for (size_t i = 0; i < state->count; i++) {
        tr_set_held(state, &state->workers[i], false);
        tr_worker_finish(&state->workers[i]);
    }

    bool forgiven = false, other_failed = false;

    for (const struct worker *worker = state->workers; worker < state->workers + state->count;
         worker++)
        other_failed |= !worker->the_case->forgiven && worker->status != STATUS_OK;
    for (struct worker *worker = state->workers; worker < state->workers + state->count; worker++)
        forgiven |= !other_failed && tr_forgives(worker->the_case, worker->status);
    /* Recording only some of an interrupted round would put the pairs out of step. */
    for (struct worker *worker = state->workers; worker < state->workers + state->count; worker++) {
        worker->the_case->threaded |= worker->report.threaded;
        worker->the_case->overlaps = worker->report.may_overlap && !worker->the_case->uses_device;
        if (!tr_interrupted() && !forgiven && ((state->sampled && !cramped) || !worker->finished))
            tr_record(worker);
        if (state->pinned)
            state->round->run->disturbed =
                was_disturbed(state->machine, &worker->the_case->measured);
        tr_worker_free(worker);
    }
    return cramped || forgiven;
}

static bool try_round(struct case_state *const *cases, size_t count, struct round *round)
{
    const struct run_options *options = cases[0]->program->options;
    struct round_state state = {.round = round,
                                .options = options,
                                .machine = options->machine,
                                .workers = tr_alloc(count, sizeof(struct worker)),
                                .turns = tr_alloc(count, sizeof(size_t)),
                                .start = tr_now(options)};
    bool calibrated = true;
    double spare = 0;

    for (size_t i = 0; i < count; i++) {
        if (!cases[i]->over && !(round->long_run && tr_runs_once(cases[i]))) {
            state.workers[state.count++] =
                (struct worker){.the_case = cases[i],
                                .task = {.layout = round->layout, .long_run = round->long_run}};
            cases[i]->paired = round->paired;
            calibrated &= cases[i]->measured.processes > 0;
        }
    }
    if (state.count && cases[0]->declared.command) {
        tr_take_runs(&state);
    } else if (state.count) {
        open_workers(&state, calibrated);
        if (round->long_run) {
            warm_up(&state, calibrated);
            tr_take_long_run(&state);
        } else {
            spare = take_samples(&state, calibrated);
        }
    }

    bool again = leave(&state);

    round->least_cost = tr_now(options) - state.start - spare;
    free(state.turns);
    free(state.workers);
    return again;
}

void tr_round(struct case_state *const *cases, size_t count, struct round *round)
{
    for (size_t running = count; try_round(cases, count, round); running = count) {
        for (size_t i = 0; i < count; i++)
            running -= cases[i]->over;
        if (tr_interrupted() || running < (round->paired ? count : 1))
            return;
    }
}
