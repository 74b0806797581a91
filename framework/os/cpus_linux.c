/* CPU affinity on Linux. */
#include "os/cpus.h"

#include "base/memory.h"
#include "base/number.h"
#include "os/input.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Cores of one kind may differ a little in the clock rate that they reach. */
static const double same_kind = 0.9;

static cpu_set_t before_staying;
static bool staying;
static int chosen = -1;

/* Each CPU's speed, on any scale; all are 0 if the system doesn't say. */
static double speeds[CPU_SETSIZE];
static bool know_kinds;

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

static bool parse_list(const char *list, const cpu_set_t *allowed, cpu_set_t *cpus,
                       struct error *error)
{
    TR_AUTO(strings) ranges = {0};
    bool ok = true;

    CPU_ZERO(cpus);
    tr_strings_split(&ranges, list, ",");
    for (size_t i = 0; ok && i < ranges.count; i++)
        ok = add_range(cpus, allowed, ranges.items[i], error);
    return ok;
}

/* musl's sysconf counts only those that this process may use, so it is the last resort. */
static cpu_set_t machine_cpus(const char *path, int name)
{
    TR_AUTOFREE char *list = tr_contents(path);
    cpu_set_t any, cpus;
    struct error error;

    memset(&any, 0xff, sizeof any);
    parse_list(list, &any, &cpus, &error);
    for (long cpu = CPU_COUNT(&cpus) ? 0 : sysconf(name); cpu-- > 0;)
        CPU_SET(cpu, &cpus);
    return cpus;
}

size_t tr_cpus_online(void)
{
    cpu_set_t cpus = machine_cpus("/sys/devices/system/cpu/online", _SC_NPROCESSORS_ONLN);

    return (size_t)CPU_COUNT(&cpus);
}

size_t tr_cpus_limit(void)
{
    cpu_set_t cpus = machine_cpus("/sys/devices/system/cpu/possible", _SC_NPROCESSORS_CONF);
    size_t limit = CPU_SETSIZE;

    while (limit && !CPU_ISSET(limit - 1, &cpus))
        limit--;
    return limit;
}

bool tr_cpus_restrict(const char *list, struct error *error)
{
    cpu_set_t allowed, cpus;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return TR_FAIL(error, "the system won't say which CPUs this process may use");
    return parse_list(list, &allowed, &cpus, error) &&
           (sched_setaffinity(0, sizeof cpus, &cpus) == 0 ||
            TR_FAIL(error, "the system refused the list '%s'", list));
}

/* The runtime is there only if the program is linked with one. */
int omp_get_num_places(void) __attribute__((weak));
int omp_get_place_num_procs(int place) __attribute__((weak));
void omp_get_place_proc_ids(int place, int *ids) __attribute__((weak));

void tr_cpus_unbind(void)
{
    bool binds = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY");
    int ids[CPU_SETSIZE];
    cpu_set_t all;

    CPU_ZERO(&all);
    for (int place = 0; binds && omp_get_num_places && place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);

        if (count > CPU_SETSIZE)
            return;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], &all);
    }
    if (CPU_COUNT(&all))
        sched_setaffinity(0, sizeof all, &all);
}

/* Intel's hybrid CPUs list their fast cores, and Arm's give each a capacity. */
void tr_cpus_read_kinds(const char *root)
{
    TR_AUTOFREE char *path = tr_format("%s/sys/devices/cpu_core/cpus", root);
    TR_AUTOFREE char *list = tr_contents(path);
    long count = *root ? CPU_SETSIZE : (long)tr_cpus_limit();
    cpu_set_t any, fast;
    struct error error;

    memset(&any, 0xff, sizeof any);
    memset(speeds, 0, sizeof speeds);
    know_kinds = true;

    bool listed = list && parse_list(list, &any, &fast, &error);

    for (long cpu = 0; cpu < count && cpu < CPU_SETSIZE; cpu++) {
        TR_AUTOFREE char *file =
            tr_format("%s/sys/devices/system/cpu/cpu%ld/cpu_capacity", root, cpu);
        TR_AUTOFREE char *capacity = listed ? NULL : tr_contents(file);

        speeds[cpu] = listed ? 1 + CPU_ISSET(cpu, &fast) : capacity ? strtod(capacity, NULL) : 0;
    }
}

static cpu_set_t allowed_cpus(void)
{
    cpu_set_t ours = before_staying;

    if (!staying && sched_getaffinity(0, sizeof ours, &ours) != 0)
        CPU_ZERO(&ours);
    return ours;
}

/* Of some CPUs, or with NULL of all. */
static double top_speed(const cpu_set_t *cpus)
{
    double top = 0;

    if (!know_kinds)
        tr_cpus_read_kinds("");
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (speeds[cpu] > top && (!cpus || CPU_ISSET(cpu, cpus)))
            top = speeds[cpu];
    return top;
}

static cpu_set_t fastest_cpus(void)
{
    cpu_set_t cpus = allowed_cpus();
    double least = same_kind * top_speed(&cpus);

    for (int cpu = 0; least > 0 && cpu < CPU_SETSIZE; cpu++)
        if (speeds[cpu] < least)
            CPU_CLR(cpu, &cpus);
    return cpus;
}

static bool move_to(int cpu)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(cpu % CPU_SETSIZE, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

int tr_cpus_choose(bool another)
{
    cpu_set_t places = fastest_cpus();
    int cpu = sched_getcpu();

    if (cpu < 0 || CPU_COUNT(&places) == 0)
        return chosen = -1;
    for (cpu += another; !CPU_ISSET(cpu % CPU_SETSIZE, &places);)
        cpu++;
    return chosen = cpu % CPU_SETSIZE;
}

void tr_cpus_stay(void)
{
    if (staying || (chosen < 0 && tr_cpus_choose(false) < 0))
        return;
    before_staying = allowed_cpus();
    staying = move_to(chosen);
}

void tr_cpus_roam(void)
{
    if (staying)
        sched_setaffinity(0, sizeof before_staying, &before_staying);
    staying = false;
    chosen = -1;
}

void tr_cpus_visit(int cpu)
{
    cpu_set_t ours = allowed_cpus();

    if (CPU_ISSET(cpu % CPU_SETSIZE, &ours) && move_to(cpu))
        sched_setaffinity(0, sizeof ours, &ours);
}

size_t tr_cpus_count(void)
{
    cpu_set_t cpus = fastest_cpus();

    return (size_t)CPU_COUNT(&cpus);
}

size_t tr_cpus_allowed(void)
{
    cpu_set_t cpus = allowed_cpus();

    return (size_t)fmax(CPU_COUNT(&cpus) ? CPU_COUNT(&cpus) : (double)tr_cpus_online(), 1);
}

const char *tr_cpus_kind(void)
{
    cpu_set_t cpus = allowed_cpus();
    double least = same_kind * top_speed(NULL);
    bool mixed = false;

    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        mixed |= speeds[cpu] > 0 && speeds[cpu] < least;
    return !mixed ? NULL : top_speed(&cpus) >= least ? "fastest" : "slower";
}

/* The folder of its threads has a link for each, and two of its own. */
bool tr_has_threads(pid_t process)
{
    char path[48];
    struct stat status;

    snprintf(path, sizeof path, "/proc/%ld/task", (long)process);
    return stat(path, &status) == 0 && status.st_nlink > 3;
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
