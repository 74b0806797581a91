/* Real time, for budgets, timeouts and regions; and the time that this process has run. */
#ifndef TR_OS_CLOCK_H
#define TR_OS_CLOCK_H

#include <stdint.h>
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

static inline uint64_t tr_nanoseconds(void)
{
#ifdef CLOCK_UPTIME_RAW /* macOS, where CLOCK_MONOTONIC ticks only once a microsecond */
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
#else
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

#endif
