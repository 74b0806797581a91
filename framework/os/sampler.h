/* Samples where this process's threads are running: with perf's clock event, or where that is not
 * allowed, with a timer's signal. A process has one sampler, which one thread drives. */
#ifndef TR_OS_SAMPLER_H
#define TR_OS_SAMPLER_H

#include "base/error.h"

struct sample {
    uintptr_t address; /* in user space, for time in the kernel too; 0 in a child process */
    uint32_t weight;   /* the ns of CPU time that it stands for */
};

struct sample_batch {
    struct sample *samples; /* they last until the next batch */
    size_t count;
    bool partial; /* the driving thread may have spent time where no sample can fall */
};

/* Returns "perf" or "timer", or NULL. Threads that start later are sampled too. */
const char *tr_sampler_open(uint32_t period, struct error *error); /* in ns */
void tr_sampler_close(void);

/* These make system calls, so they go round a whole batch. */
void tr_sampler_begin(void);
struct sample_batch tr_sampler_end(void);

/* Says whose samples count from now on, and is cheap. */
enum counted { COUNT_NONE, COUNT_OTHER_THREADS, COUNT_ALL };
void tr_sampler_count(enum counted counted);

#endif
