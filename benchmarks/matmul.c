/* Matrix multiply, naive and blocked: a variant on zipped shapes, reported in FLOP/s. */
#include <string.h>
#include <tare.h>

enum { BLOCK = 32 }; /* divides every side below */

#define SHAPES TARE_ZIP(TARE_INTS("m", 64, 32), TARE_INTS("n", 64, 256), TARE_INTS("k", 64, 256))

/* C is m by n, A is m by k, and B is k by n. */
typedef void kernel(float *c, const float *a, const float *b, size_t m, size_t n, size_t k);

static void naive(float *c, const float *a, const float *b, size_t m, size_t n, size_t k)
{
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++) {
            float sum = 0;

            for (size_t p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
    }
}

static void add_scaled(float *restrict to, const float *restrict from, float scale)
{
    for (size_t j = 0; j < BLOCK; j++)
        to[j] += scale * from[j];
}

static void blocked(float *c, const float *a, const float *b, size_t m, size_t n, size_t k)
{
    memset(c, 0, m * n * sizeof *c);
    for (size_t top = 0; top < k; top += BLOCK)
        for (size_t left = 0; left < n; left += BLOCK)
            for (size_t i = 0; i < m; i++)
                for (size_t p = top; p < top + BLOCK; p++)
                    add_scaled(&c[i * n + left], &b[p * n + left], a[i * k + p]);
}

/* Random bytes would include NaNs and subnormals. */
static float *random_floats(tare_state *state, size_t count)
{
    float *values = tare_buffer(state, count * sizeof *values);

    for (size_t i = 0; i < count; i++)
        values[i] = (float)tare_random_unit(state);
    return values;
}

static void time_matmul(tare_state *state, kernel *multiply)
{
    size_t m = tare_arg(state, 0), n = tare_arg(state, 1), k = tare_arg(state, 2);
    const float *a = random_floats(state, m * k), *b = random_floats(state, k * n);
    float *c = tare_buffer(state, m * n * sizeof *c);

    tare_set_rate(state, "flops", 2.0 * (double)(m * n * k), "FLOP");
    TARE_LOOP(state) {
        multiply(c, a, b, m, n, k);
        tare_clobber();
    }
    tare_output_floats(state, c, m * n, 1e-5);
}

BENCHMARK(matmul, .args = SHAPES, .tags = "full")
{
    time_matmul(state, naive);
}

BENCHMARK(matmul_blocked, .args = SHAPES, .baseline = "matmul", .tags = "full")
{
    time_matmul(state, blocked);
}
