/* A plain run, on a simulated machine. */
#include "plain_run.h"

TEST(each_case_gets_many_processes_spread_over_the_run_with_the_long_runs_among_them)
{
    size_t opened = 0, before_long[2] = {0};

    RUN({"a", .cost = 100}, {"b", .cost = 30000});
    assert_true(program.results.complete);
    assert_near(time_of(0)->summary.median, 100, 0);
    assert_near(time_of(1)->summary.median, 30000, 0);
    for (const struct event_seen *event = machine.events;
         event < machine.events + machine.event_count; event++) {
        if (event->kind == OPENED && event->long_run)
            before_long[event->in - machine.cases] = opened;
        opened += event->kind == OPENED && !event->long_run;
    }
    assert_int_equal(opened, 2 * 125);
    assert_near((double)before_long[0], 250 / 3.0, 4);
    assert_near((double)before_long[1], 2 * 250 / 3.0, 4);
}

TEST(a_case_takes_its_budget)
{
    RUN({"a", .cost = 100, .setup = 0.002}, {"b", .cost = 3e5}, {"c", .cost = 1, .setup = 0.01});
    assert_near(machine.clock, 3, 0.1);
}

TEST(a_long_time_gives_longer_batches_and_processes)
{
    machine.options.time = 40;
    RUN({"a", .cost = 100});
    assert_near(machine.clock, 40, 2);
    assert_near((double)result(0)->iterations, 1e6 / 100, 5);
    assert_int_equal(time_of(0)->bursts.processes, 1000);
}

TEST(a_busy_start_gives_the_same_batch_size_as_a_quiet_one)
{
    for (int busy = 0; busy < 2; busy++) {
        start_over(1);
        machine.steady_until = busy ? 0.05 : 0;
        RUN({"a", .cost = 45000}, {"b", .cost = 100});
        assert_int_equal(result(0)->iterations, 2);
        assert_near((double)result(1)->iterations, 1000, 1);
    }
}

TEST(a_process_that_loses_its_cpu_warms_up_again)
{
    size_t warm = 0, all = 0;

    machine.preemption = 0.2;
    RUN({"a", .cost = 130000, .cold = 0.3});
    for (; all < time_of(0)->bursts.count; all++)
        warm += time_of(0)->bursts.values[all] < 1.003 * 130000;
    assert_true(all > 40 && 10 * warm >= 9 * all);
}

TEST(a_slow_set_up_stretches_the_default_budget_to_six_processes)
{
    RUN({"a", .cost = 100, .setup = 0.3}, {"b", .cost = 100, .setup = 1.2});
    assert_int_equal(time_of(0)->samples.processes, 6);
    assert_int_equal(time_of(1)->samples.processes, 2); /* a third would pass three seconds */
    assert_string_equal(result(1)->warnings->id, "few-samples");
}

TEST(each_layout_gets_a_process_and_a_slow_case_gets_six)
{
    size_t opened = 0;

    while (machine.executables.count < 32)
        tr_strings_add(&machine.executables, "layout");
    machine.options.quick = true;
    RUN({"a", .cost = 100, .setup = 0.01}, {"b", .cost = 100, .setup = 2});
    assert_int_equal(time_of(0)->bursts.processes, 32);
    assert_int_equal(time_of(1)->samples.processes, 6);
    for (size_t i = 0; i < machine.event_count; i++)
        if (machine.events[i].kind == OPENED && tr_same(machine.events[i].in->name, "a"))
            assert_int_equal(machine.events[i].layout, opened++);
    assert_int_equal(opened, 32);
}

TEST(a_time_that_was_given_is_never_stretched)
{
    machine.options.time = 0.6;
    RUN({"a", .cost = 100, .setup = 0.1});
    assert_int_equal(time_of(0)->samples.processes, 2);
}

TEST(counts_that_were_given_are_exact_whatever_they_cost)
{
    machine.options.processes = 3;
    machine.options.samples = 4;
    machine.options.quick = true;
    machine.options.iterations = 5;
    RUN({"a", .cost = 1e9});
    assert_int_equal(time_of(0)->samples.processes, 3);
    assert_int_equal(time_of(0)->samples.count, 12);
    for (size_t i = 0; i < machine.event_count; i++)
        assert_true(machine.events[i].kind != RAN || machine.events[i].iterations == 5);
}

TEST(a_case_has_its_own_time_and_batch_unless_flags_give_them)
{
    RUN({"a", .cost = 100, .time = 2, .iterations = 7000});
    assert_near(machine.clock, 2, 0.05);
    assert_int_equal(result(0)->iterations, 7000);

    start_over(1);
    machine.options.time = 0.5;
    machine.options.iterations = 3000;
    RUN({"a", .cost = 100, .time = 1, .iterations = 7000});
    assert_true(machine.clock > 0.35 && machine.clock <= 0.5);
    assert_int_equal(result(0)->iterations, 3000);
}

TEST(bursts_grow_with_the_root_of_a_set_up)
{
    RUN({"a", .cost = 100, .setup = 2});
    assert_int_equal(time_of(0)->bursts.processes, 1);
    assert_int_equal(time_of(0)->bursts.count, 14);

    start_over(1);
    RUN({"a", .cost = 100, .setup = 8});
    assert_in_range(time_of(0)->bursts.count, 28, 29);
}

TEST(a_case_that_runs_once_times_its_first_iterations_and_no_others)
{
    RUN({"a", .cost = 100, .iterations = 10, .once = true, .first_use = 1e5});
    assert_near(time_of(0)->summary.median, 100 + 1e5 / 10, 0);
    assert_int_equal(time_of(0)->samples.count, time_of(0)->samples.processes);
    assert_int_equal(machine.event_count, 3 * machine.processes[0]);
}

TEST(a_slow_case_reads_its_steady_state)
{
    RUN({"a", .cost = 5e6, .cold = 5});
    assert_near(time_of(0)->summary.median, 5e6, 0.15 * 5e6);
}

TEST(a_late_crash_drops_the_cases_samples_and_spares_the_others)
{
    RUN({"a", .cost = 100, .crashes = 7}, {"b", .skips = true}, {"c", .cost = 100});
    assert_int_equal(result(0)->status, STATUS_CRASHED);
    assert_int_equal(result(0)->metric_count, 0);
    assert_int_equal(machine.processes[0], 7);
    assert_int_equal(result(1)->status, STATUS_SKIPPED);
    assert_int_equal(machine.processes[1], 1);
    assert_int_equal(time_of(2)->bursts.processes, 125);
}

TEST(turns_take_the_drift_out_of_a_speed_up)
{
    machine.drift = 0.3;
    RUN({"slow", .cost = 400, .answer = 1}, {"fast", "slow", .cost = 100, .answer = 1});
    assert_true(time_of(0)->summary.max > 1.3 * time_of(0)->summary.min);
    assert_near(result(1)->speedup.estimate, 4, 0.01);
}

TEST(a_wrong_variant_fails_before_it_is_timed)
{
    RUN({"slow", .cost = 400, .answer = 1}, {"fast", "slow", .cost = 100, .answer = 2});
    assert_int_equal(result(1)->status, STATUS_FAILED);
    assert_int_equal(machine.processes[1], 1);
    assert_int_equal(time_of(0)->bursts.processes, 125);
}

TEST(only_a_case_without_threads_is_pinned)
{
    RUN({"alone", .cost = 100}, {"team", .cost = 100, .threaded = true});
    for (size_t i = 0, finished = 0; i < machine.event_count; i++) {
        const struct event_seen *event = &machine.events[i];

        finished += event->kind == FINISHED;
        if (event->kind == RAN && finished > 0) /* the first process shows which kind it is */
            assert_int_equal(event->pinned, !event->in->threaded);
    }
}

TEST(work_as_fast_as_an_empty_loop_is_warned_of)
{
    RUN({"empty", .cost = 2 * SIMULATED_CYCLE}, {"multiply", .cost = 3 * SIMULATED_CYCLE});
    assert_int_equal(result(0)->warning_count, 1);
    assert_string_equal(result(0)->warnings->id, "optimised-away");
    assert_int_equal(result(1)->warning_count, 0);
}

TEST(an_interrupt_keeps_whole_rounds_only)
{
    machine.interrupt_at = 0.0105;
    RUN({"a", .cost = 100});
    assert_false(program.results.complete);
    assert_in_range(machine.processes[0], 3, 9);
    assert_int_equal(time_of(0)->samples.processes, machine.processes[0] - 1);
}

TEST(a_dry_run_checks_each_case_once_and_times_nothing)
{
    machine.options.dry_run = true;
    RUN({"a", .cost = 100});
    assert_int_equal(result(0)->status, STATUS_OK);
    assert_int_equal(result(0)->metric_count, 0);
    assert_int_equal(machine.event_count, 3);
    assert_true(machine.events[1].checking && machine.events[1].iterations == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(each_case_gets_many_processes_spread_over_the_run_with_the_long_runs_among_them),
        SIMULATED(a_case_takes_its_budget),
        SIMULATED(a_long_time_gives_longer_batches_and_processes),
        SIMULATED(a_busy_start_gives_the_same_batch_size_as_a_quiet_one),
        SIMULATED(a_process_that_loses_its_cpu_warms_up_again),
        SIMULATED(a_slow_set_up_stretches_the_default_budget_to_six_processes),
        SIMULATED(each_layout_gets_a_process_and_a_slow_case_gets_six),
        SIMULATED(a_time_that_was_given_is_never_stretched),
        SIMULATED(counts_that_were_given_are_exact_whatever_they_cost),
        SIMULATED(a_case_has_its_own_time_and_batch_unless_flags_give_them),
        SIMULATED(bursts_grow_with_the_root_of_a_set_up),
        SIMULATED(a_case_that_runs_once_times_its_first_iterations_and_no_others),
        SIMULATED(a_slow_case_reads_its_steady_state),
        SIMULATED(a_late_crash_drops_the_cases_samples_and_spares_the_others),
        SIMULATED(turns_take_the_drift_out_of_a_speed_up),
        SIMULATED(a_wrong_variant_fails_before_it_is_timed),
        SIMULATED(only_a_case_without_threads_is_pinned),
        SIMULATED(work_as_fast_as_an_empty_loop_is_warned_of),
        SIMULATED(an_interrupt_keeps_whole_rounds_only),
        SIMULATED(a_dry_run_checks_each_case_once_and_times_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
