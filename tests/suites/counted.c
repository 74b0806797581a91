/* Work of known size, for the instruments to count here and in the emulated machine. */
#include "pages.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tare.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 1000000, PAGES = 16 };

/* Two instructions a turn, one of them a branch. */
static inline void spin(uint64_t turns)
{
#ifdef __aarch64__
    __asm__ __volatile__("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns)::"cc");
#else
    __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(turns)::"cc");
#endif
}

static void allocate(size_t size)
{
    void *block = malloc(size);

    __asm__ __volatile__("" ::"r"(block) : "memory");
    free(block);
}

/* What another thread or process is given to do. */
static void *job(void *nothing)
{
    spin(TURNS);
    fault_pages(PAGES);
    allocate(1000);
    return nothing;
}

BENCHMARK(empty)
{
    TARE_LOOP(state) {
    }
}

BENCHMARK(spin, .args = TARE_ARGS(1000, 5000))
{
    uint64_t turns = tare_arg(state, 0);

    TARE_LOOP(state) {
        spin(turns);
    }
}

BENCHMARK(paused)
{
    TARE_LOOP(state) {
        spin(TURNS / 10);
        tare_pause(state);
        spin(TURNS / 10);
        tare_resume(state);
    }
}

BENCHMARK(thread)
{
    pthread_t thread;

    TARE_LOOP(state) {
        if (pthread_create(&thread, NULL, job, NULL) == 0)
            pthread_join(thread, NULL);
    }
}

BENCHMARK(child)
{
    TARE_LOOP(state) {
        pid_t child = fork();

        if (child == 0)
            _exit(job(NULL) != NULL);
        waitpid(child, NULL, 0);
    }
}

/* A thread that does a job for each byte that it is sent. */
struct pool {
    int orders[2], replies[2];
};

static void *serve(void *data)
{
    struct pool *pool = data;
    char byte;

    while (read(pool->orders[0], &byte, 1) == 1 && !job(NULL) &&
           write(pool->replies[1], "", 1) == 1)
        continue;
    return NULL;
}

static void start_pool(struct pool *pool)
{
    pthread_t thread;

    if (pipe(pool->orders) || pipe(pool->replies) || pthread_create(&thread, NULL, serve, pool))
        abort();
    pthread_detach(thread);
}

static void use_pool(tare_state *state, const struct pool *pool)
{
    char byte;

    TARE_LOOP(state) {
        if (write(pool->orders[1], "", 1) != 1 || read(pool->replies[0], &byte, 1) != 1)
            abort();
    }
}

static struct pool late_pool, early_pool;

static void *start_late_pool(tare_state *state)
{
    (void)state;
    start_pool(&late_pool);
    return NULL;
}

BENCHMARK(pool, .setup = start_late_pool)
{
    use_pool(state, &late_pool);
}

/* Older than any counter, like the threads that a BLAS library starts when it is loaded. */
__attribute__((constructor)) static void start_early_pool(void)
{
    start_pool(&early_pool);
}

BENCHMARK(early_pool)
{
    use_pool(state, &early_pool);
}

#ifdef __linux__
/* Half of the work on each of two CPUs. */
BENCHMARK(migrating)
{
    TARE_LOOP(state) {
        for (int cpu = 0; cpu < 2; cpu++) {
            cpu_set_t cpus = {0};

            CPU_SET(cpu, &cpus);
            sched_setaffinity(0, sizeof cpus, &cpus);
            spin(TURNS / 2);
        }
    }
}
#endif

BENCHMARK(faults)
{
    TARE_LOOP(state) {
        fault_pages(PAGES);
    }
}

static long voluntary_switches(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

/* Exactly one switch: a sleep whose time has passed before it begins makes none. */
BENCHMARK(sleep)
{
    TARE_LOOP(state) {
        for (long before = voluntary_switches(); voluntary_switches() == before;)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

/* Four allocations, of 100 + 200 + 8 + 64 bytes. One is made inside the C library. */
BENCHMARK(allocations)
{
    const char *text = "1234567";

    TARE_LOOP(state) {
        TARE_KEEP(text);

        void *blocks[3] = {calloc(10, 20), strndup(text, 7)};

        allocate(100);
        if (posix_memalign(&blocks[2], 64, 64) != 0)
            abort();
        for (size_t i = 0; i < 3; i++) {
            TARE_KEEP(blocks[i]);
            free(blocks[i]);
        }
    }
}

/* A load from each line of twice the simulated L1 cache. */
BENCHMARK(stride)
{
    const volatile char *bytes = tare_buffer(state, 65536);

    TARE_LOOP(state) {
        for (size_t i = 0; i < 65536; i += 64)
            (void)bytes[i];
    }
}

BENCHMARK(large)
{
    tare_buffer(state, 64 << 20);
    TARE_LOOP(state) {
        spin(1000);
    }
}
