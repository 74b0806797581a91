/* Kernels with each of three mistakes, and the same kernels without. */
#include <tare.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALL = 2048, LARGE = 32 << 20, FLOATS = 1024 };
#define MISTAKE .args = TARE_INTS("mistake", 0, 1)
#define KERNEL __attribute__((noinline)) static

static unsigned found[SMALL];

KERNEL size_t filter(const unsigned char *in)
{
    size_t count = 0;

    for (size_t i = 0; i < SMALL; i++)
        if (in[i] & 1)
            found[count++] = (unsigned)i;
    TARE_KEEP(found);
    return count;
}

static int by_value(const void *a, const void *b)
{
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

KERNEL size_t sort(const unsigned char *in)
{
    unsigned char copy[256];

    qsort(memcpy(copy, in, sizeof copy), sizeof copy, 1, by_value);
    return copy[7];
}

KERNEL size_t varints(const unsigned char *in)
{
    size_t count = 0;

    for (size_t i = 0; i < SMALL; i++) {
        unsigned value = 0;

        while (i < SMALL && in[i] & 0x80)
            value = value << 7 | (in[i++] & 0x7f);
        found[count++] = value;
    }
    TARE_KEEP(found);
    return count;
}

KERNEL size_t escape(const unsigned char *in)
{
    static char out[3 * SMALL];
    char *at = out;

    for (size_t i = 0; i < SMALL; i++) {
        if (in[i] >= 32 && in[i] < 127) {
            *at++ = (char)in[i];
        } else {
            *at++ = '%';
            *at++ = "0123456789abcdef"[in[i] >> 4];
            *at++ = "0123456789abcdef"[in[i] & 15];
        }
    }
    TARE_KEEP(out);
    return (size_t)(at - out);
}

KERNEL size_t gcd(const unsigned char *in)
{
    size_t sum = 0;

    for (size_t i = 0; i < 512; i += 2) {
        unsigned a = in[i], b = in[i + 1];

        while (b) {
            unsigned rest = a % b;

            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

KERNEL size_t lengths(const unsigned char *in)
{
    size_t count = 0;

    for (size_t i = 0; i < 512; i++)
        for (unsigned n = in[i] & 3; n; n--)
            TARE_KEEP(count += n);
    return count;
}

#define LEARNED(kernel)                                                                            \
    BENCHMARK(learned_##kernel, MISTAKE)                                                           \
    {                                                                                              \
        unsigned char *same = tare_buffer(state, SMALL), *many = tare_buffer(state, SMALL << 8);   \
        size_t turn = 0, mistake = (size_t)tare_arg(state, 0);                                     \
                                                                                                   \
        TARE_LOOP(state) {                                                                         \
            TARE_KEEP(kernel(mistake ? same : many + turn++ % 256 * SMALL));                       \
        }                                                                                          \
    }

LEARNED(filter)
LEARNED(sort)
LEARNED(varints)
LEARNED(escape)
LEARNED(gcd)
LEARNED(lengths)

/* Gives memory of zeros, which are written unless that is the mistake. */
static void *region(tare_state *state, void *memory)
{
    __asm__ __volatile__("" : : "r"(memory) : "memory");
    if (!tare_arg(state, 0))
        memset(memory, 0, LARGE);
    tare_clobber();
    return memory;
}

BENCHMARK(unwritten_search, MISTAKE)
{
    char *bytes = region(state, calloc(1, LARGE));

    TARE_LOOP(state) {
        TARE_KEEP(memchr(bytes, 1, LARGE));
    }
    free(bytes);
}

BENCHMARK(unwritten_copy, MISTAKE)
{
    char *from = region(state, malloc(LARGE)), *to = malloc(LARGE);

    TARE_LOOP(state) {
        TARE_KEEP(memcpy(to, from, LARGE));
    }
    free(from);
    free(to);
}

BENCHMARK(unwritten_sum, MISTAKE)
{
    static uint64_t words[LARGE / 8];

    region(state, words);
    TARE_LOOP(state) {
        uint64_t sum = 0;

        for (size_t i = 0; i < LARGE / 8; i++)
            sum += words[i];
        TARE_KEEP(sum);
    }
}

BENCHMARK(unwritten_lookup, MISTAKE)
{
    char *table = region(
        state, mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    uint64_t key = 1;

    TARE_LOOP(state) {
        key = key * 6364136223846793005 + 1;
        TARE_KEEP(+table[(key >> 33) % LARGE]);
    }
    munmap(table, LARGE);
}

BENCHMARK(unwritten_compare, MISTAKE)
{
    char *bytes = region(state, aligned_alloc(4096, LARGE));

    TARE_LOOP(state) {
        TARE_KEEP(memcmp(bytes + 4096, bytes + LARGE / 2, LARGE / 4) != 0);
    }
    free(bytes);
}

BENCHMARK(subnormal_fade, MISTAKE)
{
    float level = 1, refill = tare_arg(state, 0) ? 0 : 1;

    TARE_LOOP(state) {
        level += refill;
        for (int i = 0; i < 256; i++)
            TARE_KEEP(level *= 0.9f);
    }
}

/* A filter that is fed silence, or else noise. */
BENCHMARK(subnormal_filter, MISTAKE)
{
    unsigned char *noise = tare_buffer(state, FLOATS);
    float gain = tare_arg(state, 0) ? 0 : 1, last = 1, before = 0;

    TARE_LOOP(state) {
        for (size_t i = 0; i < FLOATS; i++) {
            float next = gain * (float)noise[i] + 1.6f * last - 0.8f * before;

            before = last;
            last = next;
        }
        TARE_KEEP(last);
    }
}

/* Random bytes, or small integers, that are taken for floats. */
static float *floats(tare_state *state, uint32_t mask)
{
    float *values = tare_buffer(state, FLOATS * sizeof *values);

    for (size_t i = 0; i < FLOATS; i++) {
        uint32_t bits = (uint32_t)tare_random(state) & mask;

        values[i] = (float)(bits % 1000) / 1000;
        if (tare_arg(state, 0))
            memcpy(&values[i], &bits, sizeof bits);
    }
    return values;
}

BENCHMARK(subnormal_dot, MISTAKE)
{
    float *a = floats(state, 0xbfffffff), *b = floats(state, 0xbfffffff);

    TARE_LOOP(state) {
        float sum = 0;

        TARE_KEEP(a);
        for (size_t i = 0; i < FLOATS; i++)
            sum += a[i] * b[i];
        TARE_KEEP(sum);
    }
}

BENCHMARK(subnormal_roots, MISTAKE)
{
    float *values = floats(state, 0xffff);

    TARE_LOOP(state) {
        for (size_t i = 0; i < FLOATS; i++)
            TARE_KEEP(1 / (1 + values[i] * values[i]));
    }
}

/* It takes some 70,000 iterations to get there. */
BENCHMARK(subnormal_decay, MISTAKE)
{
    double weights[64], floor = tare_arg(state, 0) ? 0 : 0.01;

    for (size_t i = 0; i < 64; i++)
        weights[i] = 1;
    TARE_LOOP(state) {
        for (size_t i = 0; i < 64; i++)
            weights[i] = 0.99 * weights[i] + floor;
        TARE_KEEP(weights);
    }
}
