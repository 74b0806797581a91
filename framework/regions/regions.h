/* The process's regions and the threads that record them. These live in other people's programs:
 * recording never aborts, and what it has to drop is counted. */
#ifndef TR_REGIONS_REGIONS_H
#define TR_REGIONS_REGIONS_H

#include "base/error.h"
#include "builtin.h"
#include "regions/ledger.h"

#include <pthread.h>

enum { MAX_REGIONS = 4096, MAX_DEPTH = 128, MAX_REGION_NAME = 255 };
enum { NAME_BUCKETS = 512, RECENT_SLOTS = 64 };

struct region {
    struct region *next;  /* in its bucket */
    struct ledger *ended; /* what the threads that have exited recorded */
    size_t number;        /* in order of first use */
    _Atomic uint64_t warm_up_calls, stray_ends, unended;
    char name[];
};

/* One thread's part of a region. */
struct share {
    struct share *next; /* in its bucket */
    struct region *region;
    struct ledger *ledger;
    bool warm;
};

/* A call in progress. */
struct frame {
    struct share *share; /* NULL if the call is dropped */
    uint64_t began;
    bool counted;
};

struct recorder {
    size_t depth;                       /* may pass MAX_DEPTH */
    void *counters;                     /* NULL if this thread counts no events */
    struct count *starts;               /* for each frame, a count for each event */
    struct share *recent[RECENT_SLOTS]; /* by the address of the name */
    struct frame frames[MAX_DEPTH];
    struct share *buckets[NAME_BUCKETS]; /* changed only under the lock */
    struct recorder *next, **link;
};

/* What the environment asks for. It doesn't change once read. */
struct region_settings {
    char *path;       /* absolute, or NULL */
    char *events;     /* expanded, or NULL */
    void *supervisor; /* NULL unless some event works */
    size_t event_count;
    struct error why_no_events;
    uint64_t warm_up;
};

struct region_registry {
    pthread_mutex_t lock; /* for a thread's first use of a name, its exit, and reports */
    struct region_settings settings;
    struct region *buckets[NAME_BUCKETS];
    size_t count;
    struct recorder *recorders;
    _Atomic uint64_t dropped; /* calls past a limit, or without memory */
    bool forked;
};

extern struct region_registry tr_regions;
extern _Thread_local __attribute__((tls_model("initial-exec"))) struct recorder *tr_recorder;

/* registry.c. The pointers are NULL without memory, or past a limit. */
void tr_regions_start(void);
struct recorder *tr_recorder_start(void);
struct share *tr_recorder_share(struct recorder *recorder, const char *name);
bool tr_began_before_fork(void); /* excuses one end that has no begin */

/* settings.c: faults go to standard error, and leave the defaults. */
void tr_read_region_settings(struct region_settings *settings);

/* report.c: writes settings.path, and prints what went wrong. */
void tr_report_regions_at_exit(void);

#endif
