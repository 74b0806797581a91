/* What each system can say of its machine. */
#ifndef TR_OS_FACTS_H
#define TR_OS_FACTS_H

#include "results/context.h"

struct cache {
    int level;
    const char *type; /* "data", "instruction" or "unified" */
    size_t size;
};

enum { TR_MOST_CACHES = 8 };

/* The first CPU's caches; returns how many. */
size_t tr_machine_caches(struct cache *caches);
size_t tr_largest_cache(void); /* 0 if unknown */

/* Adds what it knows of cpu, governor and libc. */
void tr_machine_add_facts(context **facts);

#endif
