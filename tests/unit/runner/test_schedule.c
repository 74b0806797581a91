/* A plain run, on a simulated machine. */
#include "plain_run.h"

TEST(each_case_gets_ten_processes_spread_over_the_run)
{
    size_t opened = 0;

    RUN({"a", .cost = 100}, {"b", .cost = 30000});
    assert_true(program.results.complete);
    assert_near(time_of(0)->summary.median, 100, 0);
    assert_near(time_of(1)->summary.median, 30000, 0);
    assert_int_equal(result(0)->probe.processes, 10);
    for (size_t i = 0; i < machine.event_count; i++)
        if (machine.events[i].kind == OPENED)
            assert_string_equal(machine.events[i].in->name, opened++ % 2 ? "b" : "a");
    assert_int_equal(opened, 20);
}

TEST(a_case_takes_its_budget)
{
    RUN({"a", .cost = 100}, {"b", .cost = 30000}, {"c", .cost = 1, .setup = 0.002});
    assert_near(machine.clock, 3 * 0.07, 0.005);
}

TEST(a_longer_time_gives_longer_batches_in_as_many_processes)
{
    machine.options.time = 2;
    RUN({"a", .cost = 100});
    assert_near(machine.clock, 2, 0.01);
    assert_near((double)result(0)->iterations, 1e6 / 100, 5);
    assert_int_equal(time_of(0)->samples.processes, 10);
}

TEST(a_slow_set_up_stretches_the_default_budget_to_six_processes)
{
    RUN({"a", .cost = 100, .setup = 0.1}, {"b", .cost = 100, .setup = 0.4});
    assert_int_equal(time_of(0)->samples.processes, 6);
    assert_int_equal(time_of(1)->samples.processes, 2); /* a third would pass one second */
    assert_string_equal(result(1)->warnings->id, "few-samples");
}

TEST(each_layout_gets_a_process_and_a_slow_case_gets_six)
{
    size_t opened = 0;

    while (machine.executables.count < 32)
        tr_strings_add(&machine.executables, "layout");
    RUN({"a", .cost = 100}, {"b", .cost = 100, .setup = 2});
    assert_int_equal(time_of(0)->samples.processes, 32);
    assert_int_equal(time_of(1)->samples.processes, 6);
    for (size_t i = 0; i < machine.event_count; i++)
        if (machine.events[i].kind == OPENED && tr_same(machine.events[i].in->name, "a"))
            assert_int_equal(machine.events[i].layout, opened++);
    assert_int_equal(opened, 32);
}

TEST(a_time_that_was_given_is_never_stretched)
{
    machine.options.time = 0.3;
    RUN({"a", .cost = 100, .setup = 0.1});
    assert_int_equal(time_of(0)->samples.processes, 2);
}

TEST(counts_that_were_given_are_exact_whatever_they_cost)
{
    machine.options.processes = 3;
    machine.options.samples = 4;
    machine.options.iterations = 5;
    RUN({"a", .cost = 1e9});
    assert_int_equal(time_of(0)->samples.processes, 3);
    assert_int_equal(time_of(0)->samples.count, 12);
    for (size_t i = 0; i < machine.event_count; i++)
        assert_true(machine.events[i].kind != RAN || machine.events[i].iterations == 5);
}

TEST(a_case_has_its_own_time_and_batch_unless_flags_give_them)
{
    RUN({"a", .cost = 100, .time = 1, .iterations = 7000});
    assert_near(machine.clock, 1, 0.01);
    assert_int_equal(result(0)->iterations, 7000);

    start_over(1);
    machine.options.time = 0.5;
    machine.options.iterations = 3000;
    RUN({"a", .cost = 100, .time = 1, .iterations = 7000});
    assert_near(machine.clock, 0.5, 0.01);
    assert_int_equal(result(0)->iterations, 3000);
}

TEST(a_set_up_that_outlasts_the_budget_still_gets_many_samples)
{
    RUN({"a", .cost = 100, .setup = 2});
    assert_int_equal(time_of(0)->samples.processes, 1);
    assert_true(time_of(0)->samples.count >= 500);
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
    assert_int_equal(time_of(2)->samples.processes, 10);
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
    assert_int_equal(time_of(0)->samples.processes, 10);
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
    machine.interrupt_at = 0.025; /* within the fourth of ten rounds of 7 ms */
    RUN({"a", .cost = 100});
    assert_false(program.results.complete);
    assert_int_equal(machine.processes[0], 4);
    assert_int_equal(time_of(0)->samples.processes, 3);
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
        SIMULATED(each_case_gets_ten_processes_spread_over_the_run),
        SIMULATED(a_case_takes_its_budget),
        SIMULATED(a_longer_time_gives_longer_batches_in_as_many_processes),
        SIMULATED(a_slow_set_up_stretches_the_default_budget_to_six_processes),
        SIMULATED(each_layout_gets_a_process_and_a_slow_case_gets_six),
        SIMULATED(a_time_that_was_given_is_never_stretched),
        SIMULATED(counts_that_were_given_are_exact_whatever_they_cost),
        SIMULATED(a_case_has_its_own_time_and_batch_unless_flags_give_them),
        SIMULATED(a_set_up_that_outlasts_the_budget_still_gets_many_samples),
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
