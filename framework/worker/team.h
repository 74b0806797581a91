/* Keeps the threads of a case in step. Thread 0 leads; with one thread every call is trivial.
 *
 * Each span goes: all arrive, the leader announces a size, all line up, the leader releases them.
 * Followers sleep until the announcement, which may be long, and spin only when about to start. */
#ifndef TR_WORKER_TEAM_H
#define TR_WORKER_TEAM_H

#include <pthread.h>
#include <stdatomic.h>
#include <tare/base.h>

struct team {
    size_t size;
    pthread_mutex_t lock;
    pthread_cond_t announced;
    uint64_t round, announcement;
    atomic_size_t arrived, lined_up;
    _Atomic uint64_t released;
};

void tr_team_init(struct team *team, size_t size);
void tr_team_destroy(struct team *team);

/* The leader's. While nothing is being timed, `patiently` lets it sleep. */
void tr_team_await_arrivals(struct team *team, bool patiently);
void tr_team_announce(struct team *team, uint64_t value);
void tr_team_await_line_up(struct team *team);
void tr_team_release(struct team *team);

/* The followers'. tr_team_arrive returns the announcement, and tr_team_line_up on release. */
uint64_t tr_team_arrive(struct team *team);
void tr_team_line_up(struct team *team);

#endif
