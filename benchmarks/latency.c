/* One dependent load in an iteration: its time steps up as the ring outgrows each cache. */
#include <tare.h>

struct line {
    _Alignas(64) struct line *next;
};

/* Sattolo's shuffle leaves one cycle through every line, in an order that defeats prefetching. */
static void *make_ring(tare_state *state)
{
    size_t count = tare_arg(state, 0) * 1024 / sizeof(struct line);
    struct line *lines = tare_buffer(state, count * sizeof *lines);

    for (size_t i = 0; i < count; i++)
        lines[i].next = &lines[i];
    for (size_t i = count - 1; i > 0; i--) {
        struct line *other = &lines[tare_random(state) % i], swapped = *other;

        *other = lines[i];
        lines[i] = swapped;
    }
    return lines;
}

BENCHMARK(latency, .args = TARE_POWERS("KiB", 16, 65536, 4), .setup = make_ring, .tags = "full")
{
    const struct line *at = tare_data(state);

    TARE_LOOP(state) {
        at = at->next;
        TARE_KEEP(at);
    }
}
