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
    double start;
    double last_restart; /* until this time, losing the CPU ends a warm-up or a first burst */
    bool displaced;      /* that has happened, and they are to begin again */
    bool pinned;
    bool holding; /* workers are stopped outside their turns, since their threads would go on */
    bool sampled; /* each worker has a sample */
};

/* turns.c */
bool tr_any_threaded(const struct round_state *state);
bool tr_can_go_on(const struct round_state *state); /* enough of the workers are live */
void tr_set_held(const struct round_state *state, struct worker *worker, bool held);

/* Turns that aren't kept: at least `batches`, and for at least so many seconds. */
void tr_warm_up(struct round_state *state, size_t batches, double seconds);

/* Takes bursts until the round's time is spent. Returns the seconds that all but the first took. */
double tr_take_bursts(struct round_state *state);

/* long_run.c */
void tr_take_long_run(struct round_state *state);

#endif
