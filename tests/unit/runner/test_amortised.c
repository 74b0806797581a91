/* Costs that recur rarely, in a plain run on a simulated machine. */
#include "plain_run.h"

static void disturb(uint64_t seed)
{
    start_over(seed);
    simulation_disturb(&machine);
}

TEST(a_cost_by_count_is_spread_over_all_iterations)
{
    machine.cpus = 2;
    RUN({"a", .cost = 100, .period = 20000, .rare = 200 * 20000});

    const struct metric *allocations = tr_result_measured(result(0), "alloc.allocations");

    assert_near(time_of(0)->summary.median, 100, 0);
    assert_near(time_of(0)->amortised, 300, 1);
    assert_near((double)time_of(0)->period, 20000, 100);
    assert_near(allocations->summary.median, 0, 0);
    assert_near(allocations->amortised, 1 / 20000.0, 1e-7);
    assert_near(tr_result_measured(result(0), "wall.cycles")->amortised, 300 / SIMULATED_CYCLE, 2);
    assert_int_equal(result(0)->warning_count, 0);
}

TEST(each_kind_is_found_and_sized_beside_a_neighbour)
{
    size_t right[3] = {0};

    for (uint64_t seed = 0; seed < 100; seed++) {
        disturb(seed);
        RUN({"count", .cost = 100, .period = 15000, .rare = 1.5e6},
            {"random", .cost = 100, .period = 12000, .at_random = true, .rare = 1.2e6},
            {"timer", .cost = 100, .timer = 1.5e-3, .rare = 1.5e6});
        for (size_t i = 0; i < 2; i++)
            right[i] += fabs(time_of(i)->amortised / 200 - 1) < 0.15;
        /* On a slowed core, a timer really does fire after fewer iterations. */
        right[2] += time_of(2)->amortised > 170 && time_of(2)->amortised < 200 * SIMULATED_SLOWDOWN;
    }
    for (size_t i = 0; i < 3; i++)
        assert_in_range(right[i], 95, 100);
}

TEST(interruptions_are_not_taken_for_the_programs_own)
{
    size_t found = 0;

    for (uint64_t seed = 0; seed < 300; seed++) {
        disturb(seed);
        RUN({"a", .cost = 100}, {"b", .cost = 5e5});
        found += (size_t)isfinite(time_of(0)->amortised) + (size_t)isfinite(time_of(1)->amortised);
    }
    assert_in_range(found, 0, 3);
}

TEST(more_time_reaches_further_and_the_result_says_how_far)
{
    RUN({"a", .cost = 100, .period = 300000, .rare = 3e7});
    assert_true(isnan(time_of(0)->amortised));
    assert_in_range(result(0)->reach, 20000, 299999);

    start_over(1);
    machine.options.time = 2;
    RUN({"a", .cost = 100, .period = 300000, .rare = 3e7});
    assert_true(time_of(0)->amortised > 150);
    assert_true(result(0)->reach >= 2e9 / 35 / 100);
}

TEST(batches_too_short_to_look_in_are_warned_of)
{
    RUN({"a", .cost = 100, .iterations = 10, .period = 15000, .rare = 1.5e6});
    assert_int_equal(result(0)->reach, 0);
    assert_string_equal(result(0)->warnings->id, "short-batches");
}

TEST(a_variant_that_puts_its_work_off_is_no_faster_for_it)
{
    machine.cpus = 2;
    RUN({"eager", .cost = 200, .answer = 1},
        {"lazy", "eager", .cost = 100, .period = 15000, .rare = 1.5e6, .answer = 1});
    assert_near(result(1)->speedup.estimate, 1, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_cost_by_count_is_spread_over_all_iterations),
        SIMULATED(each_kind_is_found_and_sized_beside_a_neighbour),
        SIMULATED(interruptions_are_not_taken_for_the_programs_own),
        SIMULATED(more_time_reaches_further_and_the_result_says_how_far),
        SIMULATED(batches_too_short_to_look_in_are_warned_of),
        SIMULATED(a_variant_that_puts_its_work_off_is_no_faster_for_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
