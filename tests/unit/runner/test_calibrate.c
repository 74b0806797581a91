/* Calibration against simulated bodies and clocks. */
#include "../unit.h"
#include "runner/calibrate.h"

struct body {
    double each, untimed; /* ns for an iteration */
    double first;         /* ns more in the first batch */
    size_t stalled_batch; /* from 1: it loses 3 ms to another process */
};

static struct calibration calibrate(struct body body, double tick, enum calibrating expected)
{
    struct calibration calibration = {
        .target = 2e5, .tick = tick, .too_long = 0.5, .iterations = 1};
    enum calibrating state = CALIBRATION_CONTINUES;

    for (size_t number = 1; state == CALIBRATION_CONTINUES; number++) {
        double iterations = (double)calibration.iterations;
        double timed = body.each * iterations + (number == 1 ? body.first : 0) +
                       (number == body.stalled_batch ? 3e6 : 0);
        struct batch batch = {.elapsed = tick > 0 ? floor(timed / tick) * tick : 0,
                              .real = 1e-9 * (timed + body.untimed * iterations),
                              .untimed = body.untimed > 0};

        assert_in_range(number, 1, 61);
        state = tr_calibrate(&calibration, &batch);
    }
    assert_int_equal(state, expected);
    return calibration;
}

TEST(a_batch_lasts_about_the_target)
{
    assert_int_equal(calibrate((struct body){.each = 1}, 1, CALIBRATION_DONE).iterations, 200000);
    assert_int_equal(calibrate((struct body){.each = 20000}, 1, CALIBRATION_DONE).iterations, 10);
    assert_int_equal(calibrate((struct body){.each = 3e6}, 1, CALIBRATION_DONE).iterations, 1);
}

TEST(one_stall_does_not_shorten_the_batch)
{
    for (size_t stalled = 1; stalled < 10; stalled++)
        assert_in_range(
            calibrate((struct body){.each = 1, .stalled_batch = stalled}, 1, CALIBRATION_DONE)
                .iterations,
            100000, 400000);
}

TEST(a_very_slow_iteration_is_run_once_and_kept)
{
    struct calibration slow = calibrate((struct body){.each = 2e9}, 1, CALIBRATION_DONE);

    assert_true(slow.batches == 1 && slow.reusable && !slow.warm_ups);
}

TEST(a_slow_case_warms_up_only_if_its_first_iteration_differs)
{
    assert_false(calibrate((struct body){.each = 1e8}, 1, CALIBRATION_DONE).warm_ups);
    assert_true(calibrate((struct body){.each = 1e8, .first = 5e7}, 1, CALIBRATION_DONE).warm_ups);
}

TEST(untimed_work_limits_the_batch)
{
    assert_in_range(
        calibrate((struct body){.each = 10, .untimed = 1e5}, 1, CALIBRATION_DONE).iterations, 10,
        30);
}

TEST(a_coarse_clock_gets_many_ticks)
{
    assert_in_range(calibrate((struct body){.each = 1000}, 15e6, CALIBRATION_DONE).iterations,
                    500000, 1000000);
}

TEST(it_ends_when_no_time_passes)
{
    assert_in_range(calibrate((struct body){.each = 1000}, 0, CALIBRATION_CLOCK_STOPPED).batches, 1,
                    3);
    calibrate((struct body){0}, 1, CALIBRATION_CLOCK_STOPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_lasts_about_the_target),
        cmocka_unit_test(one_stall_does_not_shorten_the_batch),
        cmocka_unit_test(a_very_slow_iteration_is_run_once_and_kept),
        cmocka_unit_test(a_slow_case_warms_up_only_if_its_first_iteration_differs),
        cmocka_unit_test(untimed_work_limits_the_batch),
        cmocka_unit_test(a_coarse_clock_gets_many_ticks),
        cmocka_unit_test(it_ends_when_no_time_passes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
