/* Real time, for budgets and timeouts. */
#ifndef TR_CLOCK_H
#define TR_CLOCK_H

#include <time.h>

static inline double tr_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
