/* Adds up a device's activities. Kernels may overlap, so its busy time is their union. */
#include "timeline.h"

#include <link.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A device's clock may be this much faster than the host's, and this many ns coarser. */
static const double clock_slack = 1.1, clock_step = 1e6;

struct busy_time {
    uint64_t start, end;
};

struct timeline_part {
    char *name;
    double values[DEVICE_METRICS];
};

const struct tare_metric tr_device_metrics[DEVICE_METRICS] = {
    {sizeof(struct tare_metric), "time", "ns", TARE_LOWER, TARE_TIME, .clock = true},
    {sizeof(struct tare_metric), "launches", "count", TARE_LOWER, .kind = TARE_EXACT_COUNT},
    {sizeof(struct tare_metric), "registers", "count", TARE_LOWER, .kind = TARE_LEVEL},
    {sizeof(struct tare_metric), "local-memory", "bytes", TARE_LOWER, .kind = TARE_LEVEL},
};

void tr_timeline_fail(struct timeline *timeline, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (!*timeline->fault)
        vsnprintf(timeline->fault, sizeof timeline->fault, format, args);
    va_end(args);
}

static struct timeline_part *part_named(struct timeline *timeline, const char *name)
{
    for (size_t i = 0; i < timeline->part_count; i++)
        if (strcmp(timeline->parts[i].name, name) == 0)
            return &timeline->parts[i];

    struct timeline_part *parts =
        realloc(timeline->parts, (timeline->part_count + 1) * sizeof *parts);

    if (!parts)
        return NULL;
    timeline->parts = parts;
    parts += timeline->part_count;
    *parts = (struct timeline_part){.name = strdup(name)};
    timeline->part_count += parts->name != NULL;
    return parts->name ? parts : NULL;
}

static bool make_room(struct timeline *timeline)
{
    size_t room = 2 * timeline->time_room + 256;
    struct busy_time *times = realloc(timeline->times, room * sizeof *times);

    if (times) {
        timeline->times = times;
        timeline->time_room = room;
    }
    return times;
}

static void add_values(double *values, struct activity activity)
{
    values[DEVICE_TIME] += (double)(activity.end - activity.start);
    values[DEVICE_LAUNCHES] += *activity.name != '[';
    values[DEVICE_REGISTERS] = fmax(values[DEVICE_REGISTERS], activity.registers);
    values[DEVICE_LOCAL_MEMORY] = fmax(values[DEVICE_LOCAL_MEMORY], activity.local_memory);
}

void tr_timeline_add(struct timeline *timeline, struct activity activity)
{
    struct timeline_part *part = part_named(timeline, activity.name);

    if (!part || (timeline->time_count == timeline->time_room && !make_room(timeline))) {
        tr_timeline_fail(timeline, "out of memory");
    } else if (activity.start == 0 || activity.end < activity.start) {
        tr_timeline_fail(timeline, "the device gave no times for %s", activity.name);
    } else {
        timeline->times[timeline->time_count++] = (struct busy_time){activity.start, activity.end};
        add_values(part->values, activity);
        add_values(timeline->totals, activity);
    }
}

void tr_timeline_clear(struct timeline *timeline)
{
    while (timeline->part_count)
        free(timeline->parts[--timeline->part_count].name);
    free(timeline->parts);
    timeline->parts = NULL;
    timeline->time_count = 0;
    memset(timeline->totals, 0, sizeof timeline->totals);
    *timeline->fault = '\0';
}

static int earliest_first(const void *first, const void *second)
{
    const struct busy_time *a = first, *b = second;

    return (a->start > b->start) - (a->start < b->start);
}

void tr_timeline_close(struct timeline *timeline, double elapsed)
{
    uint64_t reached = 0, busy = 0, longest = 0;

    if (timeline->time_count)
        qsort(timeline->times, timeline->time_count, sizeof *timeline->times, earliest_first);
    for (size_t i = 0; i < timeline->time_count; i++) {
        struct busy_time time = timeline->times[i];

        if (time.end > reached) {
            busy += time.end - (time.start > reached ? time.start : reached);
            reached = time.end;
        }
        longest = time.end - time.start > longest ? time.end - time.start : longest;
    }
    if ((double)longest > clock_slack * elapsed + clock_step)
        tr_timeline_fail(timeline, "the device gave a time that is longer than the whole batch");
    timeline->totals[DEVICE_TIME] = (double)busy;
}

void tr_timeline_measure(void *self, size_t index, struct tare_measurement *out)
{
    const struct timeline *timeline = self;

    out->value = timeline->totals[index];
    out->unavailable = *timeline->fault ? timeline->fault : NULL;
    out->unused = !timeline->used && !out->unavailable;
}

const char *tr_timeline_part(void *self, size_t index, size_t part, double *value)
{
    const struct timeline *timeline = self;

    for (size_t i = 0; index != DEVICE_LAUNCHES && i < timeline->part_count; i++) {
        if ((index == DEVICE_TIME || *timeline->parts[i].name != '[') && part-- == 0) {
            *value = timeline->parts[i].values[index];
            return timeline->parts[i].name;
        }
    }
    return NULL;
}

static int read_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds + 1;
    return 1;
}

bool tr_has_loaded_more(unsigned long long *seen)
{
    unsigned long long before = *seen;

    dl_iterate_phdr(read_loads, seen);
    return *seen != before;
}
