/* A dot product in scalar, SSE2, AVX2 and NEON: variants that agree within a tolerance. */
#include <tare.h>

enum { N = 1024 }; /* a multiple of every vector's width */

static void time_dot(tare_state *state, float (*dot)(const float *a, const float *b))
{
    float *a = tare_buffer(state, N * sizeof *a), *b = tare_buffer(state, N * sizeof *b);
    float sum = 0;

    /* Random bytes would include NaNs and subnormals. */
    for (size_t i = 0; i < N; i++) {
        a[i] = (float)tare_random_unit(state);
        b[i] = (float)tare_random_unit(state);
    }
    tare_set_rate(state, "flops", 2 * N, "FLOP");
    TARE_LOOP(state) {
        sum = dot(a, b);
        TARE_KEEP(sum);
    }
    tare_output_floats(state, &sum, 1, 1e-5); /* the variants add in another order */
}

static float dot_scalar(const float *a, const float *b)
{
    float sum = 0;

    for (size_t i = 0; i < N; i++)
        sum += a[i] * b[i];
    return sum;
}

BENCHMARK(dot, .tags = "quick,full")
{
    time_dot(state, dot_scalar);
}

#if defined(__x86_64__)
#include <immintrin.h>

static float add_lanes(__m128 lanes)
{
    return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

static float dot_sse2(const float *a, const float *b)
{
    __m128 sum = _mm_setzero_ps();

    for (size_t i = 0; i < N; i += 4)
        sum = _mm_add_ps(sum, _mm_mul_ps(_mm_load_ps(a + i), _mm_load_ps(b + i)));
    return add_lanes(sum);
}

__attribute__((target("avx2,fma"))) static float dot_avx2(const float *a, const float *b)
{
    __m256 sum = _mm256_setzero_ps();

    for (size_t i = 0; i < N; i += 8)
        sum = _mm256_fmadd_ps(_mm256_load_ps(a + i), _mm256_load_ps(b + i), sum);
    return add_lanes(_mm_add_ps(_mm256_castps256_ps128(sum), _mm256_extractf128_ps(sum, 1)));
}

BENCHMARK(dot_sse2, .baseline = "dot", .tags = "quick,full")
{
    time_dot(state, dot_sse2);
}

BENCHMARK(dot_avx2, .baseline = "dot", .needs = "avx2,fma", .tags = "quick,full")
{
    time_dot(state, dot_avx2);
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static float dot_neon(const float *a, const float *b)
{
    float32x4_t sum = vdupq_n_f32(0);

    for (size_t i = 0; i < N; i += 4)
        sum = vfmaq_f32(sum, vld1q_f32(a + i), vld1q_f32(b + i));
    return vaddvq_f32(sum);
}

BENCHMARK(dot_neon, .baseline = "dot", .tags = "quick,full")
{
    time_dot(state, dot_neon);
}
#endif
