/* The statistics against values from NumPy and SciPy. Each test names the call that gave them. */
#include "../unit.h"
#include "base/memory.h"
#include "stats/interval.h"
#include "stats/series.h"

/* np.median, mean, std(ddof=1), percentile and scipy.stats.median_abs_deviation. The interval is
 * the 2nd to the 9th of ten, as binom.cdf([1, 2], 10, 0.5) is 0.011 and 0.055. */
TEST(summary_matches_numpy)
{
    static const double rows[10][4] = {{41.1, 41.3, 44.0},
                                       {41.0, 41.4},
                                       {40.8, 63.0, 41.2, 41.6},
                                       {42.0},
                                       {40.9, 41.0},
                                       {41.7, 41.9, 41.5},
                                       {43.0, 42.0},
                                       {40.0, 41.0},
                                       {41.25},
                                       {45.5, 39.5, 41.45}};
    static const size_t counts[10] = {3, 2, 4, 1, 2, 3, 2, 2, 1, 3};
    struct series series = {0};

    for (size_t i = 0; i < 10; i++)
        tr_series_add(&series, rows[i], counts[i]);

    struct summary summary = tr_summarise(&series);

    assert_near(summary.median, 41.35, 1e-12);
    assert_near(summary.ci_low, 40.95, 1e-12);
    assert_near(summary.ci_high, 42.0, 1e-12);
    assert_near(summary.mean, 42.52608695652174, 1e-12);
    assert_near(summary.stddev, 4.6292515977997155, 1e-12);
    assert_near(summary.mad, 0.4, 1e-12);
    assert_near(summary.min, 39.5, 0);
    assert_near(summary.max, 63.0, 0);
    assert_near(summary.p05, 40.08, 1e-12);
    assert_near(summary.p95, 45.35, 1e-12);
    tr_series_free(&series);
}

TEST(one_sample_has_a_median_and_no_spread)
{
    struct series series = {0};

    tr_series_add(&series, (double[]){NAN, 7, INFINITY}, 3);
    tr_series_add(&series, (double[]){NAN}, 1);

    struct summary summary = tr_summarise(&series);

    assert_int_equal(series.processes, 1);
    assert_near(summary.median, 7, 0);
    assert_true(isnan(summary.ci_low) && isnan(summary.ci_high));
    assert_true(isnan(summary.stddev) && isnan(summary.mad));
    tr_series_free(&series);
}

/* binom.cdf([39, 40], 100, 0.5) is 0.018 and 0.028; t.interval(0.95, 2, mean, sem). */
TEST(median_interval_uses_ranks_or_else_t)
{
    double values[100];

    for (size_t i = 0; i < 100; i++)
        values[i] = (double)(100 - i);

    struct interval many = tr_median_interval(values, 100, 0.05);
    struct interval few = tr_median_interval((double[]){10, 11, 15}, 3, 0.05);

    assert_near(many.low, 40, 0);
    assert_near(many.high, 61, 0);
    assert_near(few.estimate, 11, 0);
    assert_near(few.low, 5.427589392024399, 1e-8);
    assert_near(few.high, 18.572410607975602, 1e-8);
}

/* t.isf(alpha / 2, freedom) */
TEST(student_t_matches_scipy)
{
    static const double rows[][3] = {
        {1, 0.05, 12.706204736432102}, {2, 1e-6, 999.9992500105391},
        {4, 0.02, 3.7469473879811375}, {9.5, 0.05, 2.2441374614577776},
        {30, 1e-4, 4.482417173529984}, {500, 0.02, 2.3338289553521983},
        {1, 1e-9, 636619772.3675814},  {5000, 1e-8, 5.740439774487657}};

    for (size_t i = 0; i < TR_COUNT(rows); i++)
        assert_near(tr_student_t(rows[i][0], rows[i][1]) / rows[i][2], 1, 1e-7);
}

/* trim_mean(x, 0.2). At the p-value of ttest_ind(y, x, equal_var=False,
 * trim=0.2), the interval must just touch zero. */
TEST(trimmed_difference_matches_scipy)
{
    static const double x[] = {10.2, 9.9, 10.4, 10.1, 13.0, 9.7, 10.0, 10.3, 8.0, 10.6};
    static const double y[] = {11.0, 11.4, 10.8, 11.9, 15.0, 11.1, 10.2};
    struct interval two = tr_difference_interval(x, 10, y, 7, 0.009934637454608602);

    assert_near(two.estimate, 1.09, 1e-12);
    assert_near(two.low, 0, 1e-8);
}

/* The bounds are where the p-value of x - bound, over all 1,024 choices of signs, crosses 0.05.
 * Wilcoxon's own would be 9.3 and 11.355. Three values are too few. */
TEST(centre_interval_inverts_the_test_of_signs_and_ranks)
{
    static const double x[] = {10.2, 9.9, 10.45, 10.13, 13.0, 9.71, 10.02, 10.37, 8.0, 10.6};
    struct interval ranks = tr_centre_interval(x, 10, 0.05);

    assert_near(ranks.estimate, 10.18, 1e-12);
    assert_near(ranks.low, 9.805, 1e-12);
    assert_near(ranks.high, 10.525, 1e-12);
    assert_near(tr_centre_interval((double[]){10, 11, 15}, 3, 0.05).low, 5.427589392024399, 1e-8);
}

/* np.minimum(row, np.roll(row, -1)) for each row. */
TEST(best_of_two_stays_within_each_process)
{
    static const double expected[] = {3, 3, 4, 4, 1, 7, 7};
    TR_AUTO(series) series = {0};

    tr_series_add(&series, (const double[]){5, 3, 9, 4}, 4);
    tr_series_add(&series, (const double[]){1}, 1);
    tr_series_add(&series, (const double[]){8, 7}, 2);
    tr_series_best_of_two(&series);
    assert_memory_equal(series.values, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summary_matches_numpy),
        cmocka_unit_test(one_sample_has_a_median_and_no_spread),
        cmocka_unit_test(median_interval_uses_ranks_or_else_t),
        cmocka_unit_test(centre_interval_inverts_the_test_of_signs_and_ranks),
        cmocka_unit_test(student_t_matches_scipy),
        cmocka_unit_test(trimmed_difference_matches_scipy),
        cmocka_unit_test(best_of_two_stays_within_each_process),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
