/* Runs one round: start, calibrate or warm up, sample in random turns, finish. */
#include "runner/round.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/calibrate.h"
#include "runner/record.h"
#include "stats/order.h"

#include <math.h>

enum { MOST_SAMPLES = 1000, MOST_PROBES = 64, SAMPLES_PER_PROBE = 4 };

static const double warm_up_per_setup = 2;

struct round_state {
    struct round *round;
    const struct run_options *options;
    struct worker *workers;
    size_t *turns, count;
    bool holding;   /* workers are stopped outside their turns, since pools may spin */
    double warm_up; /* seconds */
    size_t samples;
    double probes[MOST_PROBES];
    size_t probe_count;
};

static bool any_threaded(const struct round_state *state)
{
    bool threaded = false;

    for (size_t i = 0; i < state->count; i++)
        threaded |= state->workers[i].the_case->threaded || state->workers[i].threaded;
    return threaded;
}

/* A case with threads or children needs all its CPUs. */
static void pin(const struct round_state *state, bool pinned)
{
    if (!pinned || !(any_threaded(state) || state->options->in_process))
        state->options->machine->pin(state->options->machine, state->workers, state->count, pinned);
}

static void calibrate_one(const struct round_state *state, struct worker *worker, bool *reusable)
{
    struct case_state *the_case = worker->the_case;
    struct calibration calibration = {.target = state->round->batch_target,
                                      .overhead = worker->overhead,
                                      .tick = worker->tick,
                                      .patience = state->round->patience,
                                      .iterations = 1};
    enum calibrating progress = CALIBRATION_CONTINUES;
    struct batch batch;

    if (state->options->iterations)
        calibration =
            (struct calibration){.iterations = state->options->iterations, .warms_up = true};
    while (progress == CALIBRATION_CONTINUES) {
        tr_worker_forget(worker);
        if (!tr_worker_run(worker, calibration.iterations, true, &batch))
            return;
        if (!state->options->iterations)
            progress = tr_calibrate(&calibration, &batch);
        else
            progress = batch.elapsed > 0 || worker->tick > 0 ? CALIBRATION_DONE
                                                             : CALIBRATION_CLOCK_STOPPED;
    }
    if (progress == CALIBRATION_CLOCK_STOPPED) {
        tr_worker_fail(worker, "the clock stands still, so nothing can be timed");
        return;
    }
    the_case->iterations = calibration.iterations;
    the_case->warms_up = calibration.warms_up;
    the_case->threaded = worker->threaded;
    if (batch.paused)
        the_case->overhead_share = worker->overhead * (double)batch.spans / batch.elapsed;
    *reusable &= calibration.reusable;
}

static void calibrate(struct round_state *state)
{
    uint64_t fewest = UINT64_MAX;
    bool reusable = true;

    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[state->turns[i]];

        calibrate_one(state, worker, &reusable);
        if (worker->live && worker->the_case->iterations < fewest)
            fewest = worker->the_case->iterations;
    }
    for (size_t i = 0; i < state->count; i++) {
        if (state->round->equal_batches)
            state->workers[i].the_case->iterations = fewest;
        if (!reusable)
            tr_worker_forget(&state->workers[i]);
    }
    state->samples = reusable;
}

static bool take_turn(struct round_state *state, struct worker *worker, bool keep)
{
    uint64_t iterations = worker->the_case->iterations;

    if (state->holding)
        tr_worker_hold(worker, false);
    /* The other workers have had the caches and the branch predictors since its last turn. */
    if (keep && state->count > 1 && iterations >= 4 && !state->options->iterations)
        tr_worker_run(worker, iterations / 4, false, NULL);
    tr_worker_run(worker, iterations, keep, NULL);
    if (state->holding)
        tr_worker_hold(worker, true);
    return worker->live;
}

/* False if there is no point in going on. */
static bool take_turns(struct round_state *state, bool keep)
{
    size_t live = 0;

    tr_shuffle(state->round->order, state->turns, state->count);
    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[state->turns[i]];

        live += keep || worker->the_case->warms_up ? take_turn(state, worker, keep) : worker->live;
    }
    return state->round->equal_batches ? live == state->count : live > 0;
}

static void probe(struct round_state *state)
{
    double speed, cycle;

    state->options->machine->probe(state->options->machine, &speed, &cycle);
    if (isfinite(speed) && state->probe_count < MOST_PROBES)
        state->probes[state->probe_count++] = speed;
    for (size_t i = 0; i < state->count && isfinite(cycle); i++) {
        struct case_state *the_case = state->workers[i].the_case;

        if (the_case->cycle == 0 || cycle < the_case->cycle)
            the_case->cycle = cycle;
    }
}

/* Returns the seconds spent on all samples but one. */
static double sample(struct round_state *state, double start)
{
    const struct round *round = state->round;
    uint64_t wanted = state->options->samples;
    double begin = tr_now(state->options), now = begin, step = 0;
    double deadline =
        fmax(start + round->seconds, begin + fmax(round->least_seconds, state->warm_up));
    size_t before = state->samples;

    while (wanted ? state->samples < wanted
                  : state->samples == 0 ||
                        (before == 0 && now + step < deadline && state->samples < MOST_SAMPLES)) {
        if (!take_turns(state, true))
            break;
        if (state->samples++ % SAMPLES_PER_PROBE == 0)
            probe(state);
        now = tr_now(state->options);
        step = (now - begin) / (double)(state->samples - before);
    }
    probe(state);
    return now - begin - step;
}

/* A set-up leaves the caches unlike the loop does, and in favour of the worker that came last. The
 * more it touched, the longer it took and the longer that lasts. */
static void warm_up(struct round_state *state, bool calibrated)
{
    double start = tr_now(state->options), setups = 0;
    bool needed = false;

    for (size_t i = 0; i < state->count; i++) {
        setups += state->workers[i].setup;
        needed |= state->workers[i].the_case->warms_up;
    }
    if (needed && !state->options->samples && state->samples == 0)
        state->warm_up = fmin(warm_up_per_setup * setups, state->round->most_warm_up);
    if (calibrated && !take_turns(state, false))
        return;
    for (size_t turns = 0; turns < MOST_SAMPLES && tr_now(state->options) - start < state->warm_up;
         turns++)
        if (!take_turns(state, false))
            return;
}

static void settle_in(struct round_state *state, bool calibrated)
{
    if (!calibrated)
        calibrate(state);
    state->holding = state->count > 1 && any_threaded(state);
    for (size_t i = 0; state->holding && i < state->count; i++)
        tr_worker_hold(&state->workers[i], true);
    if (!calibrated)
        pin(state, true);
    warm_up(state, calibrated);
}

static void leave(struct round_state *state)
{
    double speed = tr_median(state->probes, state->probe_count);

    for (size_t i = 0; i < state->count; i++) {
        if (state->holding)
            tr_worker_hold(&state->workers[i], false);
        tr_worker_finish(&state->workers[i]);
    }
    /* Recording only some of an interrupted round would put the pairs out of step. */
    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[i];

        if (!tr_interrupted() && (state->samples || !worker->finished))
            tr_record(worker);
        if (!tr_interrupted() && worker->finished && state->round->probe)
            tr_series_add(&worker->the_case->result->probe, &speed, 1);
        worker->the_case->threaded |= worker->threaded;
        tr_worker_free(worker);
    }
}

void tr_round(struct case_state *const *cases, size_t count, struct round *round)
{
    struct round_state state = {.round = round,
                                .options = cases[0]->program->options,
                                .workers = tr_alloc(count, sizeof(struct worker)),
                                .turns = tr_alloc(count, sizeof(size_t))};
    double start = tr_now(state.options);
    bool calibrated = true;

    for (size_t i = 0; i < count; i++) {
        if (!cases[i]->over) {
            state.workers[state.count++] =
                (struct worker){.the_case = cases[i], .layout = round->layout};
            calibrated &= cases[i]->processes > 0;
        }
    }
    if (calibrated)
        pin(&state, true);
    tr_shuffle(round->order, state.turns, state.count);
    for (size_t i = 0; i < state.count && !tr_interrupted(); i++)
        tr_worker_open(&state.workers[state.turns[i]]);
    settle_in(&state, calibrated);

    double spare = sample(&state, start);

    pin(&state, false);
    leave(&state);
    round->least_cost = tr_now(state.options) - start - spare;
    free(state.turns);
    free(state.workers);
}
