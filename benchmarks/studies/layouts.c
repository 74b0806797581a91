/* Small loops whose speed depends on where they lie, for layouts.py. Its trial.h sets STEPS, and
 * the sizes of the unrelated code and data that come before each loop. */
#include <tare.h>

#if __has_include("trial.h")
#include "trial.h"
#else
#define STEPS 4000
#define CODE_BYTES 16
#define DATA_BYTES 16
#endif

enum { MOST_STEPS = 4200 };

/* Read at run time, so that more steps leave the loops' code as it was. */
static volatile size_t steps = STEPS;

#define SPELL(x) #x
#define QUOTE(x) SPELL(x)

/* A compiler may put every unrelated function after the loops, but it puts this before them. */
__asm__(".text\n.space " QUOTE(CODE_BYTES));

/* `step` is an expression of the running value `x`, the position `i` and the bytes `in`. */
#define KERNEL(name, step)                                                                         \
    __attribute__((used)) static char unrelated_data_##name[DATA_BYTES];                           \
    static unsigned char input_##name[MOST_STEPS];                                                 \
    __attribute__((used)) static void unrelated_##name(void)                                       \
    {                                                                                              \
        __asm__ __volatile__(".space " QUOTE(CODE_BYTES));                                         \
    }                                                                                              \
    __attribute__((noinline)) static uint64_t loop_##name(const unsigned char *in, size_t count)   \
    {                                                                                              \
        uint64_t x = in[0];                                                                        \
        for (size_t i = 0; i < count; i++) {                                                       \
            x = (step);                                                                            \
            TARE_KEEP(x);                                                                          \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    BENCHMARK(name)                                                                                \
    {                                                                                              \
        for (size_t i = 0; i < MOST_STEPS; i++)                                                    \
            input_##name[i] = (unsigned char)(i % 8 * 37 + 1);                                     \
        const unsigned char *in = input_##name;                                                    \
        TARE_KEEP(in);                                                                             \
        TARE_LOOP(state) {                                                                         \
            uint64_t result = loop_##name(in, steps);                                              \
            TARE_KEEP(result);                                                                     \
        }                                                                                          \
    }

__attribute__((noinline)) static uint64_t called(uint64_t x)
{
    TARE_KEEP(x);
    return x + 1;
}

KERNEL(count, x + 1)
KERNEL(sum, x + in[i])
KERNEL(parity, x ^ in[i] ^ i)
KERNEL(matches, x + (in[i] == 38))
KERNEL(maximum, x > in[i] ? x : in[i])
KERNEL(squares, x + (uint64_t)in[i] * in[i])
KERNEL(lookup, x + in[in[i]])
KERNEL(rotate, (x << 5 | x >> 59) + in[i])
KERNEL(calls, called(x))
KERNEL(branches, in[i] & 1 ? called(x) : x + i)
