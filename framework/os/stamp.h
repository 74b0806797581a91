/* Tells whether a path still leads to the same file, with the same contents. */
#ifndef TR_OS_STAMP_H
#define TR_OS_STAMP_H

#include "base/index.h"

#include <sys/stat.h>
#include <time.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

struct stamp {
    uint64_t digest; /* 0 if there is no such file */
    double written;  /* on the clock of tr_file_time */
};

static inline struct stamp tr_stamp(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return (struct stamp){0, 0};

    uint64_t facts[] = {(uint64_t)status.st_dev, status.st_ino, (uint64_t)status.st_size,
                        (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};

    return (struct stamp){tr_hash(TR_HASH_START, facts, sizeof facts),
                          (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
}

/* No file that is written from now on gets an earlier time. */
static inline double tr_file_time(void)
{
    const double coarsest_tick = 0.01;
    struct timespec now = {0};

    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - coarsest_tick;
}

#endif
