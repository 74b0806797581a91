/* Where threads and processes run. On a system that can't pin, only tr_cpus_restrict says so. */
#ifndef TR_OS_CPUS_H
#define TR_OS_CPUS_H

#include "base/error.h"

#include <pthread.h>
#include <sys/types.h>

/* Keeps this thread, and all that it starts, to a list such as "2" or "0-3,8". */
bool tr_cpus_restrict(const char *list, struct error *error);

/* Keeps this thread, and all that it starts, on the CPU where it is now; and frees it again. */
void tr_cpus_stay(void);
void tr_cpus_roam(void);

/* Moves a thread that stays to the next CPU that it was allowed. */
void tr_cpus_hop(void);

/* How many CPUs this thread has when it roams; 0 on a system that can't pin. */
size_t tr_cpus_count(void);

/* Moves a process's first thread to where this one may run. */
void tr_cpus_bring(pid_t process);

/* Gives each thread one of this thread's CPUs, in turn. */
void tr_cpus_spread(const pthread_t *threads, size_t count);

/* pthread_create, with a stack as large as a main thread's: some systems give far less. */
static inline int tr_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    size_t size = 0, least = (size_t)8 << 20;

    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_setstacksize(&attributes, size < least ? least : size);

    int cause = pthread_create(thread, &attributes, run, argument);

    pthread_attr_destroy(&attributes);
    return cause;
}

#endif
