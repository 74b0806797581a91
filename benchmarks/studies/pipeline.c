/* A kernel of ten functions, of different kinds and weights. */
#include <tare.h>

#define STAGE __attribute__((noinline)) static uint64_t

enum { SIZE = 4096 };

struct pipeline {
    uint8_t bytes[SIZE], copy[SIZE];
    uint32_t next[SIZE], counts[256];
    float values[SIZE];
};

STAGE hash(const struct pipeline *data)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < 3000; i++)
        sum = (sum ^ data->bytes[i % SIZE]) * 0x100000001b3;
    return sum;
}

STAGE chase(const struct pipeline *data)
{
    uint32_t at = 0;

    for (size_t i = 0; i < 1200; i++)
        at = data->next[at];
    return at;
}

STAGE histogram(struct pipeline *data)
{
    for (size_t i = 0; i < 2500; i++)
        data->counts[data->bytes[i % SIZE]]++;
    return data->counts[0];
}

STAGE accumulate(const struct pipeline *data)
{
    float sum = 0;

    for (size_t i = 0; i < 1200; i++)
        sum += data->values[i % SIZE];
    return (uint64_t)sum;
}

STAGE divide(const struct pipeline *data)
{
    uint32_t sum = 1;

    for (size_t i = 0; i < 150; i++)
        sum = (sum + 0xfffff) / (data->bytes[i % SIZE] | 1u);
    return sum;
}

STAGE shift(const struct pipeline *data)
{
    uint64_t state = data->next[0] | 1;

    for (size_t i = 0; i < 600; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}

STAGE checksum(const struct pipeline *data)
{
    uint32_t low = 1, high = 0;

    for (size_t i = 0; i < 300; i++) {
        low = (low + data->bytes[i % SIZE]) % 65521;
        high = (high + low) % 65521;
    }
    return high;
}

STAGE translate(struct pipeline *data)
{
    for (size_t i = 0; i < 1500; i++)
        data->copy[i % SIZE] = data->bytes[data->bytes[i % SIZE]];
    return data->copy[0];
}

STAGE find_largest(const struct pipeline *data)
{
    uint32_t largest = 0;

    for (size_t i = 0; i < 800; i++)
        largest = data->next[i % SIZE] > largest ? data->next[i % SIZE] : largest + 1;
    return largest;
}

STAGE square(const struct pipeline *data)
{
    uint64_t value = data->next[1] | 3;

    for (size_t i = 0; i < 250; i++)
        value = value * value + 1;
    return value;
}

BENCHMARK(pipeline)
{
    struct pipeline *data = tare_buffer(state, sizeof *data);

    tare_fill(state, data->bytes, SIZE);
    for (uint32_t i = 0; i < SIZE; i++) {
        data->next[i] = (i * 1237 + 1) % SIZE;
        data->values[i] = data->bytes[i];
    }
    TARE_LOOP(state) {
        tare_clobber();
        TARE_KEEP(hash(data) + chase(data) + histogram(data) + accumulate(data) + divide(data));
        TARE_KEEP(shift(data) + checksum(data) + translate(data) + find_largest(data) +
                  square(data));
    }
}
