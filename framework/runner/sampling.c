/* Decides how long a round samples. That never depends on the samples' own values. */
#include "runner/turns.h"

#include <math.h>

/* A median needs three samples to pass over a bad one, but batches of this many seconds get one. */
enum { FEWEST_SAMPLES = 3, MOST_SAMPLES = 1000 };
static const double long_batch = 0.02;

/* A process is quiet once it has quiet samples of this many seconds, within these counts. */
static const double quiet_seconds = 3e-3;
enum { FEWEST_QUIET = 3, MOST_QUIET = 6 };

/* Looks would draw a long stretch out, and a timer would then fire more often in it. So it is run
 * apart from the samples, which must be enough to show the costs that are too small for a spike. */
enum { LONGEST_SAMPLED_STRETCH = 64, BATCHES_PER_QUIET_SAMPLE = 6 };

/* A cost that is no spike, and comes once in more batches than this, adds too little to matter. */
enum { MOST_COVERING = 80 };

/* A process that was costly to start samples for at least this share of that time. */
static const double share_of_start = 0.2;

/* The times are in seconds on the machine's clock, as they would be with no waiting. */
struct limits {
    double earliest, latest;
    size_t quiet_samples; /* for ending at the earliest */
};

static bool has_enough_quiet(const struct round_state *state)
{
    double wanted = round(quiet_seconds / tr_shortest_batch(state));

    return (double)state->quiet_samples >= fmin(fmax(wanted, FEWEST_QUIET), MOST_QUIET);
}

static double busy_time(const struct round_state *state)
{
    return tr_now(state->options) - state->round->waited;
}

/* The core's state says nothing of a case that sleeps, or whose time comes from another device. */
static void see_if_off_core(struct round_state *state)
{
    for (size_t i = 0; i < state->count; i++) {
        const struct worker *worker = &state->workers[i];

        worker->the_case->off_core =
            worker->manual.count || 2 * worker->sleeps > worker->note_count;
    }
}

static bool take_sample(struct round_state *state)
{
    bool going = tr_take_turns(state, true);

    see_if_off_core(state);
    return going;
}

/* One worker's first samples are its stretch, so nothing is waited for among them. */
static bool sample_stretch(struct round_state *state)
{
    struct worker *worker = state->workers;

    while (!tr_stretch_is_over(state, worker, 0)) {
        if (!take_sample(state))
            return false;
        tr_worker_mark_stretch(worker, true);
    }
    return worker->live;
}

/* Samples past the latest time only make up for disturbed ones, so they count as waiting. */
static void sample_in_time(struct round_state *state, struct limits limits, double begin)
{
    double covering = state->round->cover > 0
                          ? fmin(state->round->cover / tr_shortest_batch(state) + 2, MOST_COVERING)
                          : 0;
    size_t fewest =
        (size_t)fmax(tr_shortest_batch(state) < long_batch ? FEWEST_SAMPLES : 1, covering);

    while (state->samples < MOST_SAMPLES) {
        double now = busy_time(state), next = now + (now - begin) / fmax((double)state->samples, 1);
        bool enough = has_enough_quiet(state),
             late = state->samples >= fewest && next >= limits.latest;
        bool done = state->round->brief && next >= limits.earliest &&
                    state->quiet_samples >= limits.quiet_samples;

        if (enough && (late || done))
            return;
        if (late && !(tr_seeks_quiet(state) && tr_patience_left(state) > 0))
            return;
        if (!enough)
            tr_wait_for_quiet(state);

        bool going = take_sample(state);

        if (late)
            tr_spend_patience(state, busy_time(state) - now);
        if (!going)
            return;
    }
}

double tr_sample(struct round_state *state)
{
    const struct round *round = state->round;
    size_t length = tr_stretch_length(state);
    bool going = true, apart = state->count > 1 || length > LONGEST_SAMPLED_STRETCH ||
                               state->samples || tr_any_passes(state);

    tr_look(state, tr_shortest_batch(state));
    tr_wait_for_quiet(state);

    double begin = busy_time(state), earliest = begin + share_of_start * (begin - state->start);
    double stretches = apart ? (double)(length * state->count) * tr_shortest_batch(state) : 0;
    double least = fmax(fmax(round->least_seconds, state->warm_up), stretches / 4);
    struct limits limits = {
        earliest, fmax(fmax(state->start + round->seconds - stretches, earliest), begin + least),
        length / BATCHES_PER_QUIET_SAMPLE};
    bool calibration_served = state->samples > 0;

    for (size_t i = 0; i < state->count; i++)
        if (calibration_served && state->workers[i].note_count)
            state->workers[i].notes[0].look = state->look;
    if (!apart)
        going = sample_stretch(state);
    if (going && state->samples == 0)
        going = take_sample(state);

    double needed = busy_time(state);

    while (going && state->samples < state->options->samples)
        going = take_sample(state);
    if (going && !state->options->samples && !calibration_served)
        sample_in_time(state, limits, begin);

    double spare = busy_time(state) - needed;

    if (apart)
        tr_take_stretches(state);
    for (size_t i = 0; i < state->count; i++) {
        state->workers[i].the_case->seeks_quiet = tr_seeks_quiet(state);
        state->workers[i].idle = tr_seeks_quiet(state) && has_enough_quiet(state) ? state->idle : 0;
        state->workers[i].reached = round->reach > 0 && !tr_has_short_batches(state);
        state->workers[i].the_case->short_batches = tr_has_short_batches(state);
    }
    return spare;
}
