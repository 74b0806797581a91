/* The one seam between the framework and the built-in instruments.
 *
 * A benchmark drives them through <tare/instrument.h> alone, as it does a third party's. This adds
 * only their list, the names of events, and running totals for programs that have no runner. */
#ifndef TR_BUILTIN_H
#define TR_BUILTIN_H

#include <tare/instrument.h>

/* Ended by NULL, with the wall clock first. */
extern const struct tare_instrument *const tr_builtin_instruments[];

/* Each exists on every system, and says so where it does not apply. */
extern const struct tare_instrument tr_wall_instrument, tr_perf_instrument, tr_kperf_instrument,
    tr_callgrind_instrument, tr_rusage_instrument, tr_alloc_instrument, tr_manual_instrument,
    tr_opencl_instrument, tr_cuda_instrument, tr_latency_instrument;

/* The instruments of devices, up to a NULL. A worker opens them unasked, unless the variable is 0;
 * and a runner sets it to 1 for a worker that will. */
extern const struct tare_instrument *const tr_device_instruments[];
#define TR_DEVICES_VARIABLE "TARE_DEVICES"

/* Callgrind for a worker that runs commands under the launcher, and is not under it itself. A span
 * has all the processes that ended in it. Its folder is in this variable. */
extern const struct tare_instrument tr_callgrind_children_instrument;
#define TR_CALLGRIND_FOLDER "TARE_CALLGRIND_FOLDER"

/* Before the loop, gives one thread the place where it adds the ns that the case measures itself.
 * That is NaN until the first are added. NULL if there is no memory. */
double *tr_manual_sum(void *self);

enum { TR_MOST_SINGLES = 4096 }; /* the iterations in a batch of single ones */

enum { TR_MAX_EVENTS = 64, TR_EVENT_NAME_SIZE = 128 };

/* The first five have the numbers of the kernel's PERF_TYPE_ constants. */
enum event_kind {
    EVENT_HARDWARE = 0,
    EVENT_SOFTWARE = 1,
    EVENT_CACHE = 3,
    EVENT_RAW = 4,
    EVENT_VENDOR
};

struct event {
    const char *name;
    enum event_kind kind;
    enum tare_metric_kind counts;
    uint64_t config; /* the kernel's number for it */
};

/* By the names that Linux's perf gives them, and ended by a NULL name. */
extern const struct event tr_events[];

/* What an instrument is asked to count: one name of a list. */
struct event_request {
    char name[TR_EVENT_NAME_SIZE]; /* as listed */
    struct event event;            /* its name is NULL unless it is one of tr_events */
    bool user, kernel;             /* from a suffix :u, :k or :uk; both false without one */
    struct tare_metric metric;     /* its name points into this struct */
};

/* Takes the next name from a list of canonical names between commas. False at the end. */
bool tr_events_next(const char **list, struct event_request *request);

/* The list to use when none is given. */
#define TR_DEFAULT_EVENTS "cycles,instructions"

/* An event's raw total, or the difference of two. */
struct count {
    uint64_t value, enabled, running;
};

static inline struct count tr_count_since(struct count now, struct count before)
{
    return (struct count){now.value - before.value, now.enabled - before.enabled,
                          now.running - before.running};
}

/* Regions nest, so they need running totals where a batch has one start and stop. `self` is what
 * the instrument's open gave. */
struct counter_interface {
    const struct tare_instrument *instrument;
    /* Counts as many of the events at once as the system allows, instead of in passes. */
    void (*count_all)(void *self);
    /* Fills a count for each metric. */
    bool (*read)(void *self, struct count *counts);
    /* What a difference, or a sum of them, amounts to. */
    void (*measure)(void *self, size_t index, struct count span, struct tare_measurement *out);
};

/* The instrument that counts hardware events on this system. A run tries it unasked. */
extern const struct counter_interface *const tr_system_counters;

#endif
