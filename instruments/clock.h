/* The clock that times a case. */
#ifndef TR_INSTRUMENTS_CLOCK_H
#define TR_INSTRUMENTS_CLOCK_H

#include <time.h>

/* On macOS, CLOCK_MONOTONIC ticks only once a microsecond. */
#ifdef __APPLE__
#define TR_WALL_CLOCK CLOCK_UPTIME_RAW
#else
#define TR_WALL_CLOCK CLOCK_MONOTONIC
#endif

/* In ns. */
static inline double tr_read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

#endif
