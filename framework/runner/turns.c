/* Runs a round's batches: in turns, with looks at the core between them; or in stretches. */
#include "runner/turns.h"

#include "base/random.h"

#include <math.h>

enum { MOST_WARM_UPS = 1000, LONGEST_STRETCH = 20000 };

/* Turns that are longer than this many seconds get a look between them too. */
static const double longest_unwatched = 5e-4;

/* A stretch is cut short at this many times its reach, counting so many seconds for an exchange. */
static const double most_reaches = 5, exchange_seconds = 2e-5;

/* In batches of fewer seconds, every interrupt is a spike, and a stretch would be mostly exchanges.
 */
static const double shortest_for_a_stretch = 1e-5;

/* An instrument sees only its own pass of each batch, and so only some of the rare costs. */
static const double reaches_for_passes = 4;

bool tr_any_threaded(const struct round_state *state)
{
    bool threaded = false;

    for (size_t i = 0; i < state->count; i++)
        threaded |= state->workers[i].the_case->threaded || state->workers[i].threaded;
    return threaded;
}

void tr_pin_round(struct round_state *state, bool pinned)
{
    if (pinned && (tr_any_threaded(state) || state->options->in_process))
        return;
    state->machine->pin(state->machine, state->workers, state->count, pinned);
    state->pinned |= pinned;
}

static double batch_seconds(const struct worker *worker)
{
    return 1e-9 * worker->the_case->pace * (double)worker->the_case->iterations;
}

double tr_shortest_batch(const struct round_state *state)
{
    double shortest = INFINITY;

    for (size_t i = 0; i < state->count; i++)
        if (batch_seconds(&state->workers[i]) > 0)
            shortest = fmin(shortest, batch_seconds(&state->workers[i]));
    return isfinite(shortest) ? shortest : 0;
}

static bool has_given_batches(const struct round_state *state)
{
    bool given = false;

    for (size_t i = 0; i < state->count; i++)
        given |= tr_case_iterations(state->workers[i].the_case) > 0;
    return given;
}

static void set_held(const struct round_state *state, struct worker *worker, bool held)
{
    if (state->holding)
        tr_worker_hold(worker, held);
}

/* `jitter` varies the warm-up, or a cost with the period of a turn could always fall in it. */
static void take_turn(const struct round_state *state, struct worker *worker, bool keep,
                      uint64_t jitter)
{
    struct case_state *the_case = worker->the_case;
    uint64_t iterations = the_case->iterations;
    struct batch batch;

    set_held(state, worker, false);
    /* The other workers have had the caches and the branch predictors since its last turn. */
    if (keep && state->count > 1 && iterations >= 4 && !has_given_batches(state))
        tr_worker_run(worker, iterations / 4 + jitter % (iterations / 8 + 2), false, NULL);
    if (tr_worker_run(worker, iterations, keep, &batch))
        the_case->pace = fmin(the_case->pace, tr_pace_of(&batch, iterations));
    set_held(state, worker, true);
}

/* Samples stay in step across the workers, so a turn is quiet for all of them or for none. */
static void note_turn(struct round_state *state, bool quiet)
{
    for (size_t i = 0; i < state->count; i++)
        if (state->workers[i].live)
            quiet &= state->workers[i].notes[state->workers[i].note_count - 1].lost == 0;
    for (size_t i = 0; i < state->count; i++)
        if (state->workers[i].live)
            state->workers[i].notes[state->workers[i].note_count - 1].look =
                (struct look){quiet, state->look.speed, state->look.cycle};
    state->samples++;
    state->quiet_samples += quiet;
}

bool tr_take_turns(struct round_state *state, bool keep)
{
    bool quiet = state->look.quiet;
    double unwatched = 0, idle = state->idle;
    size_t live = 0;
    uint64_t jitter = tr_random(&state->round->run->order);

    tr_shuffle(&state->round->run->order, state->turns, state->count);
    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[state->turns[i]];

        if (keep || worker->the_case->warm_ups)
            take_turn(state, worker, keep, jitter);
        live += worker->live;
        unwatched += batch_seconds(worker);
        if (keep && (i + 1 == state->count || unwatched > longest_unwatched)) {
            tr_look(state, unwatched);
            quiet &= state->look.quiet;
            unwatched = 0;
        }
    }
    if (state->round->paired ? live < state->count : live == 0)
        return false;
    if (keep)
        note_turn(state, quiet && idle == state->idle);
    return true;
}

void tr_warm_up(struct round_state *state, size_t batches)
{
    double start = tr_now(state->options);

    for (size_t done = 0; done < MOST_WARM_UPS &&
                          (done < batches || tr_now(state->options) - start < state->warm_up);
         done++)
        if (!tr_take_turns(state, false))
            return;
}

bool tr_any_passes(const struct round_state *state)
{
    bool passes = false;

    for (size_t i = 0; i < state->count; i++)
        passes |= state->workers[i].passes > 1;
    return passes;
}

static double reach_of(const struct round_state *state)
{
    return state->round->reach *
           (tr_any_passes(state) && !state->round->sizing ? reaches_for_passes : 1);
}

bool tr_has_short_batches(const struct round_state *state)
{
    return has_given_batches(state) && !state->options->samples &&
           tr_shortest_batch(state) < shortest_for_a_stretch;
}

size_t tr_stretch_length(const struct round_state *state)
{
    double batches = reach_of(state) / tr_shortest_batch(state);

    return state->options->samples || tr_has_short_batches(state) || !(batches >= 1)
               ? 0
               : (size_t)fmin(ceil(batches) + 1, LONGEST_STRETCH);
}

bool tr_stretch_is_over(const struct round_state *state, const struct worker *worker, size_t first)
{
    size_t done = worker->note_count - first;

    return !worker->live || done >= tr_stretch_length(state) ||
           worker->loop_seconds + exchange_seconds * (double)done > most_reaches * reach_of(state);
}

/* With passes, a cost whose period is a multiple of the batch would always fall in the same one. */
static uint64_t varied(const struct worker *worker, uint64_t *random)
{
    uint64_t iterations = worker->the_case->iterations;

    if (worker->passes <= 1 || tr_case_iterations(worker->the_case))
        return iterations;
    return iterations + tr_random(random) % (iterations / 2 + 1);
}

void tr_take_stretches(struct round_state *state)
{
    if (tr_stretch_length(state) == 0)
        return;
    tr_shuffle(&state->round->run->order, state->turns, state->count);
    for (size_t i = 0; i < state->count; i++) {
        struct worker *worker = &state->workers[state->turns[i]];
        size_t first = worker->note_count;
        uint64_t random = worker->the_case->processes;

        set_held(state, worker, false);
        /* This one takes the cold caches, and the timers that ran out during the other turns. */
        tr_worker_run(worker, worker->the_case->iterations, false, NULL);
        worker->loop_seconds = 0;
        while (!tr_stretch_is_over(state, worker, first) &&
               tr_worker_run(worker, varied(worker, &random), true, NULL))
            tr_worker_mark_stretch(worker, false);
        set_held(state, worker, true);
    }
}
