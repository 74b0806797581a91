/* Benchmarks that are easy to get wrong, written both ways. */
#include <stdlib.h>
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

BENCHMARK(mostly_paused)
{
    uint64_t x = tare_random(state);

    TARE_LOOP(state) {
        tare_pause(state);
        tare_resume(state);
        x = mix(x);
        TARE_KEEP(x);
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

static void report_moves(tare_state *state, double moves)
{
    tare_set_counter(state, "moves", moves / (double)tare_iterations(state), "", TARE_NEITHER);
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
    report_moves(state, (double)moves);
}

BENCHMARK(sort_fresh, .baseline = "sort_by_hand")
{
    uint64_t moves = 0;

    TARE_LOOP_FRESH(state, keys, SIZE, NULL) {
        moves += sort(keys);
    }
    report_moves(state, (double)moves);
}
