/* Packs events into passes that the counters can hold at once. A batch is too short for the
 * kernel's own turn-taking: the events that were waiting would never run. */
#include "perf.h"

#include <errno.h>
#include <stdlib.h>

static struct group *find_group(struct perf *perf, size_t pmu, size_t pass, pid_t thread)
{
    for (struct group *group = perf->groups; group && group < perf->groups + perf->group_count;
         group++)
        if (group->pmu == pmu && group->pass == pass && group->thread == thread)
            return group;

    struct group *groups = realloc(perf->groups, (perf->group_count + 1) * sizeof *groups);

    if (!groups)
        return NULL;
    perf->groups = groups;
    groups += perf->group_count++;
    groups->pmu = pmu;
    groups->pass = pass;
    groups->thread = thread;
    groups->count = 0;
    groups->enabled = false;
    return groups;
}

static void withdraw(struct perf *perf, size_t event)
{
    for (struct group *group = perf->groups; group && group < perf->groups + perf->group_count;
         group++)
        if (group->count && group->members[group->count - 1].event == event)
            tr_group_drop_last(group);
}

/* A group can open and never run, if the NMI watchdog or another tool holds a counter. */
static bool runs(struct group *group)
{
    struct count before[GROUP_SIZE], after[GROUP_SIZE];
    bool ran = false;

    tr_group_enable(group, true);
    if (tr_group_read(group, before))
        for (int look = 0; !ran && look < 8 && tr_group_read(group, after); look++)
            ran = after[0].running > before[0].running;
    tr_group_enable(group, false);
    return ran;
}

/* Tries a hardware event in a pass, on every kind of core. Returns 0, or an errno with the pass as
 * it was. *crowded tells whether an emptier pass might do. */
static int try_pass(struct perf *perf, size_t index, size_t pass, bool *crowded)
{
    struct perf_event *event = &perf->events[index];
    bool ran = false, shared = false;
    int cause = 0;

    *crowded = false;
    event->pmus = 0;
    for (size_t pmu = 0; pmu < perf->pmu_count; pmu++) {
        struct group *group = find_group(perf, pmu, pass, 0);
        int refusal = group ? tr_perf_join(perf, group, index) : ENOMEM;

        if (!refusal) {
            event->pmus++;
            shared |= group->count > 1;
            ran = ran || runs(group);
        } else {
            cause = refusal;
            *crowded |= group && group->count && (cause == EINVAL || cause == ENOSPC);
        }
    }
    /* An event that only some cores have can't be tried from the others. */
    if (event->pmus == perf->pmu_count && !ran) {
        *crowded = shared;
        cause = EBUSY;
    } else if (event->pmus && !*crowded) {
        event->request.metric.pass = pass;
        return 0;
    }
    withdraw(perf, index);
    return cause;
}

static int place(struct perf *perf, size_t index)
{
    if (perf->events[index].attr.type == PERF_TYPE_SOFTWARE) {
        struct group *group = find_group(perf, SOFTWARE_PMU, 0, 0);

        return group ? tr_perf_join(perf, group, index) : ENOMEM;
    }

    bool crowded = true;
    int cause = EINVAL;

    for (size_t pass = 0; cause && crowded; pass++)
        cause = try_pass(perf, index, pass, &crowded);
    return cause;
}

/* Inheritance reaches only later threads, so an older one needs groups of its own. */
static void watch_thread(struct perf *perf, size_t model, pid_t thread)
{
    struct group *copy =
        find_group(perf, perf->groups[model].pmu, perf->groups[model].pass, thread);

    for (size_t i = 0; i < perf->groups[model].count; i++) {
        const struct member *member = &perf->groups[model].members[i];
        int cause = copy ? tr_group_add(copy, member->event, member->attr) : ENOMEM;

        if (cause && cause != ESRCH)
            tr_perf_explain(&perf->events[member->event], cause);
    }
}

void tr_perf_plan(struct perf *perf, bool inherit)
{
    /* Listed first, so that no thread is both listed and an heir. */
    pid_t *threads = NULL;
    size_t thread_count = inherit ? tr_perf_other_threads(&threads) : 0;

    tr_perf_find_pmus(perf);
    for (size_t i = 0; i < perf->event_count; i++) {
        int cause = tr_perf_encode(&perf->events[i], inherit) ? place(perf, i) : 0;

        if (cause)
            tr_perf_explain(&perf->events[i], cause);
    }
    for (size_t model = 0, models = perf->group_count; model < models; model++)
        for (size_t i = 0; i < thread_count; i++)
            watch_thread(perf, model, threads[i]);
    free(threads);
}
