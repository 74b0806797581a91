/* A paired comparison, on a simulated machine. */
#include "../simulation.h"
#include "../unit.h"

#include "base/memory.h"
#include "tool/compare/paired_case.h"

#include <string.h>

static struct simulation machine;
static struct rules rules;
static struct paired paired;
static struct comparison comparison;

static int set_up(__attribute__((unused)) void **unused)
{
    simulation_init(&machine);
    paired = (struct paired){.rules = &rules,
                             .options = &machine.options,
                             .programs = tr_alloc(1, sizeof *paired.programs),
                             .program_count = 1};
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

#define OLD(...) SIMULATE(&machine, &paired.programs->sides[0], __VA_ARGS__)
#define NEW(...) SIMULATE(&machine, &paired.programs->sides[1], __VA_ARGS__)

static const struct change *compare(void)
{
    tr_paired_choose(&paired);
    tr_paired_run(&paired);
    tr_paired_judge(&paired, &comparison);
    return comparison.changes;
}

static void start_over(uint64_t seed)
{
    tear_down(NULL);
    set_up(NULL);
    machine.random = machine.options.seed = seed;
}

static void disturb(uint64_t seed)
{
    start_over(seed);
    simulation_disturb(&machine);
}

TEST(a_clear_case_ends_early_whatever_the_drift)
{
    machine.drift = 0.3;
    OLD({"same", .cost = 100}, {"slower", .cost = 100});
    NEW({"same", .cost = 100}, {"slower", .cost = 110});

    const struct change *rows = compare();

    assert_int_equal(rows[0].verdict, VERDICT_UNCHANGED);
    assert_int_equal(rows[1].verdict, VERDICT_REGRESSED);
    assert_near(rows[0].ratio.estimate, 1, 0.002);
    assert_near(rows[1].ratio.estimate, 1.1, 0.002);
    assert_true(rows[0].pairs == 32 && rows[1].pairs == 16);
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_REGRESSED);
}

TEST(the_sides_take_equal_turns_in_either_order_on_one_cpu)
{
    size_t firsts[2] = {0}, turns = 0, finished = 0;

    machine.options.samples = 20;
    machine.options.quick = true;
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

TEST(the_order_of_turns_differs_between_runs_with_one_seed)
{
    uint64_t orders[2] = {0};

    for (size_t run = 0; run < 2; run++) {
        start_over(1);
        machine.clock = (double)run;
        OLD({"a", .cost = 100});
        NEW({"a", .cost = 100});
        compare();
        for (size_t i = 0; i < machine.event_count; i++)
            if (machine.events[i].kind == OPENED)
                orders[run] = 2 * orders[run] + (uint64_t)(machine.events[i].in - machine.cases);
    }
    assert_int_not_equal(orders[0], orders[1]);
}

TEST(each_pair_gets_its_own_code_pages_before_it_runs)
{
    size_t separated = 0;

    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100});
    compare();
    for (size_t i = 0; i < machine.event_count; i++) {
        separated += machine.events[i].kind == SEPARATED;
        assert_true(machine.events[i].kind != SEPARATED || machine.events[i - 1].kind == OPENED);
    }
    assert_int_equal(separated, comparison.changes->pairs + 1); /* with the long run */
}

TEST(a_neighbour_cancels_out)
{
    size_t unchanged = 0;

    for (uint64_t seed = 0; seed < 20; seed++) {
        disturb(seed);
        OLD({"short", .cost = 100});
        NEW({"short", .cost = 101});

        const struct change *rows = compare();

        assert_true(rows[0].quiet && !rows[0].amortised);
        assert_near(rows[0].old_value, 100, 0);
        assert_near(rows[0].ratio.estimate, 1.01, 1e-4);
        disturb(seed);
        OLD({"long", .cost = 3e5});
        NEW({"long", .cost = 3e5});
        unchanged += compare()->verdict == VERDICT_UNCHANGED;
    }
    assert_in_range(unchanged, 12, 20);
}

TEST(a_rare_cost_of_a_fifth_regresses_and_the_same_one_on_both_sides_does_not)
{
    const struct simulated_case kinds[] = {
        {"a", .cost = 100, .period = 2200000, .rare = 4.4e7},
        {"a", .cost = 100, .period = 190000, .rare = 3.8e6},
        {"a", .cost = 100, .period = 50000, .at_random = true, .rare = 1e6},
        {"a", .cost = 100, .period = 5000, .rare = 1e5},
        {"a", .cost = 100, .timer = 0.015, .rare = 3e6}};

    for (size_t kind = 0; kind < TR_COUNT(kinds); kind++) {
        size_t caught = 0, flagged = 0;

        for (uint64_t seed = 0; seed < 40; seed++) {
            disturb(seed);
            OLD({"a", .cost = 100});
            NEW(kinds[kind]);
            caught += compare()->verdict == VERDICT_REGRESSED && comparison.changes->amortised;
            disturb(seed);
            OLD(kinds[kind]);
            NEW(kinds[kind]);
            flagged += compare()->verdict == VERDICT_REGRESSED;
        }
        assert_in_range(caught, 38, 40);
        assert_in_range(flagged, 0, 2);
    }
}

TEST(a_cost_on_a_timer_is_not_counted_for_the_other_sides_turns)
{
    const struct simulated_case plain = {"a", .cost = 100},
                                timed = {"a", .cost = 100, .timer = 0.015, .rare = 3e6};

    OLD(plain);
    NEW(timed);
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_near(comparison.changes->ratio.estimate, 1.2, 0.02);
    assert_non_null(strstr(comparison.changes->note, "long runs alone"));
    start_over(0);
    OLD(timed);
    NEW(plain);
    assert_int_equal(compare()->verdict, VERDICT_IMPROVED);
    assert_near(comparison.changes->old_value, 120, 2);
    assert_near(comparison.changes->new_value, 100, 2);
    start_over(0);
    OLD(timed);
    NEW(timed);
    assert_int_equal(compare()->verdict, VERDICT_UNCHANGED);
    assert_near(comparison.changes->old_value, 120, 2);
}

TEST(a_cost_by_count_keeps_its_size_and_takes_one_long_run_alone)
{
    size_t alone = 0;

    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100, .period = 150000, .rare = 3e6});
    assert_near(compare()->ratio.estimate, 1.2, 0.005);
    for (const struct event_seen *event = machine.events;
         event < machine.events + machine.event_count; event++)
        alone += event->kind == OPENED && event->long_run;
    assert_int_equal(alone - 2 * comparison.changes->pairs, 1);
}

/* Over the four lengths of run, the dear half makes the whole 2.0 to 2.5 times as dear. */
TEST(a_cost_that_comes_late_is_not_taken_for_a_timer)
{
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100, .corpus = 2500000, .later = 4});
    assert_near(compare()->ratio.estimate, 2.25, 0.1);
    assert_null(strstr(comparison.changes->note, "long runs alone"));
}

static void note_nearly_done(void *when, __attribute__((unused)) const char *name, double fraction)
{
    if (fraction < 0.9)
        *(double *)when = machine.clock;
}

TEST(progress_counts_the_further_long_runs_of_a_rare_cost)
{
    double last_below = 0;

    machine.options.after_step = note_nearly_done;
    machine.options.context = &last_below;
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100, .period = 150000, .rare = 3e6});
    compare();
    assert_true(last_below > machine.clock / 2);
}

TEST(a_cost_in_one_slow_iteration_of_ten_is_found)
{
    OLD({"a", .cost = 1.7e6});
    NEW({"a", .cost = 1.7e6, .period = 10, .rare = 3.4e6});
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_near(comparison.changes->ratio.estimate, 1.2, 0.005);
}

TEST(a_slower_second_half_of_a_corpus_regresses_by_the_true_amount_unless_quick)
{
    for (size_t quick = 0; quick < 2; quick++) {
        start_over(1);
        machine.options.quick = quick;
        OLD({"a", .cost = 10000});
        NEW({"a", .cost = 10000, .corpus = 5000, .later = 4});
        assert_near(compare()->ratio.estimate, quick ? 1 : 2.5, 0.1);
        assert_int_equal(comparison.changes->verdict,
                         quick ? VERDICT_UNCHANGED : VERDICT_REGRESSED);
        assert_int_equal(comparison.notes.count, quick);
    }
}

TEST(the_long_runs_take_turns_at_equal_iterations)
{
    uint64_t done[2] = {0}, lead = 0;

    OLD({"a", .cost = 100});
    NEW({"a", .cost = 200});
    compare();
    for (const struct event_seen *event = machine.events;
         event < machine.events + machine.event_count; event++) {
        done[event->in - machine.cases] += event->long_run && event->kept ? event->iterations : 0;
        lead = done[0] > done[1] + lead ? done[0] - done[1] : lead;
    }
    assert_int_equal(done[0], done[1]);
    assert_near((double)done[0], 0.5e9 / 100, 1e4);
    assert_in_range(lead, 1, 1e6 / 200);
}

TEST(a_long_batch_that_runs_once_is_cut_into_turns_that_cancel_the_drift)
{
    machine.drift = 0.3;
    OLD({"a", .cost = 100, .iterations = 3000000, .once = true});
    NEW({"a", .cost = 110, .iterations = 3000000, .once = true});
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_near(comparison.changes->ratio.estimate, 1.1, 0.002);
}

TEST(a_set_up_of_a_second_gets_its_verdict_within_twenty)
{
    OLD({"a", .cost = 100, .setup = 1});
    NEW({"a", .cost = 110, .setup = 1});
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_true(machine.clock < 20);
}

TEST(a_pair_takes_more_turns_on_a_busy_core)
{
    double turns[2];

    for (size_t busy = 0; busy < 2; busy++) {
        start_over(1);
        machine.busy[0] = busy ? 0.7 : 0;
        OLD({"a", .cost = 100, .setup = 0.001});
        NEW({"a", .cost = 101, .setup = 0.001});
        assert_near(compare()->ratio.estimate, 1.01, 1e-4);

        const struct series *all = &tr_result_time(paired.programs->sides[0].results.cases)->turns;

        turns[busy] = (double)all->count / (double)all->processes;
    }
    assert_true(turns[1] > 1.5 * turns[0]);
}

TEST(a_busy_core_keeps_a_clear_case_within_its_time)
{
    machine.busy[0] = 0.7;
    OLD({"a", .cost = 4e5, .setup = 0.001});
    NEW({"a", .cost = 4e5, .setup = 0.001});
    assert_int_equal(compare()->verdict, VERDICT_UNCHANGED);
    assert_int_equal(comparison.changes->pairs, 32);
    assert_true(paired.cases->spent < 1.1);
}

TEST(a_small_change_shows_through_interrupts_in_half_the_turns)
{
    machine.interrupts = 0.5;
    OLD({"a", .cost = 3e5, .bias = 0.001});
    NEW({"a", .cost = 3.09e5, .bias = 0.001});
    machine.options.processes = 32;
    machine.options.quick = true;

    const struct change *row = compare();

    assert_true(row->ratio.low > 1.015 && row->ratio.high < 1.035);
}

TEST(slow_iterations_that_have_no_long_run_show_a_cost_in_every_other)
{
    OLD({"a", .cost = 2e8, .setup = 0.1});
    NEW({"a", .cost = 2e8, .setup = 0.1, .period = 2, .rare = 1e8});
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_int_equal(paired.cases->long_runs, 0);
}

#define SLOW(name, luck)                                                                           \
    {                                                                                              \
        name, .cost = 100, .setup = 0.25, .bias = (luck)                                           \
    }
#define SLOW_SUITE                                                                                 \
    SLOW("a", 0), SLOW("b", 0), SLOW("c", 0), SLOW("d", 0), SLOW("e", 0), SLOW("wide", 0.03)

TEST(slow_cases_leave_time_for_the_one_in_doubt)
{
    double spent = 0;

    OLD(SLOW_SUITE);
    NEW(SLOW_SUITE);

    const struct change *rows = compare();

    for (size_t i = 0; i < paired.case_count; i++)
        spent += paired.cases[i].spent;
    assert_true(rows[0].pairs >= 13 && rows[5].pairs >= 2 * rows[0].pairs);
    assert_true(spent <= 6 * 10);
    assert_int_equal(rows[5].verdict, VERDICT_UNCHANGED);
}

static void note_worst_error(void *worst, __attribute__((unused)) const char *name, double fraction)
{
    *(double *)worst = fmax(*(double *)worst, fabs(fraction - machine.clock / paired.planned));
}

TEST(a_short_pilot_foresees_the_time_of_slow_set_ups_and_progress_keeps_to_it)
{
    double worst = 0;

    OLD(SLOW_SUITE);
    NEW(SLOW_SUITE);
    tr_paired_choose(&paired);
    tr_paired_fit(&paired, &machine.options);
    assert_near(paired.planned, 6 * 2, 1e-9);
    tr_paired_pilot(&paired);
    assert_true(machine.clock < 3);
    assert_near(paired.usual_pair, 0.57, 0.03);
    machine.options.after_step = note_worst_error;
    machine.options.context = &worst;
    tr_paired_run(&paired);
    assert_near(paired.planned / machine.clock, 1, 0.05);
    assert_true(worst > 0 && worst < 0.05);
}

TEST(a_pilot_waits_for_a_second_pair_however_slow_the_first)
{
    OLD({"a", .cost = 100, .setup = 3, .answer = 1});
    NEW({"a", .cost = 100, .setup = 3, .answer = 1});
    tr_paired_choose(&paired);
    tr_paired_pilot(&paired);
    assert_int_equal(paired.cases->pairs, 2);
    tr_paired_run(&paired);
    assert_near(paired.planned / machine.clock, 1, 0.05);
}

TEST(a_pilot_leaves_the_verdicts_as_they_were)
{
    OLD({"same", .cost = 100}, {"slower", .cost = 100}, {.name = "removed"}, {"b", .cost = 100});
    NEW({"same", .cost = 100}, {"slower", .cost = 110}, {"b", .cost = 100, .crashes = 2});
    tr_paired_choose(&paired);
    tr_paired_pilot(&paired);
    tr_paired_run(&paired);
    tr_paired_judge(&paired, &comparison);

    const struct change *rows = comparison.changes;

    assert_true(rows[0].verdict == VERDICT_UNCHANGED && rows[0].pairs == 32);
    assert_true(rows[1].verdict == VERDICT_REGRESSED && rows[1].pairs == 16);
    assert_true(rows[2].verdict == VERDICT_FAILED && rows[3].verdict == VERDICT_REMOVED);
}

TEST(slow_set_ups_overlap_if_each_has_a_cpu_and_only_computes)
{
    const struct {
        size_t cpus;
        bool writes;
        double pairs;
    } trials[] = {{2, false, 32}, {1, false, 18}, {2, true, 18}};

    for (size_t i = 0; i < TR_COUNT(trials); i++) {
        start_over(1);
        machine.cpus = trials[i].cpus;
        OLD({"a", .cost = 100, .setup = 0.24, .bias = 0.001});
        NEW({"a", .cost = 101, .setup = 0.24, .writes = trials[i].writes});
        assert_int_equal(compare()->verdict, VERDICT_UNCHANGED);
        assert_near((double)comparison.changes->pairs, trials[i].pairs, 1);
    }
}

TEST(a_change_in_one_process_of_five_is_never_unchanged)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        start_over(seed);
        machine.options.time = 2;
        OLD({"a", .cost = 100, .bias = 0.01});
        NEW({"a", .cost = 100, .bias = 0.01, .unlucky = 0.2});
        assert_int_not_equal(compare()->verdict, VERDICT_UNCHANGED);
    }
}

TEST(a_batch_that_one_side_asks_for_is_run_by_both)
{
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100, .iterations = 5000});
    compare();
    for (size_t i = 0, finished = 0; i < machine.event_count; i++) {
        finished += machine.events[i].kind == FINISHED;
        assert_true(!finished || machine.events[i].kind != RAN || machine.events[i].long_run ||
                    machine.events[i].iterations == 5000);
    }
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
    machine.options.quick = true;
    machine.options.time = 1;
    OLD({"clear", .cost = 100}, {"doubtful", .cost = 100, .bias = 0.5});
    NEW({"clear", .cost = 100}, {"doubtful", .cost = 100, .bias = 0.5});

    const struct change *rows = compare();

    assert_int_equal(rows[0].pairs, 32);
    assert_int_equal(rows[1].verdict, VERDICT_INCONCLUSIVE);
    assert_near(machine.clock, 2, 0.02);
}

TEST(a_doubtful_slow_case_gets_32_pairs_unless_its_time_was_given)
{
    for (size_t given = 0; given < 2; given++) {
        start_over(1);
        machine.options.time = 2 * (double)given;
        OLD({"a", .cost = 1e7, .bias = 0.5});
        NEW({"a", .cost = 1e7, .bias = 0.5});
        compare();
        assert_int_equal(paired.cases->pairs == 32, !given);
    }
}

TEST(pairs_go_through_the_layouts_in_step)
{
    size_t opened = 0;

    tr_strings_add(&machine.executables, "second");
    machine.options.processes = 6;
    machine.options.quick = true;
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100});
    assert_int_equal(compare()->pairs, 6);
    for (size_t i = 0; i < machine.event_count; i++)
        if (machine.events[i].kind == OPENED)
            assert_int_equal(machine.events[i].layout, opened++ / 2);
}

TEST(only_a_crash_on_the_new_side_fails_the_gate)
{
    OLD({"mended", .cost = 100, .flaky = 1}, {"broken", .cost = 100}, {"removed", .cost = 100});
    NEW({"mended", .cost = 100}, {"broken", .cost = 100, .crashes = 3}, {"added", .cost = 100});

    const struct change *rows = compare();

    assert_true(rows[0].verdict == VERDICT_FAILED && !rows[0].fails);
    assert_true(rows[1].verdict == VERDICT_FAILED && rows[1].fails);
    assert_true(rows[2].verdict == VERDICT_ADDED && rows[3].verdict == VERDICT_REMOVED);
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_UNPROVEN);
}

TEST(a_changed_output_and_a_wrong_variant_fail)
{
    OLD({"a", .cost = 100, .answer = 1}, {"fast", "a", .cost = 50, .answer = 1});
    NEW({"a", .cost = 100, .answer = 2}, {"fast", "a", .cost = 10, .answer = 1});

    const struct change *rows = compare();

    assert_true(rows[0].output_changed && rows[0].fails);
    assert_true(rows[1].verdict == VERDICT_FAILED && rows[1].fails);
}

TEST(an_old_side_that_crashes_now_and_then_is_judged_by_its_other_processes)
{
    OLD({"a", .cost = 100, .crashes = 1, .flaky = 3, .answer = 1});
    NEW({"a", .cost = 300, .answer = 1});
    assert_int_equal(compare()->verdict, VERDICT_REGRESSED);
    assert_near(comparison.changes->ratio.estimate, 3, 0.01);
    assert_non_null(strstr(comparison.changes->note, "of the old side's processes failed"));
}

TEST(a_budget_is_kept_and_goes_to_the_widest_interval)
{
    paired.budget = 2.5;
    OLD({"clear", .cost = 100}, {"mild", .cost = 100, .bias = 0.2},
        {"wide", .cost = 100, .bias = 0.6});
    NEW({"clear", .cost = 100}, {"mild", .cost = 100, .bias = 0.2},
        {"wide", .cost = 100, .bias = 0.6});
    machine.options.time = 0.2;
    machine.options.quick = true;

    const struct change *rows = compare();

    assert_true(machine.clock < 2.6 && rows[0].pairs == 32);
    assert_true(rows[2].pairs > 2 * rows[1].pairs);
    assert_true(paired.cases[2].spent > 1);
}

TEST(a_small_budget_cuts_each_case_and_says_so)
{
    paired.budget = 2;
    OLD({"a", .cost = 100}, {"b", .cost = 100});
    NEW({"a", .cost = 100}, {"b", .cost = 100});
    tr_paired_choose(&paired);
    tr_paired_fit(&paired, &machine.options);
    tr_paired_run(&paired);
    tr_paired_judge(&paired, &comparison);
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_PASSED);
    assert_true(machine.clock < 2);
    assert_non_null(strstr(comparison.notes.items[0], "left each case 0.7 s"));
}

TEST(a_case_that_the_budget_never_reached_is_no_pass_whatever_is_allowed)
{
    struct error error;

    paired.budget = 3;
    assert_true(tr_rules_add_allow(&rules, "undecided,skipped", &error));
    OLD({"a", .cost = 100, .setup = 2}, {"b", .cost = 100});
    NEW({"a", .cost = 100, .setup = 2}, {"b", .cost = 100});
    compare();
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_UNPROVEN);
    assert_non_null(strstr(comparison.missing.items[0], "measured in full: a, b"));
    assert_true(machine.clock < 5);
}

TEST(an_interrupted_comparison_is_never_a_pass)
{
    machine.interrupt_at = 0.05;
    OLD({"a", .cost = 100});
    NEW({"a", .cost = 100});
    compare();
    assert_int_equal(tr_comparison_outcome(&comparison), OUTCOME_UNPROVEN);
    assert_int_equal(tr_result_time(paired.programs->sides[0].results.cases)->bursts.processes,
                     tr_result_time(paired.programs->sides[1].results.cases)->bursts.processes);
}

TEST(every_shard_counts_each_interval_of_the_whole_suite_once)
{
    struct error error;

    machine.options.shard = (struct shard_choice){1, 2};
    OLD({.name = "a"}, {.name = "b"}, {.name = "removed"});
    NEW({.name = "a"}, {.name = "b"});

    struct instrument_info *callgrind =
        TR_PUSH(paired.programs->sides[1].instruments, paired.programs->sides[1].instrument_count);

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
        start_over(seed);
        machine.drift = 0.1;
        machine.options.time = 0.3;
        assert_true(tr_rules_add_threshold(&rules, "0", &error));
        OLD({"a", .cost = 100, .bias = 0.03});
        NEW({"a", .cost = 100, .bias = 0.03});
        flagged += compare()->verdict != VERDICT_INCONCLUSIVE;
    }
    assert_in_range(flagged, 0, 16);
}

TEST(the_advised_time_settles_a_doubtful_case)
{
    size_t advised = 0, settled = 0;

    for (uint64_t seed = 1; seed <= 20; seed++) {
        double seconds = 0.3;

        for (int attempt = 0; attempt < 2 && seconds > 0; attempt++) {
            start_over(seed + 100 * (uint64_t)attempt);
            machine.options.time = seconds;
            OLD({"noisy", .cost = 100, .bias = 0.05});
            NEW({"noisy", .cost = 100, .bias = 0.05});

            bool doubtful = compare()->verdict == VERDICT_INCONCLUSIVE;
            const char *advice = doubtful ? strstr(comparison.notes.items[0], "--time ") : NULL;

            seconds = advice ? strtod(advice + strlen("--time "), NULL) : 0;
            advised += (size_t)attempt;
            settled += attempt && !doubtful;
        }
    }
    assert_true(advised >= 10 && settled >= advised * 4 / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_clear_case_ends_early_whatever_the_drift),
        SIMULATED(the_sides_take_equal_turns_in_either_order_on_one_cpu),
        SIMULATED(the_order_of_turns_differs_between_runs_with_one_seed),
        SIMULATED(each_pair_gets_its_own_code_pages_before_it_runs),
        SIMULATED(a_neighbour_cancels_out),
        SIMULATED(a_rare_cost_of_a_fifth_regresses_and_the_same_one_on_both_sides_does_not),
        SIMULATED(a_cost_on_a_timer_is_not_counted_for_the_other_sides_turns),
        SIMULATED(a_cost_by_count_keeps_its_size_and_takes_one_long_run_alone),
        SIMULATED(a_cost_that_comes_late_is_not_taken_for_a_timer),
        SIMULATED(progress_counts_the_further_long_runs_of_a_rare_cost),
        SIMULATED(a_cost_in_one_slow_iteration_of_ten_is_found),
        SIMULATED(a_slower_second_half_of_a_corpus_regresses_by_the_true_amount_unless_quick),
        SIMULATED(the_long_runs_take_turns_at_equal_iterations),
        SIMULATED(a_long_batch_that_runs_once_is_cut_into_turns_that_cancel_the_drift),
        SIMULATED(a_set_up_of_a_second_gets_its_verdict_within_twenty),
        SIMULATED(a_pair_takes_more_turns_on_a_busy_core),
        SIMULATED(a_busy_core_keeps_a_clear_case_within_its_time),
        SIMULATED(a_small_change_shows_through_interrupts_in_half_the_turns),
        SIMULATED(slow_iterations_that_have_no_long_run_show_a_cost_in_every_other),
        SIMULATED(slow_cases_leave_time_for_the_one_in_doubt),
        SIMULATED(a_short_pilot_foresees_the_time_of_slow_set_ups_and_progress_keeps_to_it),
        SIMULATED(a_pilot_waits_for_a_second_pair_however_slow_the_first),
        SIMULATED(a_pilot_leaves_the_verdicts_as_they_were),
        SIMULATED(slow_set_ups_overlap_if_each_has_a_cpu_and_only_computes),
        SIMULATED(a_change_in_one_process_of_five_is_never_unchanged),
        SIMULATED(a_batch_that_one_side_asks_for_is_run_by_both),
        SIMULATED(a_threaded_side_is_held_outside_its_turns_and_nothing_is_pinned),
        SIMULATED(a_slow_case_gets_five_pairs_past_its_budget),
        SIMULATED(a_doubtful_case_gets_the_time_that_clear_ones_leave),
        SIMULATED(a_doubtful_slow_case_gets_32_pairs_unless_its_time_was_given),
        SIMULATED(pairs_go_through_the_layouts_in_step),
        SIMULATED(only_a_crash_on_the_new_side_fails_the_gate),
        SIMULATED(a_changed_output_and_a_wrong_variant_fail),
        SIMULATED(an_old_side_that_crashes_now_and_then_is_judged_by_its_other_processes),
        SIMULATED(a_budget_is_kept_and_goes_to_the_widest_interval),
        SIMULATED(a_small_budget_cuts_each_case_and_says_so),
        SIMULATED(a_case_that_the_budget_never_reached_is_no_pass_whatever_is_allowed),
        SIMULATED(an_interrupted_comparison_is_never_a_pass),
        SIMULATED(every_shard_counts_each_interval_of_the_whole_suite_once),
        SIMULATED(the_same_code_is_flagged_no_more_often_than_the_confidence_allows),
        SIMULATED(the_advised_time_settles_a_doubtful_case),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
