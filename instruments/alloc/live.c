/* Keeps the size of every live block, and what each place in the code has allocated.
 *
 * `retained` is the balance of a whole iteration, so that a pause may clean up or prepare. `peak`
 * leaves out the blocks of untimed work.
 *
 * It runs inside malloc, so its own memory comes from mmap. */
#include "alloc.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

extern int backtrace(void **frames, int most) __attribute__((weak)); /* musl has none */

enum { SITE_BITS = 12, MOST_SITES = 1 << (SITE_BITS - 1), MOST_FRAMES = 12, MOST_RUNTIMES = 16 };

struct alloc_site {
    uintptr_t address;
    int64_t values[ALLOC_METRICS];
    int64_t live, at_peak; /* in this iteration; the second holds only if `peaks` is the latest */
    uint64_t peaks;
};

struct block {
    uintptr_t address;
    size_t size;
    struct alloc_site *site;
    bool untimed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks; /* a hash table with linear probing, as is the next */
static struct alloc_site sites[1 << SITE_BITS], *used[MOST_SITES + 1], elsewhere;
static size_t block_bits, block_count, site_count, runtime_count;
static struct {
    uintptr_t start, size;
} runtimes[MOST_RUNTIMES];
static int64_t totals[ALLOC_METRICS], live, peak;
static uint64_t peaks;
static const char *fault;

static bool in_team;
static uint64_t iteration;
static TR_THREAD_LOCAL struct {
    uint64_t iteration;
    int64_t live, peak;
} own;

static size_t slot_of(uintptr_t address, size_t bits)
{
    return (size_t)((uint64_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

static struct block *find_block(uintptr_t address)
{
    size_t at = slot_of(address, block_bits);

    while (blocks[at].address && blocks[at].address != address)
        at = (at + 1) % ((size_t)1 << block_bits);
    return &blocks[at];
}

static bool grow(void)
{
    size_t size = blocks ? (size_t)1 << block_bits : 0, bits = blocks ? block_bits + 1 : 12;
    struct block *old = blocks, *larger = mmap(NULL, sizeof *old << bits, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (larger == MAP_FAILED)
        return false;
    blocks = larger;
    block_bits = bits;
    for (size_t i = 0; i < size; i++)
        if (old[i].address)
            *find_block(old[i].address) = old[i];
    if (old)
        munmap(old, size * sizeof *old);
    return true;
}

/* The rest of its run is entered again, so that no search stops at the hole. */
static void remove_block(struct block *block)
{
    size_t size = (size_t)1 << block_bits;

    block->address = 0;
    block_count--;
    for (size_t at = ((size_t)(block - blocks) + 1) % size; blocks[at].address;
         at = (at + 1) % size) {
        struct block moved = blocks[at];

        blocks[at].address = 0;
        *find_block(moved.address) = moved;
    }
}

static struct alloc_site *find_site(uintptr_t address)
{
    size_t at = slot_of(address, SITE_BITS);

    while (sites[at].address && sites[at].address != address)
        at = (at + 1) % (1 << SITE_BITS);
    if (sites[at].address || !address || site_count > MOST_SITES)
        return sites[at].address ? &sites[at] : &elsewhere;
    sites[at].address = address;
    return used[site_count++] = &sites[at];
}

static int note_runtime(struct dl_phdr_info *object, size_t size, void *unused)
{
    static const char *const names[] = {"/libc.so", "/libstdc++.so", "/libc++.so", "/libasan.so"};

    (void)size, (void)unused;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        for (size_t j = 0; strstr(object->dlpi_name, names[i]) && j < object->dlpi_phnum; j++) {
            if (object->dlpi_phdr[j].p_flags & PF_X && runtime_count < MOST_RUNTIMES) {
                runtimes[runtime_count].start = object->dlpi_addr + object->dlpi_phdr[j].p_vaddr;
                runtimes[runtime_count++].size = object->dlpi_phdr[j].p_memsz;
            }
        }
    }
    return 0;
}

static bool is_in_runtime(const void *address)
{
    for (size_t i = 0; i < runtime_count; i++)
        if ((uintptr_t)address - runtimes[i].start < runtimes[i].size)
            return true;
    return false;
}

/* What the standard library allocates is put down to the code that called it. */
static uintptr_t place_of(const void *caller)
{
    void *frames[MOST_FRAMES];
    int count = backtrace && is_in_runtime(caller) ? backtrace(frames, MOST_FRAMES) : 0, at = 0;

    while (at < count && frames[at] != caller)
        at++;
    while (at < count && is_in_runtime(frames[at]))
        at++;
    return (uintptr_t)(at < count ? frames[at] : caller);
}

/* The first backtrace loads a library. */
bool tr_live_open(bool team)
{
    in_team = team;
    if (backtrace)
        backtrace(&(void *){NULL}, 1);
    if (!site_count) {
        dl_iterate_phdr(note_runtime, NULL);
        used[site_count++] = &elsewhere;
    }
    return blocks || grow();
}

/* Whether a team's threads overlap is the scheduler's choice. So each is taken to keep its own peak
 * to the end of the iteration, which is the worst that they can do together. */
static int64_t rise_of_own_peak(int64_t change)
{
    if (own.iteration != iteration)
        own.live = own.peak = 0;
    own.iteration = iteration;
    own.live += change;
    change = own.live > own.peak ? own.live - own.peak : 0;
    own.peak += change;
    return change;
}

static void add_value(struct alloc_site *site, size_t metric, int64_t change)
{
    site->values[metric] += change;
    totals[metric] += change;
}

static void count_change(const struct block *block, int64_t change)
{
    struct alloc_site *site = block->site;

    add_value(site, ALLOC_RETAINED, change);
    if (block->untimed)
        return;
    change = in_team ? rise_of_own_peak(change) : change;
    if (site->peaks != peaks)
        site->at_peak = site->live;
    site->peaks = peaks;
    site->live += change;
    live += change;
    peaks += live > peak;
    peak = live > peak ? live : peak;
}

void tr_live_add(uintptr_t address, size_t size, const void *caller, enum alloc_moment moment)
{
    uintptr_t place = moment == OUTSIDE_ITERATION ? 0 : place_of(caller);

    pthread_mutex_lock(&lock);
    if (2 * block_count >> block_bits && !grow()) {
        fault = "out of memory";
    } else {
        struct block *block = find_block(address);

        block_count += !block->address;
        *block = (struct block){address, size, find_site(place), moment == UNTIMED};
        if (moment == TIMED) {
            add_value(block->site, ALLOC_ALLOCATIONS, 1);
            add_value(block->site, ALLOC_BYTES, (int64_t)size);
        }
        if (moment != OUTSIDE_ITERATION)
            count_change(block, (int64_t)size);
    }
    pthread_mutex_unlock(&lock);
}

size_t tr_live_remove(uintptr_t address, enum alloc_moment moment)
{
    pthread_mutex_lock(&lock);

    struct block *block = find_block(address);
    size_t size = block->address ? block->size : SIZE_MAX;

    if (block->address && moment != OUTSIDE_ITERATION)
        count_change(block, -(int64_t)size);
    if (block->address)
        remove_block(block);
    pthread_mutex_unlock(&lock);
    return size;
}

void tr_live_end_iteration(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < site_count; i++) {
        if (peak > totals[ALLOC_PEAK])
            used[i]->values[ALLOC_PEAK] =
                used[i]->peaks == peaks ? used[i]->at_peak : used[i]->live;
        used[i]->live = used[i]->at_peak = 0;
    }
    totals[ALLOC_PEAK] = peak > totals[ALLOC_PEAK] ? peak : totals[ALLOC_PEAK];
    live = peak = 0;
    iteration++;
    pthread_mutex_unlock(&lock);
}

void tr_live_begin_batch(void)
{
    pthread_mutex_lock(&lock);
    memset(totals, 0, sizeof totals);
    for (size_t i = 0; i < site_count; i++)
        *used[i] = (struct alloc_site){.address = used[i]->address, .peaks = peaks};
    live = peak = 0;
    iteration++;
    pthread_mutex_unlock(&lock);
}

void tr_live_measure(size_t metric, struct tare_measurement *out)
{
    out->value = (double)totals[metric];
    out->unavailable = fault;
}

/* A return address lies just past its call. */
const char *tr_live_part(size_t metric, size_t part, double *value)
{
    static char name[32];

    for (size_t i = 1; i < site_count; i++) {
        if (used[i]->values[metric] != 0 && part-- == 0) {
            *value = (double)used[i]->values[metric];
            snprintf(name, sizeof name, "%p", (void *)(used[i]->address - 1));
            return name;
        }
    }
    return NULL;
}
