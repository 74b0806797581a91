/* What a device did in one span, and the metrics that the device instruments make of it. */
#ifndef TR_TIMELINE_H
#define TR_TIMELINE_H

#include "../builtin.h"

#include <pthread.h>

enum { DEVICE_TIME, DEVICE_LAUNCHES, DEVICE_REGISTERS, DEVICE_LOCAL_MEMORY, DEVICE_METRICS };

/* A kernel's run, or a copy. The times are the device's own, in ns. */
struct activity {
    const char *name; /* in brackets, if it is no kernel */
    uint64_t start, end;
    double registers, local_memory; /* for a thread, if known */
};

struct timeline {
    pthread_mutex_t lock; /* its users hold this round each call that adds or clears */
    struct busy_time *times;
    struct timeline_part *parts;
    size_t time_count, time_room, part_count;
    double totals[DEVICE_METRICS];
    bool used;       /* the program has started the device, so a span with no work is a true 0 */
    char fault[512]; /* why this span has no values, or empty */
};

void tr_timeline_add(struct timeline *timeline, struct activity activity);
void tr_timeline_fail(struct timeline *timeline, const char *format, ...) TARE_PRINTF_(2, 3);
void tr_timeline_clear(struct timeline *timeline);

/* At the end of a span, which took so many ns on the host. */
void tr_timeline_close(struct timeline *timeline, double elapsed);

/* For struct tare_instrument, with the timeline as its context. */
extern const struct tare_metric tr_device_metrics[DEVICE_METRICS];
void tr_timeline_measure(void *timeline, size_t index, struct tare_measurement *out);
const char *tr_timeline_part(void *timeline, size_t index, size_t part, double *value);

/* Whether a library has been loaded since `seen` was last given. It starts at 0. */
bool tr_has_loaded_more(unsigned long long *seen);

#endif
