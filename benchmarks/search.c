/* A byte search in scalar, SSE2, AVX2 and NEON: variants from a table, which must agree exactly. */
#include <string.h>
#include <tare.h>

/* Each returns the index of the first match, or n. */
static size_t search_scalar(const uint8_t *bytes, size_t n, uint8_t wanted)
{
    size_t i = 0;

    while (i < n && bytes[i] != wanted)
        i++;
    return i;
}

#if defined(__x86_64__)
#include <immintrin.h>

static size_t search_sse2(const uint8_t *bytes, size_t n, uint8_t wanted)
{
    __m128i pattern = _mm_set1_epi8((char)wanted);
    size_t i = 0;

    for (; i + 16 <= n; i += 16)
        if (_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)&bytes[i]), pattern)))
            break;
    return i + search_scalar(bytes + i, n - i, wanted);
}

__attribute__((target("avx2"))) static size_t search_avx2(const uint8_t *bytes, size_t n,
                                                          uint8_t wanted)
{
    __m256i pattern = _mm256_set1_epi8((char)wanted);
    size_t i = 0;

    for (; i + 32 <= n; i += 32)
        if (_mm256_movemask_epi8(
                _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)&bytes[i]), pattern)))
            break;
    return i + search_scalar(bytes + i, n - i, wanted);
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static size_t search_neon(const uint8_t *bytes, size_t n, uint8_t wanted)
{
    size_t i = 0;

    for (; i + 16 <= n; i += 16)
        if (vmaxvq_u8(vceqq_u8(vld1q_u8(&bytes[i]), vdupq_n_u8(wanted))))
            break;
    return i + search_scalar(bytes + i, n - i, wanted);
}
#endif

static const struct version {
    const char *name, *needs;
    size_t (*search)(const uint8_t *bytes, size_t n, uint8_t wanted);
} versions[] = {
    {"search", NULL, search_scalar},
#if defined(__x86_64__)
    {"search_sse2", "sse2", search_sse2},
    {"search_avx2", "avx2", search_avx2},
#elif defined(__aarch64__)
    {"search_neon", "neon", search_neon},
#endif
};

static void time_search(tare_state *state)
{
    const struct version *version = tare_user(state);
    size_t n = tare_arg(state, 0), found = 0;
    uint8_t *bytes = memset(tare_buffer(state, n), 'a', n);

    bytes[n - 1] = '\n';
    tare_set_bytes(state, n);
    TARE_LOOP(state) {
        found = version->search(bytes, n, '\n');
        TARE_KEEP(found);
    }
    tare_output(state, &found, sizeof found);
}

TARE_REGISTER(search)
{
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        TARE_ADD(versions[i].name, time_search, .args = TARE_ARGS(100, 4096),
                 .baseline = i ? "search" : NULL, .needs = versions[i].needs, .tags = "quick,full",
                 .user = &versions[i]);
}
