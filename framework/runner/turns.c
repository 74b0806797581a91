/* Runs a round's batches in turns. How many there are never depends on their own values. */
#include "runner/turns.h"

#include "base/random.h"

#include <math.h>

enum { MOST_WARM_UPS = 1000 };

/* The most bursts in a process, for each second of the budget. Each one enlarges the results
 * file. */
static const double most_bursts = 32;

/* A burst lasts about so many seconds. A median needs three samples to pass over a bad one, but a
 * long batch stands alone. */
static const double burst_seconds = 8e-4, long_batch = 0.02;
enum { SHORTEST_BURST = 3, LONGEST_BURST = 8 };

/* Roughly the variance among one process's samples, over that among processes. In a pair, what both
 * processes share cancels out of the second, so the ratio is higher. A busy sibling thread raises
 * it again, since it comes and goes between two turns. */
static const double variance_ratio = 1, paired_variance_ratio = 10, busy_variance_ratio = 100;

/* A batch that runs only once is cut into parts of so many seconds, so that workers take turns. */
static const double part_seconds = 2e-3;

/* In ns. A shorter wait may be only the runner waking up. */
static const double shortest_slice = 5e5;

bool tr_any_threaded(const struct round_state *state)
{
    bool threaded = false;

    for (size_t i = 0; i < state->count; i++)
        threaded |= state->workers[i].the_case->threaded || state->workers[i].report.threaded;
    return threaded;
}

bool tr_can_go_on(const struct round_state *state)
{
    size_t live = 0;

    for (size_t i = 0; i < state->count; i++)
        live += state->workers[i].live;
    return live > 0 && (live == state->count || !state->round->paired);
}

/* In seconds. */
static double shortest_batch(const struct round_state *state)
{
    double shortest = INFINITY;

    for (size_t i = 0; i < state->count; i++)
        if (tr_batch_seconds(state->workers[i].the_case) > 0)
            shortest = fmin(shortest, tr_batch_seconds(state->workers[i].the_case));
    return isfinite(shortest) ? shortest : 0;
}

void tr_set_held(const struct round_state *state, struct worker *worker, bool held)
{
    if (state->holding)
        tr_worker_hold(worker, held);
}

static bool has_given_batches(const struct round_state *state)
{
    bool given = false;

    for (size_t i = 0; i < state->count; i++)
        given |= tr_case_iterations(state->workers[i].the_case) > 0;
    return given;
}

/* What a worker that runs once still has to do. */
static uint64_t left_of(const struct worker *worker)
{
    uint64_t total = worker->the_case->plan.iterations;

    return worker->live && tr_runs_once(worker->the_case) && worker->iterations < total
               ? total - worker->iterations
               : 0;
}

/* The iterations of a worker's next turn. A batch that runs once is cut into parts, unless its
 * instruments repeat it in several passes, or its threads could catch up between the parts. */
static uint64_t next_size(const struct round_state *state, const struct worker *worker)
{
    double total = (double)worker->the_case->plan.iterations;
    bool whole = state->count == 1 || worker->report.passes || state->holding;
    double parts = whole ? 1 : fmax(floor(shortest_batch(state) / part_seconds), 1);

    return (uint64_t)(tr_runs_once(worker->the_case)
                          ? fmin(ceil(total / parts), (double)left_of(worker))
                          : total);
}

/* Whether the worker was off its CPU for a time slice, before the batch or in it. */
static bool was_displaced(const struct batch *batch)
{
    return 1e9 * batch->real - fmax(batch->running, batch->elapsed - batch->lost) > shortest_slice;
}

/* `jitter` varies the length of the turn's warm-up. Otherwise a cost that recurs once a turn could
 * always fall in the warm-up, and never be measured. */
static void take_turn(struct round_state *state, struct worker *worker, bool keep, uint64_t jitter)
{
    struct batch_plan *plan = &worker->the_case->plan;
    uint64_t iterations = next_size(state, worker);
    struct batch batch;

    if (iterations == 0)
        return;
    tr_set_held(state, worker, false);
    /* The other workers have had the caches and the branch predictors since its last turn. */
    if (keep && state->count > 1 && iterations >= 4 && !has_given_batches(state))
        tr_worker_run(worker, iterations / 4 + jitter % (iterations / 8 + 2), false, NULL);
    if (tr_worker_run(worker, iterations, keep, &batch) && iterations == plan->iterations)
        plan->pace = fmin(plan->pace, tr_pace_of(&batch));
    tr_set_held(state, worker, true);
    if (worker->live && !state->sampled && was_displaced(&batch))
        state->displaced = tr_now(state->options) < state->last_restart;
}

static bool take_turns(struct round_state *state, bool keep)
{
    uint64_t jitter = tr_random(&state->round->run->order);

    tr_shuffle(&state->round->run->order, state->turns, state->count);
    for (size_t i = 0; i < state->count && !state->displaced; i++) {
        struct worker *worker = &state->workers[state->turns[i]];

        if (keep || worker->the_case->plan.warm_ups)
            take_turn(state, worker, keep, jitter);
    }
    return tr_can_go_on(state) && !state->displaced;
}

void tr_warm_up(struct round_state *state, size_t batches, double seconds)
{
    double end = tr_now(state->options) + seconds;

    for (size_t done = 0; done < MOST_WARM_UPS && (done < batches || tr_now(state->options) < end);
         done++)
        if (!take_turns(state, false))
            return;
}

static bool any_unfinished(const struct round_state *state)
{
    uint64_t left = 0;

    for (size_t i = 0; i < state->count; i++)
        left |= left_of(&state->workers[i]);
    return left;
}

static size_t burst_length(const struct round_state *state)
{
    double batch = shortest_batch(state);

    if (state->options->samples)
        return (size_t)state->options->samples;
    return batch >= long_batch
               ? 1
               : (size_t)fmin(fmax(round(burst_seconds / batch), SHORTEST_BURST), LONGEST_BURST);
}

/* `done` is 1 if calibration's last batch was kept as the burst's first sample, and otherwise 0. */
static bool take_burst(struct round_state *state, size_t done)
{
    for (size_t length = burst_length(state); done < length || any_unfinished(state); done++)
        if (!take_turns(state, true))
            return false;
    for (size_t i = 0; i < state->count; i++)
        if (state->workers[i].batch_count)
            state->workers[i].batches[state->workers[i].batch_count - 1].ends_burst = true;
    return state->sampled = true;
}

/* The share of a worker's batches after which its core was not quiet. */
static double busy_share(const struct round_state *state, const struct worker *worker)
{
    size_t busy = 0;

    for (size_t i = 0; i < worker->batch_count; i++) {
        double ratio = tr_wide_ratio(worker->batches[i].probes);

        busy += ratio > 0 && !tr_same_idle(ratio, state->machine->quiet.idle);
    }
    return (double)busy / fmax((double)worker->batch_count, 1);
}

/* The optimum of two-stage sampling (Kalibera and Jones, 2013): the samples in a process grow with
 * the root of what it cost to start. */
static double seconds_worth_sampling(const struct round_state *state, double start)
{
    const struct round *round = state->round;
    double costs = start * (double)state->count * shortest_batch(state);
    double busy = round->paired && tr_follows_probes(state->workers->the_case)
                      ? sqrt(busy_variance_ratio * busy_share(state, state->workers) * costs)
                      : 0;

    return fmax(sqrt((round->paired ? paired_variance_ratio : variance_ratio) * costs),
                round->share > 0 ? fmin(busy, round->share - start) : busy);
}

double tr_take_bursts(struct round_state *state)
{
    double begin = tr_now(state->options);
    bool served = state->sampled,
         going = take_burst(state, served) && !served && !state->options->samples;
    double most = most_bursts * fmax(state->round->budget.all, 1);
    double needed = tr_now(state->options), now = needed;

    for (size_t done = 1; going && (double)done < most; done++) {
        double end = fmax(state->start + state->round->seconds,
                          begin + seconds_worth_sampling(state, begin - state->start));

        if (now + (now - begin) / (double)done >= end)
            break;
        going = take_burst(state, 0);
        now = tr_now(state->options);
    }
    return now - needed;
}
