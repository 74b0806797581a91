/* The process's regions and the threads that record them. These live in other people's programs:
 * they never abort or print, and what they have to drop is counted. */
#ifndef TR_REGIONS_REGIONS_H
#define TR_REGIONS_REGIONS_H

#include "base/error.h"
#include "builtin.h"
#include "regions/ledger.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>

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
    char path[PATH_MAX]; /* absolute, or empty */
    char *events;        /* expanded, or NULL */
    void *supervisor;    /* NULL unless some event works */
    size_t event_count;
    struct error why_no_events, why_no_warm_up;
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

/* threads.c. The pointers are NULL without memory, or past a limit. */
void tr_regions_start(void);
struct recorder *tr_recorder_start(void);
struct share *tr_recorder_share(struct recorder *recorder, const char *name);
bool tr_began_before_fork(void); /* excuses one end that has no begin */

/* settings.c: a mistake leaves the default, and is kept for the file. */
void tr_read_region_settings(struct region_settings *settings);

/* signals.c: between these, a write on this thread fails where it would have raised a signal. */
struct held_signals {
    sigset_t mask, pending; /* as they were */
};
void tr_hold_signals(struct held_signals *held);
void tr_release_signals(const struct held_signals *held);

/* collect.c: fills zeroed results, which the caller frees. False if memory ran out on the way. */
struct results;
bool tr_collect_regions(struct results *results);

/* write.c: writes settings.path, if it can. */
void tr_write_regions_at_exit(void);

#endif
