/* The parts of the alloc instrument. */
#ifndef TR_ALLOC_H
#define TR_ALLOC_H

#include "redirect.h"

/* alloc.c: counts an allocation, unless `block` is NULL. */
void tr_alloc_note(const volatile void *block, size_t size);

/* How many allocations this thread has had counted. */
uint64_t tr_alloc_noted(void);

/* malloc.c and new.c: the counting stand-ins for the functions of C and of C++. */
extern const struct redirect tr_malloc_redirects[], tr_new_redirects[];

/* These allocate while counting is on. The first returns how many of its two calls were counted.
 * The second is true if every call was, in each form of new that the program has. */
uint64_t tr_try_malloc(void);
bool tr_try_new(void);

#endif
