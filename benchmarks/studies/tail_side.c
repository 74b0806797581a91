/* One call in fifty is slow. With TAIL=2 that takes twice as long, and the rest make up for it. */
#include <tare.h>

#ifndef TAIL
#define TAIL 1
#endif

BENCHMARK(calls, .args = TARE_ARGS(500, 5000, 25000))
{
    uint64_t usual = (uint64_t)tare_arg(state, 0), slow = 4 * usual * TAIL, value = 1;
    uint64_t quick = (53 * usual - slow) / 49, draw = tare_random(state);

    TARE_LOOP(state) {
        draw = draw * 6364136223846793005 + 1;
        for (uint64_t left = (draw >> 33) % 50 ? quick : slow; left; left--)
            TARE_KEEP(value *= value | 1);
    }
}
