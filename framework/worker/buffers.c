/* Maps buffers, guards them, and evicts them from the caches. */
#include "worker/buffers.h"

#include "base/memory.h"
#include "os/facts.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CANARY = 0xa5, CACHE_LINE = 64 };

static unsigned char *round_down(const unsigned char *address, size_t alignment)
{
    return (unsigned char *)((uintptr_t)address & ~(uintptr_t)(alignment - 1));
}

static unsigned char *round_up(const unsigned char *address, size_t alignment)
{
    return round_down(address + alignment - 1, alignment);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void tr_buffers_init(struct buffers *buffers, bool guarded)
{
    *buffers = (struct buffers){.guarded = guarded};
    pthread_mutex_init(&buffers->lock, NULL);
}

void tr_buffers_free(struct buffers *buffers)
{
    for (size_t i = 0; i < buffers->count; i++)
        munmap(buffers->items[i].mapping, buffers->items[i].mapped);
    free(buffers->items);
    free(buffers->sweep);
    pthread_mutex_destroy(&buffers->lock);
}

/* Moves the buffer to the end of its mapping, and closes the pages that it doesn't touch. */
static void guard(struct buffer *buffer, size_t alignment, size_t offset)
{
    size_t page = page_size();
    unsigned char *limit = buffer->mapping + buffer->mapped;

    buffer->start = round_down(limit - page - buffer->size - offset, alignment) + offset;

    unsigned char *end = buffer->start + buffer->size;
    unsigned char *first = round_down(buffer->start, page), *last = round_up(end, page);

    memset(first, CANARY, (size_t)(buffer->start - first));
    memset(end, CANARY, (size_t)(last - end));
    mprotect(buffer->mapping, (size_t)(first - buffer->mapping), PROT_NONE);
    mprotect(last, (size_t)(limit - last), PROT_NONE);
}

void *tr_buffers_add(struct buffers *buffers, size_t size, size_t alignment, size_t offset)
{
    size_t page = page_size(), most = SIZE_MAX / 4;

    if (size > most || alignment > most || offset > most)
        return NULL;

    struct buffer buffer = {.size = size,
                            .mapped = ((size + alignment + offset) / page + 3) * page};

    buffer.mapping =
        mmap(NULL, buffer.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer.mapping == MAP_FAILED)
        return NULL;
    buffer.start = round_up(buffer.mapping + page, alignment) + offset;
    if (buffers->guarded)
        guard(&buffer, alignment, offset);
    pthread_mutex_lock(&buffers->lock);
    *TR_PUSH(buffers->items, buffers->count) = buffer;
    pthread_mutex_unlock(&buffers->lock);
    return buffer.start;
}

bool tr_buffers_explain(const struct buffers *buffers, const void *address, char *text, size_t size)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const struct buffer *buffer = &buffers->items[i];

        if ((uintptr_t)address - (uintptr_t)buffer->mapping < buffer->mapped) {
            ptrdiff_t offset = (const unsigned char *)address - buffer->start;

            snprintf(text, size, "buffer %s: offset %td of a buffer of %zu bytes was touched",
                     offset < 0 ? "underrun" : "overrun", offset, buffer->size);
            return true;
        }
    }
    return false;
}

const void *tr_buffers_trampled(const struct buffers *buffers)
{
    size_t page = page_size();

    for (size_t i = 0; buffers->guarded && i < buffers->count; i++) {
        const unsigned char *start = buffers->items[i].start, *end = start + buffers->items[i].size;

        for (const unsigned char *at = end; at < round_up(end, page); at++)
            if (*at != CANARY)
                return at;
        for (const unsigned char *at = round_down(start, page); at < start; at++)
            if (*at != CANARY)
                return at;
    }
    return NULL;
}

static void flush(const struct buffer *buffer)
{
    for (size_t at = 0; buffer->size && at < buffer->size + CACHE_LINE; at += CACHE_LINE) {
        const unsigned char *line = buffer->start + (at < buffer->size ? at : buffer->size - 1);

#if defined(__x86_64__)
        __asm__ __volatile__("clflush %0" : : "m"(*line) : "memory");
#elif defined(__aarch64__)
        __asm__ __volatile__("dc civac, %0" : : "r"(line) : "memory");
#else
        (void)line;
#endif
    }
#if defined(__x86_64__)
    __asm__ __volatile__("mfence" : : : "memory");
#elif defined(__aarch64__)
    __asm__ __volatile__("dsb sy" : : : "memory");
#endif
}

/* Flushing is certain, but reaches only memory that we know of. Reading twice the largest cache
 * displaces the rest, as far as the replacement policy lets it. */
void tr_buffers_evict(struct buffers *buffers)
{
    pthread_mutex_lock(&buffers->lock);
    if (!buffers->sweep) {
        struct cache caches[TR_MOST_CACHES];
        size_t size = (size_t)32 << 20, most = (size_t)512 << 20;

        for (size_t i = tr_machine_caches(caches); i-- > 0;)
            size = 2 * caches[i].size > size ? 2 * caches[i].size : size;
        buffers->sweep_size = size > most ? most : size;
        buffers->sweep = memset(tr_resize(NULL, buffers->sweep_size, 1), 1, buffers->sweep_size);
    }
    for (size_t at = 0; at < buffers->sweep_size; at += CACHE_LINE)
        (void)((volatile unsigned char *)buffers->sweep)[at];
    for (size_t i = 0; i < buffers->count; i++)
        flush(&buffers->items[i]);
    pthread_mutex_unlock(&buffers->lock);
}
