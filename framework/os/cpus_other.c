/* CPU affinity on systems that have none. */
#include "os/cpus.h"

bool tr_cpus_restrict(const char *list, struct error *error)
{
    (void)list;
    return TR_FAIL(error, "this system can't pin a process to a CPU");
}

void tr_cpus_stay(void)
{
}

void tr_cpus_roam(void)
{
}

void tr_cpus_hop(void)
{
}

size_t tr_cpus_count(void)
{
    return 0;
}

void tr_cpus_bring(pid_t process)
{
    (void)process;
}

void tr_cpus_spread(const pthread_t *threads, size_t count)
{
    (void)threads;
    (void)count;
}
