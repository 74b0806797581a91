/* Turns an event's name into what this kernel, and each kind of core, accepts. */
#include "perf.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Asked with cycles, which a kernel that lacks the form refuses: with ENOENT, or before 5.13 with
 * EINVAL. Those older ones accept a cache event, and ignore the PMU that it names. */
static bool takes_extended_type(const struct pmu *pmu)
{
    struct perf_event_attr cycles = {.size = sizeof cycles,
                                     .config = (uint64_t)pmu->type << 32,
                                     .disabled = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    uint64_t id;
    int fd = tr_perf_open(&cycles, 0, -1, &id);

    if (fd >= 0)
        tr_perf_close(fd);
    return fd >= 0 || (errno != ENOENT && errno != EINVAL);
}

void tr_perf_find_pmus(struct perf *perf)
{
    char names[TR_MAX_PMUS][TR_PMU_NAME_SIZE], path[TR_PMU_NAME_SIZE + 64];
    size_t count = tr_perf_core_pmus(names);

    perf->pmu_count = count ? count : 1;
    for (size_t i = 0; count > 1 && i < count; i++) {
        struct pmu *pmu = &perf->pmus[i];

        snprintf(pmu->name, TR_PMU_NAME_SIZE, "%s", names[i]);
        snprintf(path, sizeof path, TR_PMU_FOLDER "/%s/type", names[i]);
        pmu->type = (uint32_t)tr_perf_setting(path, "", INT32_MAX);
        pmu->intel = strncmp(pmu->name, "cpu_", 4) == 0;
        pmu->extended = pmu->intel || takes_extended_type(pmu);
    }
}

bool tr_perf_encode(struct perf_event *event, bool inherit)
{
    const struct event_request *request = &event->request;
    struct perf_event_attr *attr = &event->attr;

    *attr = (struct perf_event_attr){
        .size = sizeof *attr, .type = request->event.kind, .config = request->event.config};
    if (request->event.kind == EVENT_VENDOR) {
        if (!tr_perf_encode_vendor(event))
            return false;
    } else if (request->user || request->kernel) {
        attr->exclude_user = !request->user;
        attr->exclude_kernel = !request->kernel;
    } else {
        /* Switches and migrations happen in the kernel, and so do the faults of a system call. */
        attr->exclude_kernel = request->event.kind != EVENT_SOFTWARE;
    }
    attr->exclude_hv = 1;
    attr->inherit = inherit;
    attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                        PERF_FORMAT_TOTAL_TIME_RUNNING;
    return true;
}

static int add(struct group *group, size_t event, struct perf_event_attr attr)
{
    int cause = tr_group_add(group, event, attr);

    /* Apple's cores can't count a guest's events, and refuse to be asked. */
    if (cause == EOPNOTSUPP && !attr.exclude_guest) {
        attr.exclude_guest = 1;
        cause = tr_group_add(group, event, attr);
    }
    return cause;
}

/* The code that an Arm PMU lists for a generic event, or -1. */
static long listed_code(const struct pmu *pmu, const char *name)
{
    static const char *const arm_names[][2] = {
        {"cycles", "cpu_cycles"},
        {"cycles", "cycles"},
        {"instructions", "inst_retired"},
        {"instructions", "instructions"},
        {"cache-references", "l1d_cache"},
        {"cache-misses", "l1d_cache_refill"},
        {"branches", "br_retired"},
        {"branch-misses", "br_mis_pred"},
        {"bus-cycles", "bus_cycles"},
        {"stalled-cycles-frontend", "stall_frontend"},
        {"stalled-cycles-backend", "stall_backend"},
        {"L1-dcache-loads", "l1d_cache"},
        {"L1-dcache-load-misses", "l1d_cache_refill"},
        {"L1-icache-loads", "l1i_cache"},
        {"L1-icache-load-misses", "l1i_cache_refill"},
        {"LLC-loads", "ll_cache_rd"},
        {"LLC-load-misses", "ll_cache_miss_rd"},
        {"dTLB-loads", "l1d_tlb"},
        {"dTLB-load-misses", "l1d_tlb_refill"},
        {"iTLB-loads", "l1i_tlb"},
        {"iTLB-load-misses", "l1i_tlb_refill"},
    };
    char path[TR_PMU_NAME_SIZE + 96];
    long code = -1;

    for (size_t i = 0; code < 0 && i < sizeof arm_names / sizeof *arm_names; i++) {
        if (strcmp(arm_names[i][0], name) == 0) {
            snprintf(path, sizeof path, TR_PMU_FOLDER "/%s/events/%s", pmu->name, arm_names[i][1]);
            code = tr_perf_setting(path, "event=", -1);
        }
    }
    return code;
}

/* Left to itself, the kernel would pick one kind of core and silently miss the others. */
static int add_hybrid(struct group *group, size_t index, const struct perf_event *event,
                      const struct pmu *pmu)
{
    struct perf_event_attr attr = event->attr;

    if (!event->request.event.name) {
        /* Arm's codes mean the same on every core; Intel's belong to one kind. */
        if (attr.type != pmu->type && (pmu->intel || attr.type != PERF_TYPE_RAW))
            return ENOENT;
        attr.type = pmu->type;
        return add(group, index, attr);
    }
    attr.config |= (uint64_t)pmu->type << 32;

    int cause = pmu->extended ? add(group, index, attr) : ENOENT;
    long code = cause == ENOENT && !pmu->intel ? listed_code(pmu, event->request.event.name) : -1;

    if (code < 0)
        return cause;
    attr.type = pmu->type;
    attr.config = (uint64_t)code;
    return add(group, index, attr);
}

static int add_software(struct group *group, size_t index, struct perf_event *event)
{
    struct perf_event_attr attr = event->attr;
    bool switches = attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
    bool kernel_only = switches || attr.config == PERF_COUNT_SW_CPU_MIGRATIONS;

    if (kernel_only && attr.exclude_kernel)
        return EDOM;

    int cause = add(group, index, attr);

    if (cause && switches) {
        event->from_rusage = true;
        return 0;
    }
    if (cause != EACCES || kernel_only || event->request.kernel)
        return cause;
    event->attr.exclude_kernel = 1;
    return add(group, index, event->attr);
}

int tr_perf_join(struct perf *perf, struct group *group, size_t event)
{
    if (group->pmu == SOFTWARE_PMU)
        return add_software(group, event, &perf->events[event]);
    if (perf->pmu_count > 1)
        return add_hybrid(group, event, &perf->events[event], &perf->pmus[group->pmu]);
    return add(group, event, perf->events[event].attr);
}
