/* Fits of exact and of noisy curves. */
#include "../unit.h"
#include "base/random.h"
#include "stats/shape.h"

enum { MOST = 11 };

/* Of constant + coefficient * n^power, at sizes from 8 by `step`, each off by up to `noise`. */
static struct growth fit(double constant, double coefficient, double power, double step,
                         size_t count, double noise)
{
    static uint64_t random = 1;
    double sizes[MOST], times[MOST];

    for (size_t i = 0; i < count; i++) {
        sizes[i] = 8 * pow(step, (double)i);
        times[i] = (constant + coefficient * pow(sizes[i], power)) *
                   (1 + noise * ((double)(tr_random(&random) % 2001) / 1000 - 1));
    }
    return tr_fit_growth(sizes, times, count);
}

TEST(a_straight_line_keeps_its_constant)
{
    struct growth line = fit(100, 1, 1, 8, 4, 0), square = fit(5000, 2.5, 2, 2, 8, 0);

    assert_string_equal(line.complexity, "n");
    assert_near(line.constant, 100, 1e-6);
    assert_near(line.coefficient, 1, 1e-9);
    assert_string_equal(square.complexity, "n^2");
    assert_near(square.coefficient, 2.5, 1e-9);
}

TEST(noise_makes_no_curve)
{
    for (int trial = 0; trial < 200; trial++) {
        assert_string_equal(fit(100, 0, 0, 2, MOST, 0.05).complexity, "1");
        assert_string_equal(fit(0, 3, 1, 2, MOST, 0.05).complexity, "n");
        assert_string_equal(fit(100, 1, 1, 2, MOST, 0.05).complexity, "n");
    }
    assert_true(fit(0, 3, 1, 2, MOST, 0).constant == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_straight_line_keeps_its_constant),
        cmocka_unit_test(noise_makes_no_curve),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
