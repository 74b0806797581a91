/* How late a sleep ends: a manual time, for a span that the loop's own clock can't bracket. */
#include <tare.h>
#include <time.h>

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

BENCHMARK(oversleep, .args = TARE_INTS("us", 100), .tags = "full")
{
    const struct timespec nap = {.tv_nsec = tare_arg(state, 0) * 1000};

    TARE_LOOP(state) {
        int64_t due = now() + nap.tv_nsec;

        while (now() < due) /* a signal cuts a sleep short */
            nanosleep(&nap, NULL);
        tare_add_time(state, (double)(now() - due));
    }
}
