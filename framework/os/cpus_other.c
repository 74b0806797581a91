/* CPU affinity on systems that have none. */
#include "os/cpus.h"

#include <unistd.h>

bool tr_cpus_restrict(const char *list, struct error *error)
{
    (void)list;
    return TR_FAIL(error, "this system can't pin a process to a CPU");
}

void tr_cpus_unbind(void)
{
}

void tr_cpus_stay(void)
{
}

void tr_cpus_roam(void)
{
}

int tr_cpus_choose(bool another)
{
    (void)another;
    return -1;
}

void tr_cpus_visit(int cpu)
{
    (void)cpu;
}

size_t tr_cpus_count(void)
{
    return 0;
}

size_t tr_cpus_allowed(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);

    return count < 1 ? 1 : (size_t)count;
}

size_t tr_cpus_online(void)
{
    return tr_cpus_allowed();
}

size_t tr_cpus_limit(void)
{
    return tr_cpus_allowed();
}

const char *tr_cpus_kind(void)
{
    return NULL;
}

void tr_cpus_read_kinds(const char *root)
{
    (void)root;
}

bool tr_has_threads(pid_t process)
{
    (void)process;
    return false;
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
