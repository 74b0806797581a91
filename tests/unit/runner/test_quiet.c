/* A plain run beside a simulated neighbour: the choice of batches, and the fallback. */
#include "plain_run.h"

static void share_cores(double first, double second)
{
    machine.cpus = 2;
    machine.busy[0] = first;
    machine.busy[1] = second;
}

static const struct metric *cycles_of(size_t index)
{
    return tr_result_measured(result(index), "wall.cycles");
}

TEST(an_idle_machine_costs_six_brief_processes)
{
    share_cores(0, 0);
    RUN({"a", .cost = 100});
    assert_true(result(0)->quiet);
    assert_near(result(0)->idle, SIMULATED_IDLE, 1e-6);
    assert_int_equal(machine.processes[0], 6);
    assert_true(machine.clock < 0.03 && program.cases[0].waited == 0);
}

TEST(a_neighbour_two_thirds_of_the_time_leaves_no_trace)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        start_over(seed);
        share_cores(0.67, 0.67);
        machine.preemption = 0.05;
        RUN({"a", .cost = 100}, {"b", .cost = 4e5});
        for (size_t i = 0; i < 2; i++) {
            assert_true(result(i)->quiet);
            assert_near(time_of(i)->summary.median, machine.cases[i].cost, 0);
            assert_int_equal(result(i)->warning_count, 0);
        }
    }
}

TEST(it_moves_to_the_cpu_that_is_quiet)
{
    share_cores(1, 0);
    RUN({"a", .cost = 100});
    assert_true(result(0)->quiet && program.cases[0].waited < 0.005);
    assert_near(time_of(0)->summary.max, 100, 0);
}

TEST(past_its_patience_it_keeps_every_batch_and_blames_no_case)
{
    share_cores(1, 1);
    machine.options.patience = (struct patience){true, 0.2};
    RUN({"a", .cost = 100}, {"b", .cost = 100});
    assert_near(machine.clock, 2 * (0.2 + 0.07), 0.015);
    for (size_t i = 0; i < 2; i++) {
        assert_true(tr_is_disturbed(&program.cases[i]) && !result(i)->quiet && !cycles_of(i));
        assert_near(time_of(i)->summary.median, 100 * SIMULATED_SLOWDOWN, 1e-3);
        assert_int_equal(time_of(i)->samples.processes, 10);
        assert_int_equal(result(i)->warning_count, 0);
    }
}

TEST(no_patience_never_waits)
{
    share_cores(1, 1);
    machine.options.patience = (struct patience){true, 0};
    RUN({"a", .cost = 100});
    assert_true(program.cases[0].waited == 0 && machine.clock < 0.072);
}

TEST(a_case_may_wait_with_most_of_the_patience_of_the_others)
{
    share_cores(1, 1);
    machine.options.patience = (struct patience){true, 0.1};
    RUN({"a", .cost = 100}, {"b", .cost = 100}, {"c", .cost = 100});
    assert_near(program.cases[0].waited, 0.25, 0.005);
    assert_near(program.cases[1].waited + program.cases[2].waited, 0.05, 0.005);
}

TEST(a_steadily_busy_sibling_is_found_out_when_it_leaves)
{
    share_cores(0, 0);
    machine.steady_until = 0.015;
    RUN({"a", .cost = 100});
    assert_true(result(0)->quiet);
    assert_near(result(0)->idle, SIMULATED_IDLE, 1e-6);
    assert_true(time_of(0)->samples.processes < machine.processes[0]);
    assert_near(time_of(0)->summary.max, 100, 0);
}

TEST(one_that_stays_is_given_away_by_the_stored_ratio)
{
    share_cores(0, 0);
    machine.steady_until = 100;
    RUN({"a", .cost = 100});
    assert_false(tr_same_idle(result(0)->idle, SIMULATED_IDLE));
}

TEST(one_that_slows_the_adds_is_not_taken_for_idle_unless_nothing_else_ever_shows)
{
    for (size_t patient = 0; patient < 2; patient++) {
        start_over(1);
        share_cores(0, 0);
        machine.steady_until = 100;
        machine.slow_adds = 0.04;
        machine.options.patience = (struct patience){patient, 1};
        RUN({"a", .cost = 100});
        assert_int_equal(result(0)->quiet, patient);
    }
}

TEST(the_choice_keeps_the_programs_own_slow_processes)
{
    share_cores(0.5, 0.5);
    machine.options.processes = 40;
    RUN({"a", .cost = 100, .unlucky = 0.4});
    assert_true(result(0)->quiet);
    assert_near(time_of(0)->summary.p95, 300, 0);
    assert_string_equal(result(0)->warnings->id, "two-modes");
}

TEST(processes_that_disagree_get_more_company)
{
    share_cores(0, 0);
    RUN({"steady", .cost = 100}, {"lucky", .cost = 100, .bias = 0.1});
    assert_int_equal(machine.processes[0], 6);
    assert_int_equal(machine.processes[1], 20);
}

TEST(cycles_hold_still_while_the_clock_rate_moves)
{
    share_cores(0.3, 0.3);
    machine.drift = 0.1;
    RUN({"a", .cost = 100});
    assert_true(cycles_of(0)->estimated);
    assert_true(time_of(0)->summary.max > 1.02 * time_of(0)->summary.min);
    assert_near(cycles_of(0)->summary.median, 100 / SIMULATED_CYCLE, 0.2);
    assert_int_equal(machine.processes[0], 6);
}

TEST(variants_and_threads_are_served)
{
    share_cores(0.4, 0.4);
    SIMULATE(&machine, &program, {"slow", .cost = 400, .answer = 1},
             {"fast", "slow", .cost = 100, .answer = 1}, {"team", .cost = 100, .threaded = true});
    program.results.cases[2].threads = 2;
    tr_run_suite(&program);
    tr_assess_all(&program);
    for (size_t i = 0; i < 3; i++) {
        assert_true(result(i)->quiet);
        assert_near(time_of(i)->summary.median, machine.cases[i].cost, 0);
    }
    assert_near(result(1)->speedup.estimate, 4, 1e-9);
}

TEST(what_no_probe_can_vouch_for_is_neither_quiet_nor_waited_for)
{
    share_cores(1, 1);
    RUN({"long", .cost = 3e7}, {"pool", .cost = 100, .threaded = true});
    for (size_t i = 0; i < 2; i++)
        assert_true(!result(i)->quiet && !tr_is_disturbed(&program.cases[i]) &&
                    program.cases[i].waited == 0);

    start_over(1);
    share_cores(0, 0);
    RUN({"sleeper", .cost = 1e6, .sleeps = true});
    assert_true(!result(0)->quiet && !tr_result_metric(result(0), "wall", "cycles"));
}

TEST(time_that_another_process_took_from_a_long_batch_is_taken_off)
{
    share_cores(0, 0);
    machine.preemption = 0.3;
    RUN({"a", .cost = 1e7});
    assert_true(result(0)->quiet);
    assert_near(time_of(0)->summary.max, 1e7, 1);
}

TEST(later_processes_skip_the_warm_up_that_earlier_ones_showed)
{
    share_cores(0, 0);
    RUN({"a", .cost = 2e5, .cold = 0.7});
    assert_near(time_of(0)->summary.median, 2e5, 0.03 * 2e5);
}

TEST(a_case_that_keeps_getting_slower_is_warned_of)
{
    share_cores(0, 0);
    RUN({"a", .cost = 100, .growth = 0.2});
    assert_string_equal(result(0)->warnings->id, "growing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(an_idle_machine_costs_six_brief_processes),
        SIMULATED(a_neighbour_two_thirds_of_the_time_leaves_no_trace),
        SIMULATED(it_moves_to_the_cpu_that_is_quiet),
        SIMULATED(past_its_patience_it_keeps_every_batch_and_blames_no_case),
        SIMULATED(no_patience_never_waits),
        SIMULATED(a_case_may_wait_with_most_of_the_patience_of_the_others),
        SIMULATED(a_steadily_busy_sibling_is_found_out_when_it_leaves),
        SIMULATED(one_that_stays_is_given_away_by_the_stored_ratio),
        SIMULATED(one_that_slows_the_adds_is_not_taken_for_idle_unless_nothing_else_ever_shows),
        SIMULATED(the_choice_keeps_the_programs_own_slow_processes),
        SIMULATED(processes_that_disagree_get_more_company),
        SIMULATED(cycles_hold_still_while_the_clock_rate_moves),
        SIMULATED(variants_and_threads_are_served),
        SIMULATED(what_no_probe_can_vouch_for_is_neither_quiet_nor_waited_for),
        SIMULATED(time_that_another_process_took_from_a_long_batch_is_taken_off),
        SIMULATED(later_processes_skip_the_warm_up_that_earlier_ones_showed),
        SIMULATED(a_case_that_keeps_getting_slower_is_warned_of),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
