/* A plain run beside a simulated neighbour: the choice of bursts, and patience. */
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

TEST(a_tenth_of_the_processes_give_the_samples_and_all_give_their_states)
{
    share_cores(0, 0);
    RUN({"a", .cost = 100});
    assert_true(result(0)->quiet);
    assert_near(result(0)->idle, SIMULATED_IDLE, 1e-6);
    assert_int_equal(time_of(0)->samples.processes, 12);
    assert_int_equal(time_of(0)->bursts.processes, 125);
    assert_true(tr_can_match(result(0), time_of(0)));
}

TEST(a_neighbour_two_thirds_of_the_time_leaves_no_trace)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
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
    assert_true(result(0)->quiet);
    assert_near(time_of(0)->summary.max, 100, 0);
}

TEST(patience_is_further_time_while_few_processes_are_quiet)
{
    for (size_t busy = 0; busy < 2; busy++) {
        start_over(1);
        share_cores((double)busy, (double)busy);
        machine.options.quick = true;
        machine.options.patience = (struct patience){true, 0.2};
        RUN({"a", .cost = 100}, {"b", .cost = 100});
        assert_near(machine.clock, busy ? 2 * (0.1 + 0.2) : 2 * 0.1, 0.04);
    }
    for (size_t i = 0; i < 2; i++) {
        assert_true(tr_is_disturbed(&program.cases[i]) && !result(i)->quiet && !cycles_of(i));
        assert_near(time_of(i)->summary.median, 100 * SIMULATED_SLOWDOWN, 1e-3);
        assert_int_equal(result(i)->warning_count, 0);
    }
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

TEST(one_that_only_slackens_now_and_then_is_not_taken_for_idle)
{
    struct quiet quiet = {0};
    double state[TR_STATE_SIZE];

    for (size_t burst = 0; burst < 100; burst++) {
        struct probes probes[3];

        for (size_t i = 0; i < 3; i++)
            probes[i] = (struct probes){{[PROBE_MULTIPLY] = 3,
                                         [PROBE_WIDE] = burst % 5 ? 20 : 14 + (double)i,
                                         [PROBE_ADD] = 1}};
        tr_learn_state(&quiet, probes, 3, state);
        assert_true(burst != 4 || tr_is_quiet(&quiet, state));
    }
    assert_false(tr_is_quiet(&quiet, state));
}

TEST(one_that_slows_the_adds_is_not_taken_for_idle_unless_nothing_else_ever_shows)
{
    for (size_t patient = 0; patient < 2; patient++) {
        start_over(1);
        machine.options.quick = true;
        share_cores(0, 0);
        machine.steady_until = 100;
        machine.slow_adds = 0.04;
        machine.options.patience = (struct patience){patient, 1};
        RUN({"a", .cost = 100});
        assert_int_equal(result(0)->quiet, patient);
    }
}

/* These are an Ice Lake core's probes, alone and beside a steady sibling. */
TEST(one_that_halves_the_branches_is_not_taken_for_idle)
{
    for (size_t shared = 0; shared < 2; shared++) {
        struct quiet quiet = {0};
        struct probes probes = {{3, shared ? 14.4 : 12.9, shared ? 2 : 1, shared ? 8.2 : 4.3, 1}};
        double state[TR_STATE_SIZE];

        tr_learn_state(&quiet, &probes, 1, state);
        assert_int_equal(tr_is_quiet(&quiet, state), !shared);
    }
}

TEST(the_choice_keeps_the_programs_own_slow_processes)
{
    share_cores(0.5, 0.5);
    machine.options.time = 2;
    RUN({"a", .cost = 100, .unlucky = 0.4});
    assert_true(result(0)->quiet);
    assert_near(time_of(0)->summary.p95, 300, 0);
    assert_string_equal(result(0)->warnings->id, "two-modes");
}

TEST(cycles_hold_still_while_the_clock_rate_moves)
{
    share_cores(0.3, 0.3);
    machine.drift = 0.1;
    RUN({"a", .cost = 100});
    assert_true(cycles_of(0)->estimated);
    assert_true(time_of(0)->summary.max > 1.02 * time_of(0)->summary.min);
    assert_near(cycles_of(0)->summary.median, 100 / SIMULATED_CYCLE, 0.2);
}

TEST(variants_are_served)
{
    share_cores(0.4, 0.4);
    RUN({"slow", .cost = 400, .answer = 1}, {"fast", "slow", .cost = 100, .answer = 1});
    for (size_t i = 0; i < 2; i++) {
        assert_true(result(i)->quiet);
        assert_near(time_of(i)->summary.median, machine.cases[i].cost, 0);
    }
    assert_near(result(1)->speedup.estimate, 4, 1e-9);
}

TEST(a_case_that_learns_for_a_dozen_iterations_is_timed_after_that)
{
    share_cores(0, 0);
    RUN({"a", .cost = 2e5, .cold = 0.7});
    assert_near(time_of(0)->summary.median, 2e5, 0.005 * 2e5);
}

TEST(what_no_probe_can_vouch_for_has_no_states)
{
    share_cores(1, 1);
    RUN({"long", .cost = 3e7}, {"pool", .cost = 100, .threaded = true});
    for (size_t i = 0; i < 2; i++)
        assert_true(!result(i)->quiet && !tr_is_disturbed(&program.cases[i]) &&
                    !result(i)->states.count);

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

TEST(a_case_that_keeps_getting_slower_is_warned_of)
{
    machine.options.quick = true;
    RUN({"a", .cost = 100, .growth = 0.2});
    assert_string_equal(result(0)->warnings->id, "growing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_tenth_of_the_processes_give_the_samples_and_all_give_their_states),
        SIMULATED(a_neighbour_two_thirds_of_the_time_leaves_no_trace),
        SIMULATED(it_moves_to_the_cpu_that_is_quiet),
        SIMULATED(patience_is_further_time_while_few_processes_are_quiet),
        SIMULATED(a_steadily_busy_sibling_is_found_out_when_it_leaves),
        SIMULATED(one_that_stays_is_given_away_by_the_stored_ratio),
        SIMULATED(one_that_only_slackens_now_and_then_is_not_taken_for_idle),
        SIMULATED(one_that_slows_the_adds_is_not_taken_for_idle_unless_nothing_else_ever_shows),
        SIMULATED(one_that_halves_the_branches_is_not_taken_for_idle),
        SIMULATED(the_choice_keeps_the_programs_own_slow_processes),
        SIMULATED(cycles_hold_still_while_the_clock_rate_moves),
        SIMULATED(variants_are_served),
        SIMULATED(a_case_that_learns_for_a_dozen_iterations_is_timed_after_that),
        SIMULATED(what_no_probe_can_vouch_for_has_no_states),
        SIMULATED(time_that_another_process_took_from_a_long_batch_is_taken_off),
        SIMULATED(a_case_that_keeps_getting_slower_is_warned_of),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
