/* Keeps finished builds between runs. Any number of processes may share one cache. */
#ifndef TR_DIFF_CACHE_H
#define TR_DIFF_CACHE_H

#include "support/error.h"

/* A folder in the cache, safe from eviction until it is closed. Starts zeroed. */
struct entry {
    char *path;
    int lock;
    bool finished; /* otherwise it is this process's to fill, and closing removes it */
};

/* Makes the cache below `chosen`, or below the user's cache folder if that is NULL. Returns its
 * absolute path for the caller to free, or NULL. */
char *tr_cache_open(const char *chosen, struct error *error);

/* Waits while another process fills the entry. All entries' paths are equally long. */
bool tr_entry_open(const char *cache, uint64_t key, struct entry *entry, struct error *error);
bool tr_entry_finish(struct entry *entry, struct error *error);
void tr_entry_close(struct entry *entry);

/* Removes all but the most recently used builds, and whatever a killed process left. */
void tr_cache_trim(const char *cache);

#endif
