/* Counting stand-ins for the C library's ways to allocate. */
#include "alloc.h"

#include <stdlib.h>
#include <string.h>

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*reallocarray)(void *, size_t, size_t);
    void *(*valloc)(size_t);
    char *(*strdup)(const char *);
    char *(*strndup)(const char *, size_t);
} real;

/* One of these may call another through the same tables, as musl's do. Only the outer one counts.
 */
static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned depth;

static void *leave(void *block, size_t size)
{
    if (--depth == 0)
        tr_alloc_note(block, size);
    return block;
}

static void *counted_malloc(size_t size)
{
    depth++;
    return leave(real.malloc(size), size);
}

static void *counted_calloc(size_t count, size_t size)
{
    depth++;
    return leave(real.calloc(count, size), count * size);
}

static void *counted_realloc(void *block, size_t size)
{
    depth++;
    return leave(real.realloc(block, size), size);
}

static void *counted_aligned_alloc(size_t alignment, size_t size)
{
    depth++;
    return leave(real.aligned_alloc(alignment, size), size);
}

static void *counted_memalign(size_t alignment, size_t size)
{
    depth++;
    return leave(real.memalign(alignment, size), size);
}

static int counted_posix_memalign(void **block, size_t alignment, size_t size)
{
    depth++;

    int failure = real.posix_memalign(block, alignment, size);

    leave(failure ? NULL : *block, size);
    return failure;
}

static void *counted_reallocarray(void *block, size_t count, size_t size)
{
    depth++;
    return leave(real.reallocarray(block, count, size), count * size);
}

static void *counted_valloc(size_t size)
{
    depth++;
    return leave(real.valloc(size), size);
}

static char *leave_with_text(char *copy)
{
    return leave(copy, copy ? strlen(copy) + 1 : 0);
}

static char *counted_strdup(const char *text)
{
    depth++;
    return leave_with_text(real.strdup(text));
}

static char *counted_strndup(const char *text, size_t most)
{
    depth++;
    return leave_with_text(real.strndup(text, most));
}

/* The optional ones need not reach malloc: an allocator may have its own of each. */
const struct redirect tr_malloc_redirects[] = {
    {"malloc", (void (*)(void))counted_malloc, &real.malloc, REQUIRED},
    {"calloc", (void (*)(void))counted_calloc, &real.calloc, REQUIRED},
    {"realloc", (void (*)(void))counted_realloc, &real.realloc, REQUIRED},
    {"aligned_alloc", (void (*)(void))counted_aligned_alloc, &real.aligned_alloc, REQUIRED},
    {"memalign", (void (*)(void))counted_memalign, &real.memalign, REQUIRED},
    {"posix_memalign", (void (*)(void))counted_posix_memalign, &real.posix_memalign, REQUIRED},
    {"reallocarray", (void (*)(void))counted_reallocarray, &real.reallocarray, OPTIONAL},
    {"valloc", (void (*)(void))counted_valloc, &real.valloc, OPTIONAL},
    {"strdup", (void (*)(void))counted_strdup, &real.strdup, OPTIONAL},
    {"strndup", (void (*)(void))counted_strndup, &real.strndup, OPTIONAL},
    {0},
};

uint64_t tr_try_malloc(void)
{
    uint64_t before = tr_alloc_noted();
    void *plain, *aligned = NULL;

    __asm__ __volatile__("" ::: "memory");
    plain = malloc(1);
    if (posix_memalign(&aligned, 64, 1) != 0)
        aligned = NULL;
    __asm__ __volatile__("" ::"r"(plain), "r"(aligned) : "memory");

    uint64_t noted = tr_alloc_noted() - before;

    free(plain);
    free(aligned);
    return noted;
}
