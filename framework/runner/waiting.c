/* Waits for a quiet core, on whichever CPU, for as long as patience lasts. */
#include "runner/turns.h"

#include "os/interrupt.h"

#include <math.h>

/* Looks before and after a batch of more seconds than this say too little of its middle. */
static const double longest_quiet_batch = 0.02;

/* A case that never comes out quiet may not take more than this many cases' patience. */
static const double most_patiences = 5;

/* Threads need every CPU to be quiet at once, and each must be visited after each batch. */
enum { MOST_WATCHED_CPUS = 4 };

/* To end a wait, a look is as long as for this many seconds of work: a pause is not yet quiet. */
static const double settling_seconds = 1e-3;
enum { LOOKS_BEFORE_A_HOP = 8 };

/* A pool of the case's own may spin between batches, so only tare's threads can be watched. */
static bool can_watch(const struct round_state *state, const struct worker *worker)
{
    const struct case_state *the_case = worker->the_case;
    size_t threads = the_case->result->threads;

    if (the_case->off_core ||
        1e-9 * the_case->pace * (double)the_case->iterations > longest_quiet_batch)
        return false;
    return !(the_case->threaded || worker->threaded) ||
           (threads > 1 && threads <= state->cpus && state->cpus <= MOST_WATCHED_CPUS);
}

bool tr_seeks_quiet(const struct round_state *state)
{
    bool seeks = state->cpus > 0 && state->machine->quiet.latency > 0 && !state->options->samples &&
                 !state->options->in_process;

    for (size_t i = 0; i < state->count; i++)
        seeks &= can_watch(state, &state->workers[i]);
    return seeks;
}

static double own_patience_left(const struct round_state *state)
{
    return fmax(state->round->run->reserve - state->workers[0].the_case->waited, 0);
}

double tr_patience_left(const struct round_state *state)
{
    const struct run_state *run = state->round->run;
    double most = run->patience * (tr_any_threaded(state) ? 1 : most_patiences);

    return fmin(own_patience_left(state) + fmax(run->pool, 0),
                most - state->workers[0].the_case->waited);
}

void tr_spend_patience(struct round_state *state, double seconds)
{
    state->round->waited += seconds;
    state->round->run->pool -= fmax(seconds - own_patience_left(state), 0);
    for (size_t i = 0; i < state->count; i++)
        state->workers[i].the_case->waited += seconds;
}

/* What passed for idle was a sibling that was steadily busy. */
static void forget_quiet(struct round_state *state)
{
    for (size_t i = 0; i < state->count; i++)
        for (size_t j = 0; j < state->workers[i].note_count; j++)
            state->workers[i].notes[j].look.quiet = false;
    state->quiet_samples = 0;
    state->idle = state->machine->quiet.idle;
}

void tr_look(struct round_state *state, double seconds)
{
    bool seeks = tr_seeks_quiet(state);

    state->look = seeks && tr_any_threaded(state)
                      ? tr_quiet_look_everywhere(state->machine, seconds)
                      : tr_quiet_look(state->machine, seeks ? seconds : 0);
    state->look.quiet &= seeks;
    if (state->idle != state->machine->quiet.idle &&
        !tr_same_idle(state->idle, state->machine->quiet.idle))
        forget_quiet(state);
}

void tr_wait_for_quiet(struct round_state *state)
{
    double start = tr_now(state->options), end = start + tr_patience_left(state);
    bool may_hop = state->cpus > 1 && !tr_any_threaded(state);
    size_t hops = 0;

    if (state->look.quiet || end <= start || !tr_seeks_quiet(state))
        return;
    for (size_t looks = 1; !state->look.quiet && tr_now(state->options) < end && !tr_interrupted();
         looks++) {
        if (may_hop && looks % LOOKS_BEFORE_A_HOP == 0) {
            state->machine->hop(state->machine);
            hops++;
        }
        tr_look(state, fmax(settling_seconds, tr_shortest_batch(state)));
    }
    if (hops && hops % state->cpus != 0 && state->opened) {
        tr_pin_round(state, true);
        tr_warm_up(state, 1);
        tr_look(state, tr_shortest_batch(state));
    }
    tr_spend_patience(state, tr_now(state->options) - start);
}
