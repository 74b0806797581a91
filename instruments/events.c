/* The table of named events, and what a name asks for. */
#include "builtin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum cache { L1D, L1I, LLC, DTLB, ITLB };
enum access { LOAD = 0, STORE = 1 << 8, MISS = 1 << 16 };

const struct event tr_events[] = {
    {"cycles", EVENT_HARDWARE, TARE_NOISY_COUNT, 0},
    {"instructions", EVENT_HARDWARE, TARE_EXACT_COUNT, 1},
    {"cache-references", EVENT_HARDWARE, TARE_NOISY_COUNT, 2},
    {"cache-misses", EVENT_HARDWARE, TARE_NOISY_COUNT, 3},
    {"branches", EVENT_HARDWARE, TARE_EXACT_COUNT, 4},
    {"branch-misses", EVENT_HARDWARE, TARE_NOISY_COUNT, 5},
    {"bus-cycles", EVENT_HARDWARE, TARE_NOISY_COUNT, 6},
    {"stalled-cycles-frontend", EVENT_HARDWARE, TARE_NOISY_COUNT, 7},
    {"stalled-cycles-backend", EVENT_HARDWARE, TARE_NOISY_COUNT, 8},
    {"ref-cycles", EVENT_HARDWARE, TARE_NOISY_COUNT, 9},
    {"L1-dcache-loads", EVENT_CACHE, TARE_NOISY_COUNT, L1D | LOAD},
    {"L1-dcache-load-misses", EVENT_CACHE, TARE_NOISY_COUNT, L1D | LOAD | MISS},
    {"L1-dcache-stores", EVENT_CACHE, TARE_NOISY_COUNT, L1D | STORE},
    {"L1-dcache-store-misses", EVENT_CACHE, TARE_NOISY_COUNT, L1D | STORE | MISS},
    {"L1-icache-loads", EVENT_CACHE, TARE_NOISY_COUNT, L1I | LOAD},
    {"L1-icache-load-misses", EVENT_CACHE, TARE_NOISY_COUNT, L1I | LOAD | MISS},
    {"LLC-loads", EVENT_CACHE, TARE_NOISY_COUNT, LLC | LOAD},
    {"LLC-load-misses", EVENT_CACHE, TARE_NOISY_COUNT, LLC | LOAD | MISS},
    {"LLC-stores", EVENT_CACHE, TARE_NOISY_COUNT, LLC | STORE},
    {"LLC-store-misses", EVENT_CACHE, TARE_NOISY_COUNT, LLC | STORE | MISS},
    {"dTLB-loads", EVENT_CACHE, TARE_NOISY_COUNT, DTLB | LOAD},
    {"dTLB-load-misses", EVENT_CACHE, TARE_NOISY_COUNT, DTLB | LOAD | MISS},
    {"dTLB-stores", EVENT_CACHE, TARE_NOISY_COUNT, DTLB | STORE},
    {"dTLB-store-misses", EVENT_CACHE, TARE_NOISY_COUNT, DTLB | STORE | MISS},
    {"iTLB-loads", EVENT_CACHE, TARE_NOISY_COUNT, ITLB | LOAD},
    {"iTLB-load-misses", EVENT_CACHE, TARE_NOISY_COUNT, ITLB | LOAD | MISS},
    {"cpu-clock", EVENT_SOFTWARE, TARE_TIME, 0},
    {"task-clock", EVENT_SOFTWARE, TARE_TIME, 1},
    {"page-faults", EVENT_SOFTWARE, TARE_EXACT_COUNT, 2},
    {"context-switches", EVENT_SOFTWARE, TARE_NOISY_COUNT, 3},
    {"cpu-migrations", EVENT_SOFTWARE, TARE_NOISY_COUNT, 4},
    {"minor-faults", EVENT_SOFTWARE, TARE_EXACT_COUNT, 5},
    {"major-faults", EVENT_SOFTWARE, TARE_NOISY_COUNT, 6},
    {"alignment-faults", EVENT_SOFTWARE, TARE_EXACT_COUNT, 7},
    {"emulation-faults", EVENT_SOFTWARE, TARE_EXACT_COUNT, 8},
    {NULL, EVENT_VENDOR, TARE_NOISY_COUNT, 0},
};

static struct event find(const char *name, size_t length)
{
    for (const struct event *event = tr_events; event->name; event++)
        if (strlen(event->name) == length && strncmp(event->name, name, length) == 0)
            return *event;
    if (name[0] == 'r' && length > 1 && strspn(name + 1, "0123456789abcdef") == length - 1)
        return (struct event){NULL, EVENT_RAW, TARE_NOISY_COUNT, strtoull(name + 1, NULL, 16)};
    return (struct event){NULL, EVENT_VENDOR, TARE_NOISY_COUNT, 0};
}

bool tr_events_next(const char **list, struct event_request *request)
{
    size_t length = strcspn(*list, ",");

    if (length == 0)
        return false;
    *request = (struct event_request){0};
    snprintf(request->name, sizeof request->name, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ',');

    const char *suffix = request->name + strcspn(request->name, ":");

    request->event = find(request->name, (size_t)(suffix - request->name));
    if (request->event.kind != EVENT_VENDOR) {
        request->user = strchr(suffix, 'u');
        request->kernel = strchr(suffix, 'k');
    }
    request->metric = (struct tare_metric){
        .size = sizeof request->metric,
        .name = request->name,
        .unit = request->event.counts == TARE_TIME ? "ns" : "count",
        .better = TARE_LOWER,
        .kind = request->event.counts,
    };
    return true;
}
