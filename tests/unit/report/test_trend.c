/* Steps and drift, in seeded series whose truth is known. */
#include "../unit.h"

#include "base/random.h"
#include "tool/report/trend.h"

#include <stdlib.h>

enum { RUNS = 40, TRIALS = 300 };

typedef double level_of(size_t run);

static double normal(uint64_t *state)
{
    double sum = -6;

    for (int i = 0; i < 12; i++)
        sum += (double)(tr_random(state) >> 11) * 0x1p-53;
    return sum;
}

/* In how many trials the shifts are exactly the `count` wanted, each near its place and ratio. */
static int agreements(level_of *level, size_t runs, double noise, const struct shift *wanted,
                      size_t count)
{
    uint64_t state = 1;
    int agreed = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double values[RUNS];
        size_t found;

        for (size_t i = 0; i < runs; i++)
            values[i] = level(i) * exp(noise * normal(&state));

        struct shift *shifts = tr_find_shifts(values, runs, 0, 0.05, &found);
        bool same = found == count;

        for (size_t i = 0; same && i < count; i++)
            same = shifts[i].kind == wanted[i].kind && shifts[i].to == wanted[i].to &&
                   fabs(shifts[i].ratio / wanted[i].ratio - 1) <= 4 * noise + 0.005;
        agreed += same;
        free(shifts);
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
    const struct shift steps[] = {{SHIFT_STEP, 9, 10, 1.2}, {SHIFT_STEP, 24, 25, 1 / 1.2}};

    assert_int_equal(agreements(up_then_down, RUNS, 0, steps, 2), TRIALS);
    assert_in_range(agreements(up_then_down, RUNS, 0.02, steps, 2), 0.95 * TRIALS, TRIALS);
}

TEST(half_a_percent_a_run_is_drift_and_no_step)
{
    const struct shift drift = {SHIFT_DRIFT, 0, RUNS - 1, pow(1.005, RUNS - 1)};

    assert_in_range(agreements(creeping, RUNS, 0.02, &drift, 1), 0.95 * TRIALS, TRIALS);
}

TEST(a_jump_in_the_last_run_is_not_yet_a_step)
{
    const struct shift last = {SHIFT_LAST_RUN, RUNS - 2, RUNS - 1, 1.3};

    assert_in_range(agreements(slow_at_the_end, RUNS, 0.02, &last, 1), 0.95 * TRIALS, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_is_rarely_marked),
        cmocka_unit_test(one_slow_run_and_a_step_under_the_threshold_are_not_marked),
        cmocka_unit_test(steps_are_found_at_their_runs),
        cmocka_unit_test(half_a_percent_a_run_is_drift_and_no_step),
        cmocka_unit_test(a_jump_in_the_last_run_is_not_yet_a_step),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
