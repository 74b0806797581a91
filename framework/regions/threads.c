/* Keeps track of regions and threads, through threads' exits, forks and the end of the process. */
#include "regions/regions.h"

#include "base/index.h"
#include "counters/system.h"

#include <stdlib.h>
#include <string.h>

struct region_registry tr_regions = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local __attribute__((tls_model("initial-exec"))) struct recorder *tr_recorder;

static pthread_key_t exit_key;
static bool has_exit_key;
static _Thread_local __attribute__((tls_model("initial-exec"))) size_t open_at_fork;

static struct region *find_region(const char *name, size_t bucket)
{
    for (struct region *region = tr_regions.buckets[bucket]; region; region = region->next)
        if (strcmp(region->name, name) == 0)
            return region;
    if (tr_regions.count == MAX_REGIONS)
        return NULL;

    size_t size = strlen(name) + 1;
    struct region *region = calloc(1, sizeof *region + size);

    if (!region || !(region->ended = tr_ledger_new(tr_regions.settings.event_count))) {
        free(region);
        return NULL;
    }
    memcpy(region->name, name, size);
    region->number = tr_regions.count++;
    region->next = tr_regions.buckets[bucket];
    return tr_regions.buckets[bucket] = region;
}

static struct share *add_share(struct recorder *recorder, const char *name, size_t bucket)
{
    struct region *region = find_region(name, bucket);
    struct share *share = region ? calloc(1, sizeof *share) : NULL;

    if (!share || !(share->ledger = tr_ledger_new(tr_regions.settings.event_count))) {
        free(share);
        return NULL;
    }
    share->region = region;
    share->next = recorder->buckets[bucket];
    return recorder->buckets[bucket] = share;
}

struct share *tr_recorder_share(struct recorder *recorder, const char *name)
{
    size_t length = strnlen(name, MAX_REGION_NAME + 1);
    size_t bucket = tr_hash(TR_HASH_START, name, length) % NAME_BUCKETS;
    struct share *share = recorder->buckets[bucket];

    while (share && strcmp(share->region->name, name) != 0)
        share = share->next;
    if (share || length == 0 || length > MAX_REGION_NAME)
        return share;
    pthread_mutex_lock(&tr_regions.lock);
    share = add_share(recorder, name, bucket);
    pthread_mutex_unlock(&tr_regions.lock);
    return share;
}

/* Under the lock. Frees a recorder, after adding what it recorded to the regions if `keep`. */
static void remove_recorder(struct recorder *recorder, bool keep)
{
    static struct slices slices;

    for (size_t i = 0; keep && i < recorder->depth && i < MAX_DEPTH; i++)
        if (recorder->frames[i].share)
            recorder->frames[i].share->region->unended++;
    for (size_t bucket = 0; bucket < NAME_BUCKETS; bucket++) {
        for (struct share *share; (share = recorder->buckets[bucket]); free(share)) {
            recorder->buckets[bucket] = share->next;
            if (keep)
                tr_ledger_pour(share->ledger, share->region->ended, &slices);
            free(share->ledger);
        }
    }
    *recorder->link = recorder->next;
    if (recorder->next)
        recorder->next->link = recorder->link;
    tr_system_close(recorder->counters);
    free(recorder->starts);
    free(recorder);
}

static void set_recorder(struct recorder *recorder)
{
    tr_recorder = recorder;
    if (has_exit_key)
        pthread_setspecific(exit_key, recorder);
}

static void lock(void)
{
    pthread_mutex_lock(&tr_regions.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&tr_regions.lock);
}

static void at_thread_exit(void *recorder)
{
    set_recorder(NULL);
    lock();
    remove_recorder(recorder, true);
    unlock();
}

/* The child's counters still watch the parent's threads, and its totals are the parent's. */
static void in_forked_child(void)
{
    open_at_fork += tr_recorder ? tr_recorder->depth : 0;
    set_recorder(NULL);
    for (struct recorder *recorder = tr_regions.recorders, *next; recorder; recorder = next) {
        next = recorder->next;
        remove_recorder(recorder, false);
    }
    for (size_t bucket = 0; bucket < NAME_BUCKETS; bucket++) {
        for (struct region *region; (region = tr_regions.buckets[bucket]); free(region)) {
            tr_regions.buckets[bucket] = region->next;
            free(region->ended);
        }
    }
    tr_regions.count = 0;
    tr_regions.dropped = 0;
    tr_regions.forked = true;
    unlock();
}

bool tr_began_before_fork(void)
{
    return open_at_fork && open_at_fork--;
}

static void at_process_exit(void)
{
    if (tr_recorder)
        at_thread_exit(tr_recorder);
    tr_write_regions_at_exit();
    /* kperf's state is the system's, and the parent's to restore. */
    lock();
    if (!tr_regions.forked) {
        tr_system_close(tr_regions.settings.supervisor);
        tr_regions.settings.supervisor = NULL;
    }
    unlock();
}

static void start_once(void)
{
    tr_read_region_settings(&tr_regions.settings);
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
    pthread_atfork(lock, unlock, in_forked_child);
    atexit(at_process_exit);
}

void tr_regions_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_once);
}

/* A thread that can't count every event that the others do counts none, so that no sum is short. */
static void open_counters(struct recorder *recorder, size_t working)
{
    struct error error;

    recorder->starts = calloc(MAX_DEPTH * tr_regions.settings.event_count, sizeof(struct count));
    if (recorder->starts)
        recorder->counters =
            tr_system_open(tr_regions.settings.events, TARE_THREAD, TARE_WORKER, &error);
    if (tr_system_count(recorder->counters, true) != working) {
        tr_system_close(recorder->counters);
        recorder->counters = NULL;
    }
}

struct recorder *tr_recorder_start(void)
{
    tr_regions_start();

    struct recorder *recorder = calloc(1, sizeof *recorder);

    if (!recorder)
        return NULL;
    lock();

    size_t working = tr_system_count(tr_regions.settings.supervisor, true);

    if (working)
        open_counters(recorder, working);
    recorder->link = &tr_regions.recorders;
    recorder->next = tr_regions.recorders;
    if (recorder->next)
        recorder->next->link = &recorder->next;
    tr_regions.recorders = recorder;
    unlock();
    set_recorder(recorder);
    return recorder;
}
