/* Real time, for budgets and timeouts; and the time that this process has run. */
#ifndef TR_OS_CLOCK_H
#define TR_OS_CLOCK_H

#include <time.h>

static inline double tr_seconds_on(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double tr_seconds(void)
{
    return tr_seconds_on(CLOCK_MONOTONIC);
}

static inline double tr_cpu_seconds(void)
{
    return tr_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

#endif
