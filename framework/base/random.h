/* Seeded random numbers: SplitMix64. Cases' inputs come from it, so it can never change. */
#ifndef TR_BASE_RANDOM_H
#define TR_BASE_RANDOM_H

#include <tare/base.h>

static inline uint64_t tr_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* The state of an independent stream, one for each number. */
static inline uint64_t tr_random_stream(uint64_t seed, uint64_t number)
{
    uint64_t state = tr_random(&seed) ^ number;

    return tr_random(&state);
}

/* Multiples of the golden ratio, from 0 to 1. However few are taken, they are spread evenly. */
static inline double tr_scatter(size_t number)
{
    return (double)(uint32_t)(number * UINT32_C(0x9e3779b9)) / 0x1p32;
}

/* Fills `order` with 0 to count - 1, shuffled. */
static inline void tr_shuffle(uint64_t *state, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)(tr_random(state) % (i + 1));

        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

#endif
