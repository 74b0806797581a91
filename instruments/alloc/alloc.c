/* The alloc instrument: how many allocations the work asks for, how many bytes, and for how long.
 */
#include "alloc.h"

#include "../builtin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The metrics that timed workers count; and then whether an allocation was not tracked. */
enum { SUMS = ALLOC_BYTES + 1, IN_CHILDREN = SUMS };

/* Counting slows each allocation, so it has a pass of its own, after the one that is timed. */
enum { COUNTING_PASS = 1 };

/* A sanitizer has its own allocator, and offers this to watch it. */
extern int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                     void (*)(const volatile void *))
    __attribute__((weak));

/* A process has one allocator, so this is not per instrument. */
static _Atomic uint64_t *totals; /* in memory that forked children share */
static atomic_bool counting, in_iteration, all_threads;
static atomic_bool tracking, met_unknown; /* blocks; and one that is older than that was freed */
static TR_THREAD_LOCAL bool this_thread;  /* it runs the case */
static TR_THREAD_LOCAL uint64_t noted, known, releasing;
TR_THREAD_LOCAL const void *tr_new_caller;
static bool redirected;
static const char *unavailable;

struct alloc {
    enum tare_scope scope;
    size_t pass;
    uint64_t values[SUMS];
    bool valid, single, in_batch;
};

static bool is_counted(void)
{
    return atomic_load_explicit(&counting, memory_order_acquire) && (all_threads || this_thread);
}

static enum alloc_moment moment(void)
{
    return is_counted()                                   ? TIMED
           : in_iteration && (all_threads || this_thread) ? UNTIMED
                                                          : OUTSIDE_ITERATION;
}

void tr_alloc_note(const volatile void *block, size_t size, const void *caller)
{
    bool counted = block && is_counted();

    if (counted) {
        atomic_fetch_add_explicit(&totals[ALLOC_ALLOCATIONS], 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&totals[ALLOC_BYTES], size, memory_order_relaxed);
        if (!tracking && !totals[IN_CHILDREN])
            totals[IN_CHILDREN] = 1;
    }
    if (block && tracking)
        tr_live_add((uintptr_t)block, size, tr_new_caller ? tr_new_caller : caller, moment());
    noted += block != NULL;
    tr_new_caller = NULL;
}

struct release tr_alloc_begin_release(const volatile void *block)
{
    struct release release = {tracking ? (uintptr_t)block : 0, SIZE_MAX, known};

    if (release.block) {
        release.size = tr_live_remove(release.block, moment());
        known += release.size != SIZE_MAX;
        releasing++;
    }
    return release;
}

/* An operator delete may pass the block on to free, or a larger one that holds it. */
void tr_alloc_end_release(struct release release, bool stays)
{
    if (!release.block)
        return;
    if (--releasing == 0 && known == release.known && !stays && moment() != OUTSIDE_ITERATION)
        met_unknown = true;
    if (stays && release.size != SIZE_MAX)
        tr_live_add(release.block, release.size, NULL, moment());
}

uint64_t tr_alloc_noted(void)
{
    return noted;
}

static void note_malloc(const volatile void *block, size_t size)
{
    tr_alloc_note(block, size, __builtin_return_address(0));
}

static void note_free(const volatile void *block)
{
    tr_alloc_end_release(tr_alloc_begin_release(block), false);
}

/* The last two are added only for tracking. */
static const struct redirect *redirects[] = {tr_malloc_redirects, tr_new_redirects, NULL, NULL,
                                             NULL};

/* Runs with counting on. Returns NULL, or why some allocations would be missed. */
static const char *hook(void)
{
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);

    /* UBSan alone has the hooks and never calls them. TSan leaves out aligned allocations. */
    uint64_t hooked = tr_try_malloc();

    if (hooked == 1)
        return "this sanitizer reports only some allocations\n  use ASan, or no sanitizer";
    if (!hooked && sizeof(void *) != 8)
        return "calls to malloc can be watched only in a 64-bit program\n  rusage gives peak "
               "memory";
    redirected = !hooked && tr_redirect_find(redirects) && tr_redirect_apply(redirects, false);
    if (!hooked && (!redirected || tr_try_malloc() != 2))
        return "this program's calls to malloc can't be watched\n"
               "  link it as a PIE, with the C library and any allocator as shared libraries";
    if (!tr_try_new())
        return "this program's own operator new doesn't call malloc, so it can't be watched\n"
               "  move it to a shared library and use no sanitizer, or build without it";
    return NULL;
}

/* A child can't share the table, nor trust its lock. */
static void stop_tracking(void)
{
    tracking = false;
}

static void install(void)
{
    pthread_atfork(NULL, NULL, stop_tracking);
    totals = mmap(NULL, (SUMS + 1) * sizeof *totals, PROT_READ | PROT_WRITE,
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
    alloc->single = options->role == TARE_SINGLE;
    pthread_once(&once, install);
    if (unavailable || !alloc->single)
        return unavailable;
    redirects[2] = tr_free_redirects;
    redirects[3] = tr_delete_redirects;
    if (redirected && !(tr_redirect_find(redirects + 2) && tr_redirect_apply(redirects, true)))
        return "this program's calls to free can't be watched";
    tracking = tr_live_open(options->threads > 1);
    return tracking ? NULL : "out of memory";
}

static void alloc_close(void *self)
{
    stop_tracking();
    free(self);
}

static const struct tare_metric *alloc_metric(void *self, size_t index)
{
    static const struct tare_metric metrics[ALLOC_METRICS] = {
        {sizeof *metrics, "allocations", "count", TARE_LOWER, TARE_EXACT_COUNT,
         .pass = COUNTING_PASS},
        {sizeof *metrics, "bytes", "bytes", TARE_LOWER, TARE_EXACT_COUNT, .pass = COUNTING_PASS},
        {sizeof *metrics, "peak", "bytes", TARE_LOWER, TARE_LEVEL, .single = true},
        {sizeof *metrics, "retained", "bytes", TARE_LOWER, TARE_EXACT_COUNT, .single = true},
    };

    (void)self;
    return index < ALLOC_METRICS ? &metrics[index] : NULL;
}

/* Every batch begins with this. */
static void alloc_set_pass(void *self, size_t pass)
{
    struct alloc *alloc = self;

    alloc->pass = pass;
    in_iteration = alloc->in_batch = false;
}

static void alloc_start(void *self)
{
    struct alloc *alloc = self;

    /* The set-up may have loaded a library. */
    alloc->valid = !redirected || tr_redirect_apply(redirects, false);
    if (alloc->single && !alloc->in_batch) {
        tr_live_begin_batch();
        met_unknown = false;
        totals[IN_CHILDREN] = 0;
    }
    for (size_t i = 0; i < SUMS; i++)
        alloc->values[i] = totals[i];
    all_threads = alloc->scope == TARE_PROCESS;
    this_thread = true;
    in_iteration = alloc->in_batch = alloc->single;
    counting = alloc->pass == COUNTING_PASS || alloc->single;
}

static void alloc_stop(void *self)
{
    struct alloc *alloc = self;

    counting = false;
    for (size_t i = 0; i < SUMS; i++)
        alloc->values[i] = totals[i] - alloc->values[i];
}

static void alloc_end_iteration(void *self, double nanoseconds)
{
    (void)self, (void)nanoseconds;
    in_iteration = false;
    tr_live_end_iteration();
}

static void measure_singles(size_t index, struct tare_measurement *out)
{
    tr_live_measure(index, out);
    if (index >= SUMS && met_unknown)
        out->unavailable =
            "the loop frees memory that was allocated before tare_main\n  allocate it in the case";
    else if (index >= SUMS && totals[IN_CHILDREN])
        out->unavailable = "a child process allocates, and only this one's blocks are tracked";
}

static const char *alloc_part(void *self, size_t index, size_t part, double *value)
{
    return ((const struct alloc *)self)->single ? tr_live_part(index, part, value) : NULL;
}

static void alloc_measurement(void *self, size_t index, struct tare_measurement *out)
{
    struct alloc *alloc = self;

    if (alloc->single)
        measure_singles(index, out);
    else
        out->value = (double)alloc->values[index];
    if (!alloc->valid)
        out->unavailable = "a library's calls to malloc can't be watched";
}

const struct tare_instrument tr_alloc_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "alloc",
    .open = alloc_open,
    .close = alloc_close,
    .get_metric = alloc_metric,
    .start = alloc_start,
    .stop = alloc_stop,
    .get_measurement = alloc_measurement,
    .set_pass = alloc_set_pass,
    .get_part = alloc_part,
    .end_iteration = alloc_end_iteration,
};
