/* The memory that a case is given, mapped apart from the heap that it may be measuring. */
#ifndef TR_WORKER_BUFFERS_H
#define TR_WORKER_BUFFERS_H

#include <pthread.h>
#include <tare/base.h>

struct buffer {
    unsigned char *mapping, *start;
    size_t mapped, size;
};

struct buffers {
    pthread_mutex_t lock;
    bool guarded; /* each buffer ends as near to a closed page as its alignment allows */
    struct buffer *items;
    size_t count;
    unsigned char *sweep; /* larger than the caches */
    size_t sweep_size;
};

void tr_buffers_init(struct buffers *buffers, bool guarded);
void tr_buffers_free(struct buffers *buffers);

/* NULL if there is no memory. `alignment` is a power of two. */
void *tr_buffers_add(struct buffers *buffers, size_t size, size_t alignment, size_t offset);

/* Whether `address` is just outside a buffer, and if so a description. Safe in a signal handler. */
bool tr_buffers_explain(const struct buffers *buffers, const void *address, char *text,
                        size_t size);

/* The first byte that was overwritten between a guarded buffer and its guards, or NULL. */
const void *tr_buffers_trampled(const struct buffers *buffers);

/* Pushes all data out of the caches that this core uses. */
void tr_buffers_evict(struct buffers *buffers);

#endif
