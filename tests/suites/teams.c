/* Bodies on several threads, and a body that hands its work to another thread. */
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>
#include <time.h>

static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

struct meeting {
    atomic_size_t ready, arrivals;
};

static void *open_meeting(tare_state *state)
{
    (void)state;
    return calloc(1, sizeof(struct meeting));
}

static void close_meeting(void *meeting)
{
    fputs("torn down\n", stderr);
    free(meeting);
}

/* No iteration ends until every thread is in it, so threads that ran in turn would hang. */
BENCHMARK(together, .args = TARE_THREADS(1, 2, 5), .setup = open_meeting, .teardown = close_meeting)
{
    struct meeting *meeting = tare_data(state);
    size_t threads = tare_thread_count(state), due = 0;

    nap(2 * (long)tare_thread_index(state));
    meeting->ready++;
    TARE_LOOP(state) {
        if (meeting->ready != threads)
            tare_fail(state, "a thread started before the others were ready");
        meeting->arrivals++;
        for (due += threads; meeting->arrivals < due;)
            sched_yield();
    }
    if (meeting->arrivals != threads * tare_iterations(state))
        tare_fail(state, "the threads ran unequal numbers of iterations");
}

BENCHMARK(repeated, .args = TARE_THREADS(1, 2, 4))
{
    tare_set_items(state, 10);
    tare_set_counter(state, "index", (double)tare_thread_index(state), "", TARE_NEITHER);
    TARE_LOOP(state) {
        tare_add_time(state, tare_thread_index(state) == 3 ? 200 : 100);
    }
}

BENCHMARK(shared, .args = TARE_THREADS(1, 2, 4))
{
    tare_set_bytes(state, 1000 / tare_thread_count(state));
    TARE_LOOP(state) {
        tare_add_time(state, 100 / (double)tare_thread_count(state));
    }
}

BENCHMARK(streams, .args = TARE_THREADS(3))
{
    fprintf(stderr, "stream %zu %" PRIu64 "\n", tare_thread_index(state), tare_random(state));
    TARE_LOOP_FRESH(state, in, 1000, NULL) {
        memset(in, 0, 1000);
        tare_add_time(state, 1);
    }
}

static bool quits(tare_state *state, const char *moment)
{
    const char *how = tare_arg_text(state, 0);

    if (strcmp(tare_arg_text(state, 1), moment) != 0 ||
        tare_thread_index(state) != (size_t)tare_arg(state, 2))
        return false;
    if (strcmp(how, "skip") == 0)
        tare_skip(state, "one thread skipped");
    else if (strcmp(how, "fail") == 0)
        tare_fail(state, "one thread failed");
    return true;
}

BENCHMARK(quit,
          .args = TARE_PRODUCT(TARE_STRINGS(NULL, "skip", "fail", "return"),
                               TARE_STRINGS(NULL, "before", "during"), TARE_ARGS(0, 2),
                               TARE_THREADS(3)),
          .setup = open_meeting, .teardown = close_meeting)
{
    if (quits(state, "before"))
        return;
    TARE_LOOP(state) {
        if (quits(state, "during"))
            return;
    }
}

BENCHMARK(pausing, .args = TARE_THREADS(2))
{
    TARE_LOOP(state) {
        tare_pause(state);
        tare_resume(state);
    }
}

static void *work_elsewhere(void *unused)
{
    nap(2);
    return unused;
}

BENCHMARK(delegated)
{
    tare_set_items(state, 1);
    TARE_LOOP(state) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, work_elsewhere, NULL) != 0)
            abort();
        pthread_join(thread, NULL);
    }
}

#ifdef __linux__
BENCHMARK(pinned, .args = TARE_THREADS(2))
{
    cpu_set_t allowed;

    TARE_LOOP(state) {
        tare_add_time(state, 1);
    }
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (tare_iterations(state) > 1)
        fprintf(stderr, "pinned %zu %d %d\n", tare_thread_index(state), CPU_COUNT(&allowed),
                sched_getcpu());
}
#endif
