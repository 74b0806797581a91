/* Copying memory: a list of sizes, a product with misalignments, and cold caches. */
#include <string.h>
#include <tare.h>

static void time_copy(tare_state *state, size_t offset)
{
    size_t n = tare_arg(state, 0);
    char *src = tare_buffer(state, n), *dst = tare_buffer_aligned(state, n, 64, offset);

    tare_set_bytes(state, n);
    TARE_LOOP(state) {
        memcpy(dst, src, n);
        tare_clobber();
    }
}

BENCHMARK(copy, .args = TARE_ARGS(64, 4096, 1 << 20), .tags = "quick,full")
{
    time_copy(state, 0);
}

BENCHMARK(copy_misaligned,
          .args = TARE_PRODUCT(TARE_INTS("n", 256, 4096), TARE_RANGE("offset", 1, 33, 32)),
          .tags = "full")
{
    time_copy(state, tare_arg(state, 1));
}

BENCHMARK(copy_cold, .args = TARE_ARGS(4096), .tags = "full", .cold = true)
{
    time_copy(state, 0);
}
