/* Allocating without the freeing: a pause leaves out what can't be prepared in advance. */
#include <stdlib.h>
#include <tare.h>

/* Enough work between pauses that their cost is a small part of it. */
enum { BLOCKS = 1000 };

BENCHMARK(malloc, .args = TARE_INTS("bytes", 64), .tags = "full")
{
    size_t size = tare_arg(state, 0);
    void *blocks[BLOCKS];

    tare_set_items(state, BLOCKS);
    TARE_LOOP(state) {
        for (size_t i = 0; i < BLOCKS; i++)
            blocks[i] = malloc(size);
        TARE_KEEP(blocks);
        tare_pause(state);
        for (size_t i = 0; i < BLOCKS; i++)
            free(blocks[i]);
        tare_resume(state);
    }
}
