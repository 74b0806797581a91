/* The table of named events, and what a name asks for. */
#include "builtin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum cache { L1D, L1I, LLC, DTLB, ITLB };
enum access { LOAD = 0, STORE = 1 << 8, MISS = 1 << 16 };

const struct event tr_events[] = {
    {"cycles", EVENT_HARDWARE, 0, TARE_NOISY_COUNT},
    {"instructions", EVENT_HARDWARE, 1, TARE_EXACT_COUNT},
    {"cache-references", EVENT_HARDWARE, 2, TARE_NOISY_COUNT},
    {"cache-misses", EVENT_HARDWARE, 3, TARE_NOISY_COUNT},
    {"branches", EVENT_HARDWARE, 4, TARE_EXACT_COUNT},
    {"branch-misses", EVENT_HARDWARE, 5, TARE_NOISY_COUNT},
    {"bus-cycles", EVENT_HARDWARE, 6, TARE_NOISY_COUNT},
    {"stalled-cycles-frontend", EVENT_HARDWARE, 7, TARE_NOISY_COUNT},
    {"stalled-cycles-backend", EVENT_HARDWARE, 8, TARE_NOISY_COUNT},
    {"ref-cycles", EVENT_HARDWARE, 9, TARE_NOISY_COUNT},
    {"L1-dcache-loads", EVENT_CACHE, L1D | LOAD, TARE_NOISY_COUNT},
    {"L1-dcache-load-misses", EVENT_CACHE, L1D | LOAD | MISS, TARE_NOISY_COUNT},
    {"L1-dcache-stores", EVENT_CACHE, L1D | STORE, TARE_NOISY_COUNT},
    {"L1-dcache-store-misses", EVENT_CACHE, L1D | STORE | MISS, TARE_NOISY_COUNT},
    {"L1-icache-loads", EVENT_CACHE, L1I | LOAD, TARE_NOISY_COUNT},
    {"L1-icache-load-misses", EVENT_CACHE, L1I | LOAD | MISS, TARE_NOISY_COUNT},
    {"LLC-loads", EVENT_CACHE, LLC | LOAD, TARE_NOISY_COUNT},
    {"LLC-load-misses", EVENT_CACHE, LLC | LOAD | MISS, TARE_NOISY_COUNT},
    {"LLC-stores", EVENT_CACHE, LLC | STORE, TARE_NOISY_COUNT},
    {"LLC-store-misses", EVENT_CACHE, LLC | STORE | MISS, TARE_NOISY_COUNT},
    {"dTLB-loads", EVENT_CACHE, DTLB | LOAD, TARE_NOISY_COUNT},
    {"dTLB-load-misses", EVENT_CACHE, DTLB | LOAD | MISS, TARE_NOISY_COUNT},
    {"dTLB-stores", EVENT_CACHE, DTLB | STORE, TARE_NOISY_COUNT},
    {"dTLB-store-misses", EVENT_CACHE, DTLB | STORE | MISS, TARE_NOISY_COUNT},
    {"iTLB-loads", EVENT_CACHE, ITLB | LOAD, TARE_NOISY_COUNT},
    {"iTLB-load-misses", EVENT_CACHE, ITLB | LOAD | MISS, TARE_NOISY_COUNT},
    {"cpu-clock", EVENT_SOFTWARE, 0, TARE_TIME},
    {"task-clock", EVENT_SOFTWARE, 1, TARE_TIME},
    {"page-faults", EVENT_SOFTWARE, 2, TARE_EXACT_COUNT},
    {"context-switches", EVENT_SOFTWARE, 3, TARE_NOISY_COUNT},
    {"cpu-migrations", EVENT_SOFTWARE, 4, TARE_NOISY_COUNT},
    {"minor-faults", EVENT_SOFTWARE, 5, TARE_EXACT_COUNT},
    {"major-faults", EVENT_SOFTWARE, 6, TARE_NOISY_COUNT},
    {"alignment-faults", EVENT_SOFTWARE, 7, TARE_EXACT_COUNT},
    {"emulation-faults", EVENT_SOFTWARE, 8, TARE_EXACT_COUNT},
    {NULL, EVENT_VENDOR, 0, TARE_NOISY_COUNT},
};

static struct event find(const char *name, size_t length)
{
    for (const struct event *event = tr_events; event->name; event++)
        if (strlen(event->name) == length && strncmp(event->name, name, length) == 0)
            return *event;
    if (name[0] == 'r' && length > 1 && strspn(name + 1, "0123456789abcdef") == length - 1)
        return (struct event){NULL, EVENT_RAW, strtoull(name + 1, NULL, 16), TARE_NOISY_COUNT};
    return (struct event){NULL, EVENT_VENDOR, 0, TARE_NOISY_COUNT};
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
