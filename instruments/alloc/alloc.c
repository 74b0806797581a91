/* The alloc instrument: how many allocations the work asks for, and how many bytes. */
#include "../builtin.h"
#include "redirect.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ALLOCATIONS, BYTES, METRICS };

/* Counting slows each allocation, so it has a pass of its own, after the one that is timed. */
enum { COUNTING_PASS = 1 };

/* A sanitizer has its own allocator, and offers this to watch it. */
extern int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                     void (*)(const volatile void *))
    __attribute__((weak));

/* A process has one allocator, so this is not per instrument. */
static _Atomic uint64_t *totals; /* in memory that forked children share */
static atomic_bool counting, all_threads;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool this_thread;
static bool redirected;
static const char *unavailable;

struct alloc {
    enum tare_scope scope;
    size_t pass;
    uint64_t values[METRICS];
    bool valid;
};

static void note(const volatile void *block, size_t size)
{
    if (atomic_load_explicit(&counting, memory_order_acquire) && block &&
        (all_threads || this_thread)) {
        atomic_fetch_add_explicit(&totals[ALLOCATIONS], 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&totals[BYTES], size, memory_order_relaxed);
    }
}

static void note_free(const volatile void *block)
{
    (void)block;
}

static void *noted(void *block, size_t size)
{
    note(block, size);
    return block;
}

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} real;

static void *counted_malloc(size_t size)
{
    return noted(real.malloc(size), size);
}

static void *counted_calloc(size_t count, size_t size)
{
    return noted(real.calloc(count, size), count * size);
}

static void *counted_realloc(void *block, size_t size)
{
    return noted(real.realloc(block, size), size);
}

static void *counted_aligned_alloc(size_t alignment, size_t size)
{
    return noted(real.aligned_alloc(alignment, size), size);
}

static void *counted_memalign(size_t alignment, size_t size)
{
    return noted(real.memalign(alignment, size), size);
}

static int counted_posix_memalign(void **block, size_t alignment, size_t size)
{
    int failure = real.posix_memalign(block, alignment, size);

    note(failure ? NULL : *block, size);
    return failure;
}

/* strdup, reallocarray and C++'s new reach these through their own libraries' tables. */
static const struct redirect redirects[] = {
    {"malloc", (void (*)(void))counted_malloc, &real.malloc},
    {"calloc", (void (*)(void))counted_calloc, &real.calloc},
    {"realloc", (void (*)(void))counted_realloc, &real.realloc},
    {"aligned_alloc", (void (*)(void))counted_aligned_alloc, &real.aligned_alloc},
    {"memalign", (void (*)(void))counted_memalign, &real.memalign},
    {"posix_memalign", (void (*)(void))counted_posix_memalign, &real.posix_memalign},
    {NULL, NULL, NULL},
};

/* Makes two allocations of different kinds, and returns how many were noticed. */
static uint64_t try_two(void)
{
    uint64_t before = totals[ALLOCATIONS];
    void *plain, *aligned = NULL;

    counting = this_thread = true;
    __asm__ __volatile__("" ::: "memory");
    plain = malloc(1);
    if (posix_memalign(&aligned, 64, 1) != 0)
        aligned = NULL;
    __asm__ __volatile__("" ::"r"(plain), "r"(aligned) : "memory");
    counting = this_thread = false;
    free(plain);
    free(aligned);
    return totals[ALLOCATIONS] - before;
}

static void install(void)
{
    totals = mmap(NULL, METRICS * sizeof *totals, PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (totals == MAP_FAILED) {
        unavailable = "out of memory";
        return;
    }
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(note, note_free);

    /* UBSan alone has the hooks and never calls them. TSan leaves out aligned allocations. */
    uint64_t hooked = try_two();

    if (hooked == 1)
        unavailable = "this sanitizer reports only some allocations\n  use ASan, or no sanitizer";
    if (hooked)
        return;
    redirected = tr_redirect_find(redirects) && tr_redirect_apply(redirects);
    if (!redirected || try_two() != 2)
        unavailable =
            "this program's calls to malloc can't be watched\n"
            "  link it as a PIE, with the C library and any allocator as shared libraries";
}

static const char *alloc_open(void **self, const struct tare_instrument_options *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct alloc *alloc = *self = calloc(1, sizeof *alloc);

    if (!alloc)
        return "out of memory";
    alloc->scope = options->scope;
    pthread_once(&once, install);
    return unavailable;
}

static const struct tare_metric *alloc_metric(void *self, size_t index)
{
    static const struct tare_metric metrics[METRICS] = {
        {sizeof *metrics, "allocations", "count", TARE_LOWER, TARE_TOTAL, NULL, COUNTING_PASS},
        {sizeof *metrics, "bytes", "bytes", TARE_LOWER, TARE_TOTAL, NULL, COUNTING_PASS},
    };

    (void)self;
    return index < METRICS ? &metrics[index] : NULL;
}

static void alloc_set_pass(void *self, size_t pass)
{
    ((struct alloc *)self)->pass = pass;
}

static void alloc_start(void *self)
{
    struct alloc *alloc = self;

    /* The set-up may have loaded a library. */
    alloc->valid = !redirected || tr_redirect_apply(redirects);
    for (size_t i = 0; i < METRICS; i++)
        alloc->values[i] = totals[i];
    all_threads = alloc->scope == TARE_PROCESS;
    counting = this_thread = alloc->pass == COUNTING_PASS;
}

static void alloc_stop(void *self)
{
    struct alloc *alloc = self;

    counting = this_thread = false;
    for (size_t i = 0; i < METRICS; i++)
        alloc->values[i] = totals[i] - alloc->values[i];
}

static void alloc_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct alloc *alloc = self;

    out->value = (double)alloc->values[index];
    if (!alloc->valid)
        out->unavailable = "a library's calls to malloc can't be watched";
}

const struct tare_instrument tr_alloc_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "alloc",
    .open = alloc_open,
    .close = free,
    .get_metric = alloc_metric,
    .start = alloc_start,
    .stop = alloc_stop,
    .get_measurement = alloc_measurement,
    .set_pass = alloc_set_pass,
};
