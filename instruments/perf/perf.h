/* The parts of the perf instrument: events, the groups that they are read in, and passes. */
#ifndef TR_PERF_H
#define TR_PERF_H

#include "../builtin.h"
#include "kernel.h"

/* One kind of core. Where all are alike there is one, with no name. */
struct pmu {
    char name[TR_PMU_NAME_SIZE];
    uint32_t type;
    bool intel;
    bool extended; /* a generic event can name this PMU, in the upper half of its config */
};

struct perf_event {
    struct event_request request;
    struct perf_event_attr attr; /* before it is fitted to a PMU */
    size_t pmus;                 /* how many kinds of core count it */
    bool from_rusage;            /* context switches, where the kernel may not be watched */
    char reason[TR_EVENT_NAME_SIZE + 256];
};

struct member {
    size_t event;
    struct perf_event_attr attr; /* as the kernel accepted it */
    int fd;
    uint64_t id;
};

enum { GROUP_SIZE = 40, SOFTWARE_PMU = TR_MAX_PMUS };

/* Events of one PMU and one thread, which run together and are read in one call. The first leads.
 */
struct group {
    size_t pmu, pass, count;
    pid_t thread;
    bool enabled;
    struct member members[GROUP_SIZE];
};

struct perf {
    enum tare_scope scope;
    struct pmu pmus[TR_MAX_PMUS];
    size_t pmu_count;
    struct group *groups;
    size_t group_count;
    bool valid; /* both reads of the last span worked */
    struct count start[TR_MAX_EVENTS], stop[TR_MAX_EVENTS];
    size_t event_count;
    struct perf_event events[];
};

/* encode.c. The first returns false with the event marked unavailable. The second opens it as the
 * next member of `group`, and returns 0 or an errno. */
bool tr_perf_encode(struct perf_event *event, bool inherit);
int tr_perf_join(struct perf *perf, struct group *group, size_t event);
void tr_perf_find_pmus(struct perf *perf);

/* group.c. Adding returns 0 or an errno. Reading gives a count for each member. */
int tr_group_add(struct group *group, size_t event, struct perf_event_attr attr);
void tr_group_drop_last(struct group *group);
void tr_group_enable(struct group *group, bool on);
bool tr_group_read(const struct group *group, struct count *counts);

/* plan.c: opens every event that can be, in disabled groups. */
void tr_perf_plan(struct perf *perf, bool inherit);

/* reasons.c: marks an event unavailable, in given words or from an errno of perf_event_open. */
void tr_perf_refuse(struct perf_event *event, const char *format, ...) TARE_PRINTF_(2, 3);
void tr_perf_explain(struct perf_event *event, int cause);

/* vendor.c: fills in event->attr through libpfm4, or marks the event unavailable. */
bool tr_perf_encode_vendor(struct perf_event *event);

extern const struct counter_interface tr_perf_counters;

#endif
