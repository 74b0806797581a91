/* Steps and drift, in seeded series whose truth is known. */
#include "../unit.h"

#include "base/random.h"
#include "stats/trend.h"

#include <stdlib.h>

enum { RUNS = 40, TRIALS = 300 };

typedef double level_of(size_t run);

static const struct trend_rules rules = {.threshold = 0.05, .chance = 0.005, .fluke = 4};

struct wanted {
    enum shift_kind kind;
    size_t to;
    double ratio;
};

static double normal(uint64_t *state)
{
    double sum = -6;

    for (int i = 0; i < 12; i++)
        sum += (double)(tr_random(state) >> 11) * 0x1p-53;
    return sum;
}

/* In how many trials the shifts are exactly the `count` wanted, each near its place and ratio. */
static int agreements(level_of *level, size_t runs, double noise, const struct wanted *wanted,
                      size_t count)
{
    uint64_t state = 1;
    int agreed = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double values[RUNS];

        for (size_t i = 0; i < runs; i++)
            values[i] = level(i) * exp(noise * normal(&state));

        struct trend trend = tr_find_trend(values, runs, rules);
        const struct shift *shifts = trend.shifts;
        bool same = trend.shift_count == count;

        for (size_t i = 0; same && i < count; i++)
            same =
                shifts[i].kind == wanted[i].kind && shifts[i].to == wanted[i].to &&
                fabs(shifts[i].after / shifts[i].before / wanted[i].ratio - 1) <= 4 * noise + 0.005;
        agreed += same;
        free(trend.shifts);
    }
    return agreed;
}

static double flat(size_t run)
{
    (void)run;
    return 100;
}

static double one_slow_run(size_t run)
{
    return run == 17 ? 200 : 100;
}

static double small_step(size_t run)
{
    return run < 20 ? 100 : 103;
}

static double up_then_down(size_t run)
{
    return run >= 10 && run < 25 ? 120 : 100;
}

static double creeping(size_t run)
{
    return 100 * pow(1.005, (double)run);
}

static double slow_at_the_end(size_t run)
{
    return run == RUNS - 1 ? 130 : 100;
}

TEST(noise_alone_is_rarely_marked)
{
    assert_in_range(agreements(flat, RUNS, 0.08, NULL, 0), 0.97 * TRIALS, TRIALS);
    assert_in_range(agreements(flat, 8, 0.08, NULL, 0), 0.93 * TRIALS, TRIALS);
}

TEST(one_slow_run_and_a_step_under_the_threshold_are_not_marked)
{
    assert_int_equal(agreements(one_slow_run, RUNS, 0.01, NULL, 0), TRIALS);
    assert_int_equal(agreements(small_step, RUNS, 0.002, NULL, 0), TRIALS);
}

TEST(steps_are_found_at_their_runs)
{
    const struct wanted steps[] = {{SHIFT_STEP, 10, 1.2}, {SHIFT_STEP, 25, 1 / 1.2}};

    assert_int_equal(agreements(up_then_down, RUNS, 0, steps, 2), TRIALS);
    assert_in_range(agreements(up_then_down, RUNS, 0.02, steps, 2), 0.95 * TRIALS, TRIALS);
}

TEST(half_a_percent_a_run_is_drift_and_no_step)
{
    const struct wanted drift = {SHIFT_DRIFT, RUNS - 1, pow(1.005, RUNS - 1)};

    assert_in_range(agreements(creeping, RUNS, 0.02, &drift, 1), 0.95 * TRIALS, TRIALS);
}

TEST(a_jump_in_the_last_run_is_not_yet_a_step)
{
    const struct wanted last = {SHIFT_LAST_RUN, RUNS - 1, 1.3};

    assert_in_range(agreements(slow_at_the_end, RUNS, 0.02, &last, 1), 0.95 * TRIALS, TRIALS);
}

/* The one shift of a series, which has a value for each digit. */
static struct shift only_shift(const char *digits, double base, struct trend_rules given)
{
    double values[RUNS];
    size_t count = 0;

    for (; digits[count]; count++)
        values[count] = base + digits[count] - '0';

    struct trend trend = tr_find_trend(values, count, given);

    assert_int_equal(trend.shift_count, 1);

    struct shift shift = trend.shifts[0];

    free(trend.shifts);
    return shift;
}

TEST(one_outlier_anywhere_leaves_a_step_a_step)
{
    for (size_t outlier = 0; outlier < 19; outlier++) {
        for (const char *digit = "0249"; *digit; digit++) {
            char digits[] = "22222222224444444444";

            digits[outlier] = *digit;

            struct shift shift = only_shift(digits, 10, rules);

            assert_int_equal(shift.kind, SHIFT_STEP);
            assert_near(shift.after / shift.before, 14.0 / 12, 1e-9);
            if (outlier < 8 || outlier > 11)
                assert_true(shift.from == 9 && shift.to == 10);
        }
    }
}

TEST(a_stark_step_in_a_few_runs_is_marked_even_in_a_large_suite)
{
    const struct trend_rules shared = {0.035, 0.005 / 1000, 4};
    const double values[] = {100, 101, 99, 202, 198, 200};
    struct trend trend = tr_find_trend(values, 6, shared);

    assert_int_equal(trend.shift_count, 1);
    assert_true(trend.shifts->kind == SHIFT_STEP && trend.shifts->to == 3);
    free(trend.shifts);
}

TEST(a_value_that_fits_neither_level_widens_the_step)
{
    struct shift shift = only_shift("2222229444444", 10, rules);

    assert_true(shift.from == 5 && shift.to == 7);
}

TEST(a_count_steps_from_0_and_to_it_and_below_it)
{
    const struct trend_rules exact = {0.01, 0.005, 1};
    const struct {
        const char *digits;
        double base;
        struct shift wanted;
    } series[] = {
        {"0077", 0, {SHIFT_STEP, .to = 2, .before = 0, .after = 7}},
        {"777770000", 0, {SHIFT_STEP, .to = 5, .before = 7, .after = 0}},
        {"07777", 0, {SHIFT_STEP, .to = 1, .before = 0, .after = 7}},
        {"00007", 0, {SHIFT_LAST_RUN, .to = 4, .before = 0, .after = 7}},
        {"000888", -5, {SHIFT_STEP, .to = 3, .before = -5, .after = 3}},
    };

    for (size_t i = 0; i < sizeof series / sizeof *series; i++) {
        struct shift shift = only_shift(series[i].digits, series[i].base, exact);

        assert_int_equal(shift.kind, series[i].wanted.kind);
        assert_int_equal(shift.to, series[i].wanted.to);
        assert_near(shift.before, series[i].wanted.before, 1e-9);
        assert_near(shift.after, series[i].wanted.after, 1e-9);
    }
}

TEST(steps_too_small_to_mark_add_up_to_drift)
{
    struct shift shift = only_shift("00000003333333666666699999999", 100, rules);

    assert_int_equal(shift.kind, SHIFT_DRIFT);
    assert_near(shift.after / shift.before, 1.09, 0.025);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_is_rarely_marked),
        cmocka_unit_test(one_slow_run_and_a_step_under_the_threshold_are_not_marked),
        cmocka_unit_test(steps_are_found_at_their_runs),
        cmocka_unit_test(half_a_percent_a_run_is_drift_and_no_step),
        cmocka_unit_test(a_jump_in_the_last_run_is_not_yet_a_step),
        cmocka_unit_test(one_outlier_anywhere_leaves_a_step_a_step),
        cmocka_unit_test(a_stark_step_in_a_few_runs_is_marked_even_in_a_large_suite),
        cmocka_unit_test(a_value_that_fits_neither_level_widens_the_step),
        cmocka_unit_test(a_count_steps_from_0_and_to_it_and_below_it),
        cmocka_unit_test(steps_too_small_to_mark_add_up_to_drift),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
