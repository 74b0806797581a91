/* Where threads and processes run. On a system that can't pin, only tr_cpus_restrict says so. */
#ifndef TR_OS_CPUS_H
#define TR_OS_CPUS_H

#include "base/error.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Keeps this thread, and all that it starts, to a list such as "2" or "0-3,8". */
bool tr_cpus_restrict(const char *list, struct error *error);

/* An OpenMP runtime that binds threads does so to the first before `main`, and workers would then
 * start with that one place. This gives the thread all of the runtime's places. */
void tr_cpus_unbind(void);

/* Chooses one CPU of the fastest kind that this thread may use: where it is now if possible, or
 * else or if `another`, the next. Returns it, or -1 on a system that can't pin. */
int tr_cpus_choose(bool another);

/* Keeps this thread, and all that it starts, on that CPU. And frees it, and forgets the choice. */
void tr_cpus_stay(void);
void tr_cpus_roam(void);

/* Moves this thread to a CPU, and leaves it free to use all that it could before. */
void tr_cpus_visit(int cpu);

/* How many such CPUs there are, or 0 on a system that can't pin; and how many of any kind. */
size_t tr_cpus_count(void);
size_t tr_cpus_allowed(void);

/* Of the whole machine, whichever this process may use: how many CPUs are online, and one more than
 * the highest number that any can have. */
size_t tr_cpus_online(void);
size_t tr_cpus_limit(void);

/* The kind of those to pin to, "fastest" or "slower"; or NULL if the machine has only one. */
const char *tr_cpus_kind(void);

/* For tests: reads the kinds of CPU from below `root`, in place of /sys. */
void tr_cpus_read_kinds(const char *root);

/* Whether a process has more than one thread; false if that is unknown. */
bool tr_has_threads(pid_t process);

/* Moves a process's first thread to where this one may run. */
void tr_cpus_bring(pid_t process);

/* Gives each thread one of this thread's CPUs, in turn. */
void tr_cpus_spread(const pthread_t *threads, size_t count);

/* pthread_create, with as much stack as a main thread may have: systems give far less. */
static inline int tr_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    const size_t least = (size_t)8 << 20, most = (size_t)1 << 30;
    struct rlimit limit = {0};
    pthread_attr_t attributes;
    int cause;

    getrlimit(RLIMIT_STACK, &limit);
    pthread_attr_init(&attributes);
    for (size_t size = limit.rlim_cur < most ? (size_t)limit.rlim_cur : most;; size /= 2) {
        pthread_attr_setstacksize(&attributes, size < least ? least : size >> 16 << 16);
        cause = pthread_create(thread, &attributes, run, argument);
        if (!cause || size < least)
            break;
    }
    pthread_attr_destroy(&attributes);
    return cause;
}

#endif
