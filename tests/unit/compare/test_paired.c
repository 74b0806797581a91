/* A paired comparison, on a simulated machine. */
#include "../simulation.h"
#include "../unit.h"

#include "base/memory.h"
#include "tool/compare/paired.h"

static struct simulation machine;
static struct rules rules;
static struct paired paired;
static struct comparison comparison;

static int set_up(__attribute__((unused)) void **unused)
{
    simulation_init(&machine);
    paired = (struct paired){.rules = &rules};
    return 0;
}

static int tear_down(__attribute__((unused)) void **unused)
{
    tr_comparison_free(&comparison);
    tr_paired_free(&paired);
    tr_rules_free(&rules);
    simulation_free(&machine);
    return 0;
}

#define OLD(...) SIMULATE(&machine, &paired.before, __VA_ARGS__)
#define NEW(...) SIMULATE(&machine, &paired.after, __VA_ARGS__)

static const struct change *compare(void)
{
    tr_paired_choose(&paired);
    tr_paired_run(&paired);
    tr_paired_judge(&paired, &comparison);
    return comparison.changes;
}

TEST(a_clear_case_ends_at_the_first_look_whatever_the_drift)
{
    machine.drift = 0.3;
    OLD({"same", .cost = 100}, {"slower", .cost = 100});
    NEW({"same", .cost = 100}, {"slower", .cost = 110});

    const struct change *rows = compare();

    assert_int_equal(rows[0].verdict, VERDICT_UNCHANGED);
    assert_int_equal(rows[1].verdict, VERDICT_REGRESSED);
    assert_near(rows[0].ratio.estimate, 1, 0.002);
    assert_near(rows[1].ratio.estimate, 1.1, 0.002);
    assert_true(rows[0].pairs == 12 && rows[1].pairs == 12);
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_REGRESSED);
}

TEST(the_sides_take_equal_turns_in_either_order_on_one_cpu)
{
    size_t firsts[2] = {0}, turns = 0, finished = 0;

    OLD({"a", .cost = 100});
    NEW({"a", .cost = 200});
    compare();
    for (size_t i = 0; i < machine.event_count; i++) {
        const struct event_seen *event = &machine.events[i];

        finished += event->kind == FINISHED;
        if (!event->kept || !finished) /* the first pair also calibrates */
            continue;
        assert_true(event->pinned);
        assert_int_equal(event->iterations, 1e5 / 200);
        assert_true(!event[-1].kept && event[-1].in == event->in); /* its warm-up */
        firsts[event->in - machine.cases] += turns++ % 2 == 0;
    }
    assert_true(turns > 200);
    assert_near((double)firsts[0] / (double)(firsts[0] + firsts[1]), 0.5, 0.1);
}

TEST(a_threaded_side_is_held_outside_its_turns_and_nothing_is_pinned)
{
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100, .threaded = true});
    assert_int_equal(compare()->verdict, VERDICT_UNCHANGED);
    for (size_t i = 0, finished = 0; i < machine.event_count; i++) {
        finished += machine.events[i].kind == FINISHED;
        assert_false(machine.events[i].pinned);
        assert_true(!finished || machine.events[i].others_running == 0);
    }
}

TEST(a_slow_case_gets_five_pairs_past_its_budget)
{
    OLD({"a", .cost = 1e9});
    NEW({"a", .cost = 2e9});

    const struct change *row = compare();

    assert_int_equal(row->pairs, 5);
    assert_int_equal(row->verdict, VERDICT_REGRESSED);
}

TEST(a_doubtful_case_gets_the_time_that_clear_ones_leave)
{
    OLD({"clear", .cost = 100}, {"doubtful", .cost = 100, .bias = 0.5});
    NEW({"clear", .cost = 100}, {"doubtful", .cost = 100, .bias = 0.5});

    const struct change *rows = compare();

    assert_int_equal(rows[0].pairs, 12);
    assert_int_equal(rows[1].verdict, VERDICT_INCONCLUSIVE);
    assert_near(machine.clock, 2, 0.02);
}

TEST(pairs_go_through_the_layouts_in_step)
{
    size_t opened = 0;

    tr_strings_add(&machine.executables, "second");
    machine.options.processes = 6;
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100});
    assert_int_equal(compare()->pairs, 6);
    for (size_t i = 0; i < machine.event_count; i++)
        if (machine.events[i].kind == OPENED)
            assert_int_equal(machine.events[i].layout, opened++ / 2);
}

TEST(only_a_crash_on_the_new_side_fails_the_gate)
{
    OLD({"mended", .cost = 100, .crashes = 1}, {"broken", .cost = 100}, {"removed", .cost = 100});
    NEW({"mended", .cost = 100}, {"broken", .cost = 100, .crashes = 3}, {"added", .cost = 100});

    const struct change *rows = compare();

    assert_true(rows[0].verdict == VERDICT_FAILED && !rows[0].fails);
    assert_true(rows[1].verdict == VERDICT_FAILED && rows[1].fails);
    assert_true(rows[2].verdict == VERDICT_ADDED && rows[3].verdict == VERDICT_REMOVED);
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_UNPROVEN);
}

TEST(a_changed_output_is_noted_and_a_wrong_variant_fails)
{
    OLD({"a", .cost = 100, .answer = 1}, {"fast", "a", .cost = 50, .answer = 1});
    NEW({"a", .cost = 100, .answer = 2}, {"fast", "a", .cost = 10, .answer = 1});

    const struct change *rows = compare();

    assert_true(rows[0].output_changed && !rows[0].fails);
    assert_true(rows[1].verdict == VERDICT_FAILED && rows[1].fails);
}

TEST(an_interrupted_comparison_is_never_a_pass)
{
    machine.interrupt_at = 0.05;
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100});
    compare();
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_UNPROVEN);
    assert_int_equal(tr_result_time(paired.before.results.cases)->samples.processes,
                     tr_result_time(paired.after.results.cases)->samples.processes);
}

TEST(every_shard_counts_each_interval_of_the_whole_suite_once)
{
    struct error error;

    machine.options.shard = (struct shard_choice){1, 2};
    OLD({.name = "a"}, {.name = "b"}, {.name = "removed"});
    NEW({.name = "a"}, {.name = "b"});

    struct instrument_info *callgrind =
        TR_PUSH(paired.after.instruments, paired.after.instrument_count);

    callgrind->id = tr_copy("callgrind");
    tr_strings_add(&callgrind->launcher, "valgrind");
    assert_true(tr_rules_add_threshold(&rules, "callgrind.instructions=3%", &error));
    tr_paired_choose(&paired);
    assert_near(paired.alpha, 0.02 / 4, 1e-15);
}

/* With no threshold, any interval that misses 1 is a false alarm. At 2%, more than 16 in 400 would
 * come less than one time in 250. */
TEST(the_same_code_is_flagged_no_more_often_than_the_confidence_allows)
{
    size_t flagged = 0;
    struct error error;

    for (uint64_t seed = 0; seed < 400; seed++) {
        tear_down(NULL);
        set_up(NULL);
        machine.random = machine.options.seed = seed;
        machine.drift = 0.1;
        machine.options.time = 0.3;
        assert_true(tr_rules_add_threshold(&rules, "0", &error));
        OLD({"a", .cost = 100, .bias = 0.03});
        NEW({"a", .cost = 100, .bias = 0.03});
        flagged += compare()->verdict != VERDICT_INCONCLUSIVE;
    }
    assert_in_range(flagged, 0, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_clear_case_ends_at_the_first_look_whatever_the_drift,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_sides_take_equal_turns_in_either_order_on_one_cpu,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_threaded_side_is_held_outside_its_turns_and_nothing_is_pinned, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_slow_case_gets_five_pairs_past_its_budget, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_doubtful_case_gets_the_time_that_clear_ones_leave, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(pairs_go_through_the_layouts_in_step, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_a_crash_on_the_new_side_fails_the_gate, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_changed_output_is_noted_and_a_wrong_variant_fails, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_interrupted_comparison_is_never_a_pass, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(every_shard_counts_each_interval_of_the_whole_suite_once,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            the_same_code_is_flagged_no_more_often_than_the_confidence_allows, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
