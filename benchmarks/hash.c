/* Hashing: the barriers keep a pure function inside the loop. */
#include <tare.h>

static uint64_t fnv1a(const unsigned char *bytes, size_t n)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < n; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}

BENCHMARK(fnv1a, .args = TARE_ARGS(16, 4096), .tags = "quick,full")
{
    size_t n = tare_arg(state, 0);
    const unsigned char *bytes = tare_buffer(state, n);
    uint64_t hash = 0;

    tare_set_bytes(state, n);
    TARE_LOOP(state) {
        TARE_KEEP(bytes); /* or the hash could be worked out once, before the loop */
        hash = fnv1a(bytes, n);
        TARE_KEEP(hash); /* or it need not be worked out at all */
    }
    tare_output(state, &hash, sizeof hash);
}
