/* Opens, switches and reads one group of events. */
#include "perf.h"

#include <errno.h>
#include <sched.h>

enum { READ_ATTEMPTS = 1000 };

int tr_group_add(struct group *group, size_t event, struct perf_event_attr attr)
{
    if (group->count == GROUP_SIZE)
        return EINVAL;

    struct member *member = &group->members[group->count];

    /* The kernel doesn't check that a disabled member fits, so only the leader is ever off. */
    attr.disabled = group->count == 0;
    *member = (struct member){.event = event, .attr = attr};
    member->fd =
        tr_perf_open(&attr, group->thread, group->count ? group->members[0].fd : -1, &member->id);
    if (member->fd < 0)
        return errno;
    group->count++;
    return 0;
}

void tr_group_drop_last(struct group *group)
{
    tr_perf_close(group->members[--group->count].fd);
}

void tr_group_enable(struct group *group, bool on)
{
    if (group->count && group->enabled != on && tr_perf_enable(group->members[0].fd, on))
        group->enabled = on;
}

bool tr_group_read(const struct group *group, struct count *counts)
{
    struct {
        uint64_t count, enabled, running;
        struct {
            uint64_t value, id;
        } members[GROUP_SIZE];
    } data;
    size_t size = (3 + 2 * group->count) * sizeof(uint64_t);
    ssize_t got;

    /* ECHILD means that a thread is partway through inheriting the group, or giving it up. */
    for (int attempt = 1; (got = tr_perf_read(group->members[0].fd, &data, size)) < 0; attempt++) {
        if ((errno != ECHILD && errno != EINTR) || attempt == READ_ATTEMPTS)
            return false;
        sched_yield();
    }
    if ((size_t)got != size || data.count != group->count)
        return false;
    for (size_t i = 0; i < group->count; i++) {
        size_t at = i;

        while (data.members[at].id != group->members[i].id)
            if ((at = (at + 1) % group->count) == i)
                return false;
        counts[i] = (struct count){data.members[at].value, data.enabled, data.running};
    }
    return true;
}
