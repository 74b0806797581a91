/* What each system can say of its machine. */
#ifndef TR_OS_FACTS_H
#define TR_OS_FACTS_H

#include <stddef.h>

struct cache {
    int level;
    const char *type; /* "data", "instruction" or "unified" */
    size_t size;
};

enum { TR_MOST_CACHES = 8 };

/* The first CPU's caches; returns how many. */
size_t tr_machine_caches(struct cache *caches);

/* Each text is NULL if it is unknown. The caller frees them. */
struct facts {
    char *cpu, *governor, *libc;
    double hertz; /* the rate that the system gives for its CPUs, or 0 */
};

struct facts tr_machine_facts(void);

#endif
