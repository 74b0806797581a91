/* A sum shared out among threads: the set-up runs once, and the body on each thread. */
#include <tare.h>

enum { COUNT = 1 << 16 };

static void *make_values(tare_state *state)
{
    return tare_buffer(state, COUNT * sizeof(uint32_t));
}

BENCHMARK(reduce, .args = TARE_THREADS(1, 2, 4), .setup = make_values, .tags = "full")
{
    size_t index = tare_thread_index(state), threads = tare_thread_count(state);
    size_t first = COUNT * index / threads, end = COUNT * (index + 1) / threads;
    const uint32_t *values = tare_data(state);
    uint64_t sum = 0;

    tare_set_bytes(state, (end - first) * sizeof *values); /* this thread's share */
    TARE_LOOP(state) {
        sum = 0;
        for (size_t i = first; i < end; i++)
            sum += values[i];
        TARE_KEEP(sum);
    }
    tare_output(state, &sum, sizeof sum);
}
