/* Runs a round's workers for long enough that corpora turn over, queues fill and flushes come.
 *
 * A long run is a row of segments, with probes between them. Its workers take turns, and the two
 * sides of a pair do the same iterations. */
#include "runner/turns.h"

#include "base/memory.h"
#include "base/random.h"
#include "results/amortise.h"

#include <math.h>

/* Short segments let the probes follow the core's state. But a case's threads could catch up in the
 * pauses, and a body that sets up each batch would start afresh. So such cases get `long_segments`
 * long ones. */
static const double short_segment = 1e-3, long_segments = 8;

/* The slower side keeps going until the faster has run for the whole length, but for no more than
 * this many times that length. */
static const double most_lengths = 4;

struct progress_in_run {
    double size;    /* of its next segment */
    double seconds; /* of its own so far */
    double real;
};

/* The seconds that a batch kept its worker busy, without what other processes took. */
static double own_seconds(const struct batch *batch)
{
    return 1e-9 * fmax(batch->elapsed - batch->lost, batch->running);
}

static double segment_seconds(const struct round_state *state, double length)
{
    bool unbroken = tr_any_threaded(state);
    double shortest = 0;

    for (size_t i = 0; i < state->count; i++) {
        unbroken |= state->workers[i].the_case->plan.awaited;
        shortest = fmax(shortest, tr_batch_seconds(state->workers[i].the_case));
    }
    return fmax(unbroken ? length / long_segments : short_segment, shortest);
}

static void take_segment(const struct round_state *state, struct worker *worker,
                         struct progress_in_run *progress, double target)
{
    const struct case_state *the_case = worker->the_case;
    uint64_t given = the_case->plan.awaited ? tr_case_iterations(the_case) : 0;
    struct batch batch;

    tr_set_held(state, worker, false);
    if (tr_worker_run(worker, given ? given : (uint64_t)ceil(progress->size), true, &batch)) {
        progress->seconds += own_seconds(&batch);
        progress->real += batch.real;
        progress->size *= fmin(fmax(target / own_seconds(&batch), 0.5), 4);
        progress->size = fmin(fmax(progress->size, (double)the_case->plan.iterations), 1e10);
    }
    tr_set_held(state, worker, true);
}

static bool is_done(const struct round *round, const struct worker *worker,
                    const struct progress_in_run *progress, double length)
{
    return !worker->live || progress->real >= most_lengths * length ||
           (round->until ? worker->iterations >= round->until : progress->seconds >= length);
}

static bool is_over(const struct round_state *state, const struct progress_in_run *progress,
                    double length)
{
    bool all = true, too_long = false;

    for (size_t i = 0; i < state->count; i++) {
        all &= is_done(state->round, &state->workers[i], &progress[i], length);
        too_long |= progress[i].seconds >= most_lengths * length;
    }
    return all || (state->round->paired && too_long) || !tr_can_go_on(state);
}

/* Called before and after the run. The first call stores each worker's waits so far, and the second
 * replaces them with the waits since then. */
static void count_waits(const struct round_state *state)
{
    for (struct worker *worker = state->workers; worker < state->workers + state->count; worker++)
        if (worker->live && tr_any_threaded(state))
            worker->waited = state->machine->waited(worker) - worker->waited;
}

/* A long run's result depends on where it ends between two rare costs. Successive runs get
 * different lengths, so that this error shows in their spread. */
static double length_of(const struct round_state *state)
{
    size_t done = state->round->layout;

    return state->round->budget.long_run *
           (1 + (double)(done % TR_ENOUGH_LONG_RUNS) / TR_ENOUGH_LONG_RUNS);
}

void tr_take_long_run(struct round_state *state)
{
    TR_AUTOFREE struct progress_in_run *progress = tr_alloc(state->count, sizeof *progress);
    double length = length_of(state), target = segment_seconds(state, length);
    bool paired = state->round->paired;

    for (size_t i = 0; i < state->count; i++)
        progress[i].size = (double)state->workers[i].the_case->plan.iterations;
    count_waits(state);
    while (!is_over(state, progress, length)) {
        double least = INFINITY;

        tr_shuffle(&state->round->run->order, state->turns, state->count);
        for (const size_t *turn = state->turns; turn < state->turns + state->count; turn++) {
            if (paired || !is_done(state->round, &state->workers[*turn], &progress[*turn], length))
                take_segment(state, &state->workers[*turn], &progress[*turn], target);
            least = fmin(least, progress[*turn].size);
        }
        for (size_t i = 0; paired && i < state->count; i++)
            progress[i].size = least;
    }
    count_waits(state);
    state->sampled = tr_can_go_on(state);
}
