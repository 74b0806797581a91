/* The parts of the alloc instrument. */
#ifndef TR_ALLOC_H
#define TR_ALLOC_H

#include "redirect.h"

#include <tare/instrument.h>

enum { ALLOC_ALLOCATIONS, ALLOC_BYTES, ALLOC_PEAK, ALLOC_RETAINED, ALLOC_METRICS };

/* alloc.c: counts an allocation, unless `block` is NULL. */
void tr_alloc_note(const volatile void *block, size_t size, const void *caller);

/* These go round each call that may free a block, since another thread may get its address at once.
 * The second is given what the first gave, and whether the block has stayed after all. */
struct release {
    uintptr_t block;
    size_t size;
    uint64_t known;
};
struct release tr_alloc_begin_release(const volatile void *block);
void tr_alloc_end_release(struct release release, bool stays);

/* The outermost operator new that this thread has entered was called from here; or NULL. */
#define TR_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
extern TR_THREAD_LOCAL const void *tr_new_caller;

/* How many allocations this thread has had counted. */
uint64_t tr_alloc_noted(void);

/* malloc.c and new.c: the counting stand-ins for the functions of C and of C++. */
extern const struct redirect tr_malloc_redirects[], tr_new_redirects[];
extern const struct redirect tr_free_redirects[], tr_delete_redirects[];

/* These allocate while counting is on. The first returns how many of its two calls were counted.
 * The second is true if every call was, in each form of new that the program has. */
uint64_t tr_try_malloc(void);
bool tr_try_new(void);

/* When a block was allocated or freed. */
enum alloc_moment {
    OUTSIDE_ITERATION,
    UNTIMED, /* in a pause, or for a fresh input */
    TIMED
};

/* live.c, for a worker that runs single iterations. With `team`, the body runs on several threads.
 * Removing a block gives its size, or SIZE_MAX if it is unknown. */
bool tr_live_open(bool team);
void tr_live_add(uintptr_t address, size_t size, const void *caller, enum alloc_moment moment);
size_t tr_live_remove(uintptr_t address, enum alloc_moment moment);
void tr_live_begin_batch(void);
void tr_live_end_iteration(void);
void tr_live_measure(size_t metric, struct tare_measurement *out);
const char *tr_live_part(size_t metric, size_t part, double *value);

#endif
