/* CPU affinity on Linux. */
#include "os/cpus.h"

#include "base/number.h"
#include "base/text.h"

#include <sched.h>
#include <string.h>

static cpu_set_t before_staying;
static bool staying;

static bool add_range(cpu_set_t *cpus, const cpu_set_t *allowed, char *range, struct error *error)
{
    const char *low = strsep(&range, "-");
    uint64_t first, last;

    if (!tr_parse_count(low, &first) || !tr_parse_count(range ? range : low, &last) || last < first)
        return TR_FAIL(error, "give CPU numbers, such as 2 or 0-3,8");
    for (uint64_t cpu = first; cpu <= last; cpu++) {
        if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, allowed))
            return TR_FAIL(error, "CPU %llu is not one of the %d that this process may use",
                           (unsigned long long)cpu, CPU_COUNT(allowed));
        CPU_SET(cpu, cpus);
    }
    return true;
}

bool tr_cpus_restrict(const char *list, struct error *error)
{
    struct strings ranges = {0};
    cpu_set_t allowed, cpus;
    bool ok = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ||
              TR_FAIL(error, "the system won't say which CPUs this process may use");

    CPU_ZERO(&cpus);
    tr_strings_split(&ranges, list, ",");
    for (size_t i = 0; ok && i < ranges.count; i++)
        ok = add_range(&cpus, &allowed, ranges.items[i], error);
    tr_strings_free(&ranges);
    return ok && (sched_setaffinity(0, sizeof cpus, &cpus) == 0 ||
                  TR_FAIL(error, "the system refused the list '%s'", list));
}

void tr_cpus_stay(void)
{
    int cpu = sched_getcpu();
    cpu_set_t here;

    if (staying || cpu < 0 || sched_getaffinity(0, sizeof before_staying, &before_staying) != 0)
        return;
    CPU_ZERO(&here);
    CPU_SET(cpu, &here);
    staying = sched_setaffinity(0, sizeof here, &here) == 0;
}

void tr_cpus_roam(void)
{
    if (staying)
        sched_setaffinity(0, sizeof before_staying, &before_staying);
    staying = false;
}

void tr_cpus_hop(void)
{
    int cpu = sched_getcpu();
    cpu_set_t next;

    if (!staying || cpu < 0)
        return;
    do
        cpu = (cpu + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(cpu, &before_staying));
    CPU_ZERO(&next);
    CPU_SET(cpu, &next);
    sched_setaffinity(0, sizeof next, &next);
}

size_t tr_cpus_count(void)
{
    cpu_set_t ours = before_staying;

    return staying || sched_getaffinity(0, sizeof ours, &ours) == 0 ? (size_t)CPU_COUNT(&ours) : 0;
}

void tr_cpus_bring(pid_t process)
{
    cpu_set_t ours;

    if (process > 0 && sched_getaffinity(0, sizeof ours, &ours) == 0)
        sched_setaffinity(process, sizeof ours, &ours);
}

void tr_cpus_spread(const pthread_t *threads, size_t count)
{
    cpu_set_t ours, one;

    if (sched_getaffinity(0, sizeof ours, &ours) != 0)
        return;
    for (size_t placed = 0, cpu = 0; placed < count; cpu = (cpu + 1) % CPU_SETSIZE) {
        if (CPU_ISSET(cpu, &ours)) {
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            pthread_setaffinity_np(threads[placed++], sizeof one, &one);
        }
    }
}
