/* Keeps finished builds between runs. Any number of processes may share one cache. */
#ifndef TR_SIDES_CACHE_H
#define TR_SIDES_CACHE_H

#include "base/error.h"

/* A folder in the cache, safe from eviction until it is closed. Starts zeroed. */
struct cache_entry {
    char *path;
    int lock;
    bool finished; /* otherwise it is this process's to fill, and closing removes it */
    bool once;     /* set before finishing: it serves only the run that filled it */
};

/* Makes the cache, closed to other users, below `chosen`, or below the user's cache folder if that
 * is NULL. Returns its absolute path for the caller to free, or NULL. */
char *tr_cache_open(const char *chosen, struct error *error);

/* Waits while another process fills the entry. All entries' paths are equally long. */
bool tr_cache_entry_open(const char *cache, uint64_t key, struct cache_entry *entry,
                         struct error *error);
/* Takes an entry to add to it, with what it held if that was finished. It doesn't wait, and is
 * false if another run has the entry. */
bool tr_cache_entry_try(const char *cache, uint64_t key, struct cache_entry *entry);

/* Takes a finished entry to change it, unless another run is using it. Then it must be closed. */
bool tr_cache_entry_reopen(struct cache_entry *entry);
void tr_cache_entry_empty(struct cache_entry *entry); /* one that is not finished */
bool tr_cache_entry_finish(struct cache_entry *entry, struct error *error);
void tr_cache_entry_close(struct cache_entry *entry);

/* The folder of the objects that builds share, for the caller to free. */
char *tr_cache_objects(const char *cache);

/* Removes all but the most recently used builds and objects, and whatever a killed process left. */
void tr_cache_trim(const char *cache);

#endif
