/* The alloc instrument: how many allocations the work asks for, and how many bytes. */
#include "alloc.h"

#include "../builtin.h"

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
static _Thread_local __attribute__((tls_model("initial-exec"))) uint64_t noted;
static bool redirected;
static const char *unavailable;

struct alloc {
    enum tare_scope scope;
    size_t pass;
    uint64_t values[METRICS];
    bool valid;
};

void tr_alloc_note(const volatile void *block, size_t size)
{
    if (atomic_load_explicit(&counting, memory_order_acquire) && block &&
        (all_threads || this_thread)) {
        atomic_fetch_add_explicit(&totals[ALLOCATIONS], 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&totals[BYTES], size, memory_order_relaxed);
        noted++;
    }
}

uint64_t tr_alloc_noted(void)
{
    return noted;
}

static void note_free(const volatile void *block)
{
    (void)block;
}

static const struct redirect *const redirects[] = {tr_malloc_redirects, tr_new_redirects, NULL};

/* Runs with counting on. Returns NULL, or why some allocations would be missed. */
static const char *hook(void)
{
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(tr_alloc_note, note_free);

    /* UBSan alone has the hooks and never calls them. TSan leaves out aligned allocations. */
    uint64_t hooked = tr_try_malloc();

    if (hooked == 1)
        return "this sanitizer reports only some allocations\n  use ASan, or no sanitizer";
    if (!hooked && sizeof(void *) != 8)
        return "calls to malloc can be watched only in a 64-bit program\n  rusage gives peak "
               "memory";
    redirected = !hooked && tr_redirect_find(redirects) && tr_redirect_apply(redirects);
    if (!hooked && (!redirected || tr_try_malloc() != 2))
        return "this program's calls to malloc can't be watched\n"
               "  link it as a PIE, with the C library and any allocator as shared libraries";
    if (!tr_try_new())
        return "this program's own operator new doesn't call malloc, so it can't be watched\n"
               "  move it to a shared library and use no sanitizer, or build without it";
    return NULL;
}

static void install(void)
{
    totals = mmap(NULL, METRICS * sizeof *totals, PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (totals == MAP_FAILED) {
        unavailable = "out of memory";
        return;
    }
    counting = this_thread = true;
    unavailable = hook();
    counting = this_thread = false;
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
        {sizeof *metrics, "allocations", "count", TARE_LOWER, TARE_EXACT_COUNT,
         .pass = COUNTING_PASS},
        {sizeof *metrics, "bytes", "bytes", TARE_LOWER, TARE_EXACT_COUNT, .pass = COUNTING_PASS},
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
