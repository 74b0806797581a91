/* The studies' kernels. Builds differ only in PERCENT, which is data, so their code is the same. */
#include "kernels.h"

#include <lz4.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tare/barrier.h>

#ifndef PERCENT
#define PERCENT 100
#endif

size_t scaled_units(size_t units)
{
    static volatile size_t percent = PERCENT;

    return units * percent / 100;
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static void prepare_nothing(void)
{
}

/* Latency-bound: a chain of multiplies. */
static void run_chain(size_t units)
{
    uint64_t x = 3;

    for (size_t i = 0; i < 200 * units; i++) {
        x *= x;
        TARE_KEEP(x);
    }
}

/* SIMD: vector arithmetic over data in the first-level cache. */
typedef uint32_t lanes __attribute__((vector_size(16)));
static lanes vectors[1024];

static void prepare_simd(void)
{
    for (size_t i = 0; i < 1024; i++)
        vectors[i] = (lanes){next_random(), next_random(), next_random(), next_random()};
}

static void run_simd(size_t units)
{
    for (size_t unit = 0; unit < units; unit++) {
        lanes a = {0}, b = {0};

        for (size_t i = 0; i < 1024; i += 2) {
            a += vectors[i] ^ vectors[i] >> 7;
            b += vectors[i + 1] ^ vectors[i + 1] << 3;
        }
        TARE_KEEP(a + b);
    }
}

/* Branchy: qsort, on more inputs than a branch predictor can learn. */
enum { KEYS = 1 << 15, SORTED = 16 };
static int keys[KEYS];

static void prepare_sort(void)
{
    for (size_t i = 0; i < KEYS; i++)
        keys[i] = (int)next_random();
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void run_sort(size_t units)
{
    static size_t at;
    int copy[SORTED];

    for (size_t unit = 0; unit < units; unit++, at = (at + SORTED) % KEYS) {
        memcpy(copy, keys + at, sizeof copy);
        qsort(copy, SORTED, sizeof *copy, ascending);
        TARE_KEEP(copy);
    }
}

/* A real compressor: LZ4, on blocks of word-like text. */
enum { TEXT = 1 << 16, BLOCK = 512 };
static char text[TEXT];

static void prepare_lz4(void)
{
    static const char words[] = "time cycle cache miss branch loop load store the of and in a ";

    for (size_t at = 0; at < TEXT;) {
        size_t from = next_random() % (sizeof words - 12), length = 3 + next_random() % 8;

        for (size_t i = 0; i < length && at < TEXT; i++)
            text[at++] = words[from + i];
    }
}

static void run_lz4(size_t units)
{
    static size_t at;
    char packed[LZ4_COMPRESSBOUND(BLOCK)];

    for (size_t unit = 0; unit < units; unit++, at = (at + BLOCK) % TEXT)
        TARE_KEEP(LZ4_compress_default(text + at, packed, BLOCK, sizeof packed));
}

/* Cache-missing: follows one random cycle through 4 MiB. */
enum { LINES = 1 << 16 };
static struct {
    uint32_t next, rest[15];
} lines[LINES];

static void prepare_chase(void)
{
    for (uint32_t i = 1; i < LINES; i++) {
        uint32_t other = next_random() % i;

        lines[i].next = lines[other].next;
        lines[other].next = i;
    }
}

static void run_chase(size_t units)
{
    static uint32_t at;

    for (size_t i = 0; i < 16 * units; i++)
        at = lines[at].next;
    TARE_KEEP(at);
}

/* Allocating: blocks of mixed sizes, freed in another order. */
static void run_malloc(size_t units)
{
    void *blocks[16];

    for (size_t unit = 0; unit < units; unit++) {
        for (size_t i = 0; i < 16; i++)
            blocks[i] = malloc(16 + 97 * i);
        TARE_KEEP(blocks);
        for (size_t i = 0; i < 16; i++)
            free(blocks[i * 7 % 16]);
    }
}

const struct kernel kernels[KERNEL_COUNT] = {
    {"chain", prepare_nothing, run_chain}, {"simd", prepare_simd, run_simd},
    {"sort", prepare_sort, run_sort},      {"lz4", prepare_lz4, run_lz4},
    {"chase", prepare_chase, run_chase},   {"malloc", prepare_nothing, run_malloc},
};
