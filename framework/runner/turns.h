/* The inside of a round: its workers, and the turns that they take. */
#ifndef TR_RUNNER_TURNS_H
#define TR_RUNNER_TURNS_H

#include "runner/round.h"
#include "runner/worker.h"

struct round_state {
    struct round *round;
    const struct run_options *options;
    struct machine *machine;
    struct worker *workers;
    size_t *turns, count;
    size_t cpus;
    double start;
    bool opened, pinned; /* the second stays set once the workers have been kept to one CPU */
    bool holding;        /* workers are stopped outside their turns, since pools may spin */
    double warm_up;      /* seconds */

    size_t samples, quiet_samples; /* of each worker */
    double idle;                   /* the ratio by which those were found quiet */
    struct look look;              /* the latest */
};

/* turns.c */
bool tr_any_threaded(const struct round_state *state);
bool tr_any_passes(const struct round_state *state); /* of each batch, for different instruments */
void tr_pin_round(struct round_state *state, bool pinned); /* unless a case has threads */
double tr_shortest_batch(const struct round_state *state); /* in seconds */

/* One batch for each worker. False if there is no point in going on. */
bool tr_take_turns(struct round_state *state, bool keep);

/* `batches` turns that aren't kept, and more until state->warm_up is over. */
void tr_warm_up(struct round_state *state, size_t batches);

/* Whether a given size of batch is too short to look for rare costs. */
bool tr_has_short_batches(const struct round_state *state);

/* How many batches in a row cover the round's reach at the best pace so far, and whether those
 * from `first` on are enough. */
size_t tr_stretch_length(const struct round_state *state);
bool tr_stretch_is_over(const struct round_state *state, const struct worker *worker, size_t first);

/* Gives each worker that many batches in a row, which are not samples. */
void tr_take_stretches(struct round_state *state);

/* waiting.c */
bool tr_seeks_quiet(const struct round_state *state); /* whether probes can vouch for the cases */
double tr_patience_left(const struct round_state *state);
void tr_spend_patience(struct round_state *state, double seconds);

/* Replaces state->look, after or before so many seconds of work. */
void tr_look(struct round_state *state, double seconds);

/* Looks and hops until the core is quiet or patience runs out. */
void tr_wait_for_quiet(struct round_state *state);

/* sampling.c: returns the seconds that it could have saved. */
double tr_sample(struct round_state *state);

#endif
