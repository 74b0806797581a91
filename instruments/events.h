/* The events that counters know, by the names that Linux's perf gives them. */
#ifndef TR_EVENTS_H
#define TR_EVENTS_H

#include <tare/instrument.h>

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
    uint64_t config; /* the kernel's number for it */
};

/* Ended by a NULL name. */
extern const struct event tr_events[];

/* What an instrument is asked to count: one name of a list. */
struct event_request {
    char name[TR_EVENT_NAME_SIZE]; /* as listed */
    struct event event;            /* its name is NULL unless it is one of tr_events */
    bool user, kernel;             /* from a suffix :u, :k or :uk; both false without one */
    struct tare_metric metric;     /* its name points into this struct */
};

/* Takes the next name from a list that tr_events_expand made. False at the end. */
bool tr_events_next(const char **list, struct event_request *request);

/* The list to use when none is given. */
#define TR_DEFAULT_EVENTS "cycles,instructions"

/* Turns a list as people type it (commas, spaces or lines, # comments, any letter case, presets and
 * aliases) into canonical names between commas, without repeats. The caller frees it. On failure it
 * returns NULL and explains in `why`. Defined in framework/counters/event_list.c. */
char *tr_events_expand(const char *text, char *why, size_t why_size);

#endif
