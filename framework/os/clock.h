/* Real time, for budgets, timeouts and regions; and the time that this process has run. */
#ifndef TR_OS_CLOCK_H
#define TR_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#ifdef CLOCK_UPTIME_RAW /* macOS, where CLOCK_MONOTONIC ticks only once a microsecond */
#define TR_REAL_CLOCK CLOCK_UPTIME_RAW
#else
#define TR_REAL_CLOCK CLOCK_MONOTONIC
#endif

static inline double tr_seconds_on(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double tr_seconds(void)
{
    return tr_seconds_on(TR_REAL_CLOCK);
}

static inline double tr_cpu_seconds(void)
{
    return tr_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

static inline uint64_t tr_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(TR_REAL_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
