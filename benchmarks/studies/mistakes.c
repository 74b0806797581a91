/* Benchmarks that are easy to get wrong, written both ways. */
#include <tare.h>

static uint64_t mix(uint64_t x)
{
    for (int i = 0; i < 8; i++)
        x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
    return x;
}

BENCHMARK(deleted)
{
    uint64_t x = tare_random(state);

    TARE_LOOP(state) {
        mix(x);
    }
}

BENCHMARK(kept)
{
    uint64_t x = tare_random(state);

    TARE_LOOP(state) {
        TARE_KEEP(x);
        TARE_KEEP(mix(x));
    }
}

enum { KEYS = 8, SIZE = KEYS * sizeof(uint32_t) };

/* Returns its moves: one for each pair that is out of order. Both cases share one copy of it. */
__attribute__((noinline)) static unsigned sort(uint32_t *keys)
{
    unsigned moves = 0;

    for (size_t i = 1; i < KEYS; i++) {
        uint32_t key = keys[i];
        size_t at = i;

        for (; at > 0 && keys[at - 1] > key; at--, moves++)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    return moves;
}

BENCHMARK(sort_by_hand)
{
    enum { INPUTS = 4096 };
    uint32_t *pool = tare_buffer(state, (size_t)INPUTS * SIZE);
    uint64_t next = 0, moves = 0;

    TARE_LOOP(state) {
        if (next == INPUTS) {
            tare_pause(state);
            tare_fill(state, pool, (size_t)INPUTS * SIZE);
            next = 0;
            tare_resume(state);
        }
        moves += sort(&pool[KEYS * next++]);
    }
    TARE_KEEP(moves);
}

BENCHMARK(sort_fresh, .baseline = "sort_by_hand")
{
    uint64_t moves = 0;

    TARE_LOOP_FRESH(state, keys, SIZE, NULL) {
        moves += sort(keys);
    }
    TARE_KEEP(moves);
}

BENCHMARK(chase)
{
    enum { LINES = 64, STRIDE = 520 };
    size_t *next = tare_buffer(state, sizeof *next * LINES * STRIDE), at = 0;

    for (size_t i = 0; i < LINES; i++)
        next[i * STRIDE] = (5 * i + 1) % LINES * STRIDE;
    TARE_LOOP(state) {
        for (size_t i = 0; i < LINES; i++)
            at = next[at];
        TARE_KEEP(at);
    }
}
