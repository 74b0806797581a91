/* Barriers for threads that must start together. Spinning yields, as cores may be fewer. */
#include "worker/team.h"

#include <sched.h>
#include <time.h>

void tr_team_init(struct team *team, size_t size)
{
    *team = (struct team){.size = size};
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->announced, NULL);
}

void tr_team_destroy(struct team *team)
{
    pthread_mutex_destroy(&team->lock);
    pthread_cond_destroy(&team->announced);
}

static void await_followers(const struct team *team, atomic_size_t *count, bool patiently)
{
    if (team->size == 1)
        return;
    while (*count < team->size - 1) {
        if (patiently)
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
        else
            sched_yield();
    }
    *count = 0;
}

void tr_team_await_arrivals(struct team *team, bool patiently)
{
    await_followers(team, &team->arrived, patiently);
}

void tr_team_announce(struct team *team, uint64_t value)
{
    if (team->size == 1)
        return;
    pthread_mutex_lock(&team->lock);
    team->announcement = value;
    team->round++;
    pthread_cond_broadcast(&team->announced);
    pthread_mutex_unlock(&team->lock);
}

void tr_team_await_line_up(struct team *team)
{
    await_followers(team, &team->lined_up, false);
}

void tr_team_release(struct team *team)
{
    atomic_store_explicit(&team->released, team->round, memory_order_release);
}

/* The round can't change until this thread has arrived, so it may be read before locking. */
uint64_t tr_team_arrive(struct team *team)
{
    uint64_t round = team->round;

    team->arrived++;
    pthread_mutex_lock(&team->lock);
    while (team->round == round)
        pthread_cond_wait(&team->announced, &team->lock);

    uint64_t value = team->announcement;

    pthread_mutex_unlock(&team->lock);
    return value;
}

void tr_team_line_up(struct team *team)
{
    uint64_t round = team->round;

    team->lined_up++;
    while (team->released != round)
        sched_yield();
}
