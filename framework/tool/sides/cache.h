/* The folder where tare builds. Any number of commands may share it. */
#ifndef TR_SIDES_CACHE_H
#define TR_SIDES_CACHE_H

#include "base/error.h"

/* Starts zeroed. Its paths are absolute. */
struct build_cache {
    char *top;
    char *work;    /* this command's alone, and empty at first */
    char *scratch; /* in that, for what need not outlast the command */
    int lock;
};

/* Makes it, closed to other users, below `chosen`, or with NULL below the user's cache folder. */
bool tr_cache_open(struct build_cache *cache, const char *chosen, struct error *error);

/* With `keeping`, the folders named old and new stay until another command opens the cache. */
void tr_cache_close(struct build_cache *cache, bool keeping);

/* A path for what is kept of one `kind` about `subject`, for the caller to free. */
char *tr_cache_path(const struct build_cache *cache, const char *kind, const char *subject);

#endif
