/* Sorting destroys its input, so each iteration gets a fresh one. */
#include <stdlib.h>
#include <string.h>
#include <tare.h>

static int compare(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

    return (x > y) - (x < y);
}

BENCHMARK(qsort, .args = TARE_FIT(TARE_POWERS("n", 8, 4096, 8)), .tags = "quick,full")
{
    size_t n = tare_arg(state, 0);

    tare_set_items(state, n);
    TARE_LOOP_FRESH(state, keys, n * sizeof(uint32_t), NULL) { /* NULL asks for random bytes */
        qsort(keys, n, sizeof(uint32_t), compare);
        TARE_KEEP(keys);
    }
}

static void prepare_keys(tare_state *state, void *in, size_t size)
{
    bool reversed = strcmp(tare_arg_text(state, 0), "reversed") == 0;
    uint32_t *keys = in;

    for (size_t i = 0; i < size / sizeof *keys; i++)
        keys[i] = reversed ? size - i : tare_random(state) % 4;
}

BENCHMARK(qsort_512, .args = TARE_STRINGS("keys", "reversed", "repeated"), .tags = "full")
{
    tare_set_items(state, 512);
    TARE_LOOP_FRESH(state, keys, 512 * sizeof(uint32_t), prepare_keys) {
        qsort(keys, 512, sizeof(uint32_t), compare);
        TARE_KEEP(keys);
    }
}
