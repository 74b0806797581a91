/* A simulated perf_event kernel: limited counters, permissions, and two kinds of core. */
#include "fake_linux.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct fake_linux fake;

void fake_reset(void)
{
    fake = (struct fake_linux){.counters = 4, .version = 612, .core = BIG_CORE, .percent = 100};
}

static int members(int leader)
{
    int count = 0;

    for (int fd = 0; fd < fake.opened; fd++)
        count += fake.events[fd].open && fake.events[fd].leader == leader;
    return count;
}

static uint32_t core_of(const struct perf_event_attr *attr)
{
    if (attr->type == SMALL_CORE)
        return SMALL_CORE;
    if (fake.version < 513)
        return BIG_CORE;
    return attr->config >> 32 ? (uint32_t)(attr->config >> 32) : BIG_CORE;
}

static void advance(uint64_t nanoseconds, uint64_t work)
{
    for (struct fake_event *event = fake.events; event < fake.events + fake.opened; event++) {
        bool software = event->attr.type == PERF_TYPE_SOFTWARE;
        uint64_t percent = software ? 100 : fake.percent;

        if (!fake.events[event->leader].on)
            continue;
        event->enabled += nanoseconds;
        if (software || (core_of(&event->attr) == fake.core &&
                         members(event->leader) <= fake.counters - fake.stolen)) {
            event->running += nanoseconds * percent / 100;
            event->value += work * ((uint32_t)event->attr.config + 1) * percent / 100;
        }
    }
}

void fake_work(void)
{
    advance(WORK_NS, 1000);
}

static int refusal(const struct perf_event_attr *attr, int leader)
{
    if (fake.refusal)
        return fake.refusal;
    if (fake.paranoid > (attr->exclude_kernel ? 2 : 1))
        return EACCES;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return 0;
    if (!fake.counters || attr->config == PERF_COUNT_HW_BUS_CYCLES)
        return ENOENT;
    if (attr->config >> 32 && fake.version < 513 && attr->type == PERF_TYPE_HARDWARE)
        return EINVAL;
    if (attr->config >> 32 && fake.version >= 513 && fake.version < 606 && fake.arm)
        return ENOENT;
    if (fake.wants_exclude_guest && !attr->exclude_guest)
        return EOPNOTSUPP;
    if (leader >= 0 && core_of(&fake.events[leader].attr) != core_of(attr))
        return EINVAL;
    return leader >= 0 && !attr->disabled && members(leader) == fake.counters ? EINVAL : 0;
}

int tr_perf_open(struct perf_event_attr *attr, pid_t thread, int leader, uint64_t *id)
{
    (void)thread;
    if ((errno = refusal(attr, leader)))
        return -1;
    fake.events[fake.opened] = (struct fake_event){
        .attr = *attr, .leader = leader < 0 ? fake.opened : leader, .open = true};
    *id = 500 + fake.opened;
    return fake.opened++;
}

/* The members come last first, to show that they are matched by id. */
ssize_t tr_perf_read(int fd, void *buffer, size_t size)
{
    uint64_t words[3 + 2 * FAKE_EVENTS] = {members(fd), fake.events[fd].enabled,
                                           fake.events[fd].running};
    size_t count = 3;

    if (fake.failed_reads && fake.failed_reads--) {
        errno = ECHILD;
        return -1;
    }
    for (int member = fake.opened - 1; member >= fd; member--) {
        if (fake.events[member].open && fake.events[member].leader == fd) {
            words[count++] = fake.events[member].value;
            words[count++] = 500 + member;
        }
    }
    memcpy(buffer, words, size);
    advance(100, 0);
    return (ssize_t)(count * sizeof *words);
}

bool tr_perf_enable(int fd, bool on)
{
    fake.events[fd].on = on;
    return true;
}

void tr_perf_close(int fd)
{
    fake.events[fd].open = false;
}

long tr_perf_setting(const char *path, const char *prefix, long otherwise)
{
    (void)prefix;
    if (strstr(path, "/type"))
        return strstr(path, "cpu_core") || strstr(path, "a72") ? BIG_CORE : SMALL_CORE;
    if (fake.arm && strstr(path, "/events/inst_retired"))
        return ARM_INSTRUCTIONS;
    if (fake.arm && strstr(path, "/events/l1d_cache"))
        return ARM_L1D_CACHE;
    return strstr(path, "paranoid") ? fake.paranoid : otherwise;
}

size_t tr_perf_core_pmus(char names[TR_MAX_PMUS][TR_PMU_NAME_SIZE])
{
    snprintf(names[0], TR_PMU_NAME_SIZE, fake.arm ? "armv8_cortex_a53" : "cpu_atom");
    snprintf(names[1], TR_PMU_NAME_SIZE, fake.arm ? "armv8_cortex_a72" : "cpu_core");
    return fake.hybrid ? 2 : 0;
}

size_t tr_perf_other_threads(pid_t **threads)
{
    *threads = NULL;
    return 0;
}
