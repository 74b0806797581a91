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
    void (*free)(void *);
} real;

/* One of these may call another through the same tables, as musl's do. Only the outer one counts.
 */
static TR_THREAD_LOCAL unsigned depth;

static void *leave_to(const void *caller, void *block, size_t size)
{
    if (--depth == 0)
        tr_alloc_note(block, size, caller);
    return block;
}

#define LEAVE(block, size) leave_to(__builtin_return_address(0), block, size)

static void *counted_malloc(size_t size)
{
    depth++;
    return LEAVE(real.malloc(size), size);
}

static void *counted_calloc(size_t count, size_t size)
{
    depth++;
    return LEAVE(real.calloc(count, size), count * size);
}

static void *counted_realloc(void *block, size_t size)
{
    struct release old = tr_alloc_begin_release(depth++ ? NULL : block);
    void *moved = real.realloc(block, size);

    tr_alloc_end_release(old, !moved && size);
    return LEAVE(moved, size);
}

static void *counted_aligned_alloc(size_t alignment, size_t size)
{
    depth++;
    return LEAVE(real.aligned_alloc(alignment, size), size);
}

static void *counted_memalign(size_t alignment, size_t size)
{
    depth++;
    return LEAVE(real.memalign(alignment, size), size);
}

static int counted_posix_memalign(void **block, size_t alignment, size_t size)
{
    depth++;

    int failure = real.posix_memalign(block, alignment, size);

    LEAVE(failure ? NULL : *block, size);
    return failure;
}

static void *counted_reallocarray(void *block, size_t count, size_t size)
{
    struct release old = tr_alloc_begin_release(depth++ ? NULL : block);
    void *moved = real.reallocarray(block, count, size);

    tr_alloc_end_release(old, !moved && count && size);
    return LEAVE(moved, count * size);
}

static void *counted_valloc(size_t size)
{
    depth++;
    return LEAVE(real.valloc(size), size);
}

static char *counted_strdup(const char *text)
{
    depth++;
    return LEAVE(real.strdup(text), strlen(text) + 1);
}

static char *counted_strndup(const char *text, size_t most)
{
    depth++;
    return LEAVE(real.strndup(text, most), strnlen(text, most) + 1);
}

static void counted_free(void *block)
{
    struct release release = tr_alloc_begin_release(depth ? NULL : block);

    real.free(block);
    tr_alloc_end_release(release, false);
}

const struct redirect tr_free_redirects[] = {
    {"free", (void (*)(void))counted_free, &real.free, REQUIRED}, {0}};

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
