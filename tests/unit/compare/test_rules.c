/* The gate's rules: how they are read, and what they make of a case and of a whole comparison. */
#include "../unit.h"

#include "tool/commands/gate.h"
#include "tool/commands/saved.h"
#include "tool/compare/whole.h"

#include <string.h>

static struct gate gate;
static struct flag_group groups[TR_GATE_GROUPS + 1];
static struct command_line line;
static struct results sides[2];
static struct comparison comparison;
static struct error error;

static int set_up(__attribute__((unused)) void **unused)
{
    comparison.complete = true;
    tr_gate_init(&gate, groups);
    tr_results_add(&sides[0], "sort/8");
    tr_results_add(&sides[1], "sort/8");
    return 0;
}

static int tear_down(__attribute__((unused)) void **unused)
{
    tr_gate_free(&gate);
    tr_command_line_free(&line);
    tr_results_free(&sides[0]);
    tr_results_free(&sides[1]);
    tr_comparison_free(&comparison);
    return 0;
}

static bool try_parse(const char *text)
{
    tr_strings_free(&line.saved);
    return tr_saved_parse(text, &line.saved, &error) &&
           tr_saved_apply(groups, &line.saved, &line, &error) &&
           tr_flags_apply(groups, &line, &error);
}

static void parse(const char *text)
{
    if (!try_parse(text))
        fail_msg("%s", error.text);
}

/* Ten processes that all read the same; NaN leaves the metric out of that side. */
static void measure(const char *instrument, const char *name, const char *unit, double before,
                    double after)
{
    for (size_t side = 0; side < 2; side++) {
        double value = side ? after : before;
        struct metric *metric =
            tr_result_add_metric(sides[side].cases, instrument, name, unit, TARE_LOWER,
                                 tr_kind_of(TARE_TOTAL, name, unit));

        metric->clock = tr_same(name, "time");
        for (size_t process = 0; process < 10; process++) {
            tr_series_add(&metric->samples, &value, 1);
            tr_series_add(&metric->turns, &value, 1);
        }
        metric->summary = tr_summarise(&metric->samples);
    }
}

static enum outcome judge(bool paired)
{
    tr_judge_case(&comparison, &gate.rules,
                  &(struct case_sides){sides[1].cases->name, sides[0].cases, sides[1].cases, paired,
                                       .alpha = 0.02});
    tr_judge_whole(&comparison, &gate.rules, &sides[0], &sides[1]);
    return tr_comparison_outcome(&comparison);
}

TEST(the_last_threshold_that_matches_wins)
{
    parse("threshold 3%\r\n# a comment\r\n--threshold '@sort/*=10%'  # noisy\nthreshold "
          "user.x@sort=off");
    assert_near(tr_rules_limit(&gate.rules, "hash", "wall.time"), 0.03, 0);
    assert_near(tr_rules_limit(&gate.rules, "sort/8", "wall.time"), 0.1, 0);
    assert_true(isinf(tr_rules_limit(&gate.rules, "sort/8", "user.x")));
}

TEST(a_no_break_space_is_a_space)
{
    parse("threshold\xc2\xa0"
          "3%\xc2\xa0");
    assert_near(tr_rules_limit(&gate.rules, "hash", "wall.time"), 0.03, 0);
}

TEST(flags_replace_a_files_metrics_and_add_to_its_other_rules)
{
    tr_strings_add_all(&line.flags,
                       TR_WORDS("metric=user.b", "fail-on=removed, added", "threshold=@a=1%"));
    parse("metric user.a\nfail-on removed\nthreshold 3%");
    assert_true(gate.rules.metrics.count == 1 && tr_same(gate.rules.metrics.items[0], "user.b"));
    assert_int_equal(gate.rules.fail_on.count, 2);
    assert_near(tr_rules_limit(&gate.rules, "a", "user.b"), 0.01, 0);
    assert_near(tr_rules_limit(&gate.rules, "b", "user.b"), 0.03, 0);
}

TEST(a_bad_rule_is_refused_with_its_line_and_cause)
{
    static const char *const bad[][2] = {
        {"\nthreshold 0.05", "line 2: --threshold: '0.05' is not a percentage"},
        {"threshold sort/*=5%", "starts with @"},
        {"metric time", "'time' is not a metric"},
        {"fail-on removd", "did you mean removed?"},
        {"limit 2%", "unknown flag 'limit'"}};

    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        if (try_parse(bad[i][0]) || !strstr(error.text, bad[i][1]))
            fail_msg("%s: %s", bad[i][0], error.text);
}

TEST(a_time_in_any_unit_and_a_rate_get_the_threshold_of_times)
{
    for (const char *const *unit = TR_WORDS("ns", "ms", "\u00b5s", "bytes/s"); *unit; unit++) {
        assert_near(tr_default_threshold(tr_kind_of(TARE_TOTAL, "x", *unit), true), 0.02, 0);
        assert_near(tr_default_threshold(tr_kind_of(TARE_TOTAL, "x", *unit), false), 0.05, 0);
    }
    for (const char *const *unit = TR_WORDS("", "count", "bytes/sample"); *unit; unit++)
        assert_near(tr_default_threshold(tr_kind_of(TARE_TOTAL, "x", *unit), false), 0.01, 0);
    assert_near(tr_default_threshold(tr_kind_of(TARE_TOTAL, "cycles", "count"), false), 0.05, 0);
}

TEST(three_percent_fails_a_paired_gate)
{
    measure("wall", "time", "ns", 100, 103);
    assert_int_equal(judge(true), OUTCOME_REGRESSED);
}

TEST(three_percent_does_not_fail_a_stored_gate)
{
    parse("allow undecided");
    measure("wall", "time", "ns", 100, 103);
    assert_int_equal(judge(false), OUTCOME_PASSED);
}

TEST(a_threshold_that_is_off_shows_the_change_and_passes)
{
    parse("threshold @sort=off\nallow undecided");
    measure("wall", "time", "ns", 100, 300);
    assert_int_equal(judge(true), OUTCOME_PASSED);
    assert_true(comparison.changes->advisory && comparison.changes->verdict == VERDICT_REGRESSED);
}

TEST(fail_on_fails_a_further_verdict)
{
    parse("fail-on improved");
    measure("wall", "time", "ns", 100, 50);
    assert_int_equal(judge(true), OUTCOME_REGRESSED);
}

TEST(a_count_that_rises_from_zero_regresses)
{
    parse("metric alloc.allocations");
    measure("alloc", "allocations", "count", 0, 1);
    assert_int_equal(judge(true), OUTCOME_REGRESSED);
}

TEST(a_gating_metric_that_the_new_side_lost_is_no_pass)
{
    parse("metric wall.time, user.size");
    measure("wall", "time", "ns", 100, 100);
    measure("user", "size", "bytes", 5, NAN);
    assert_int_equal(judge(true), OUTCOME_UNPROVEN);
    assert_true(comparison.changes[1].fails);
}

TEST(a_named_metric_that_nothing_has_is_missing_and_has_no_interval)
{
    parse("metric wall.time, user.typo");
    measure("wall", "time", "ns", 100, 100);
    assert_int_equal(
        tr_count_intervals(&gate.rules, &(struct case_sides){sides[1].cases->name, sides[0].cases,
                                                             .after = sides[1].cases}),
        1);
    assert_int_equal(judge(false), OUTCOME_UNPROVEN);
    assert_string_equal(comparison.missing.items[0],
                        "no case has user.typo on both sides\n  the new side has: wall.time");
}

TEST(a_shard_leaves_what_is_missing_to_the_merge)
{
    parse("metric wall.time, user.elsewhere");
    comparison.shard = (struct shard){1, 2, NULL};
    measure("wall", "time", "ns", 100, 100);
    assert_int_equal(judge(true), OUTCOME_PASSED);
    assert_true(tr_strings_has(&comparison.wanted, "user.elsewhere"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_last_threshold_that_matches_wins, set_up, tear_down),
        cmocka_unit_test_setup_teardown(flags_replace_a_files_metrics_and_add_to_its_other_rules,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_rule_is_refused_with_its_line_and_cause, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_time_in_any_unit_and_a_rate_get_the_threshold_of_times,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_no_break_space_is_a_space, set_up, tear_down),
        cmocka_unit_test_setup_teardown(three_percent_fails_a_paired_gate, set_up, tear_down),
        cmocka_unit_test_setup_teardown(three_percent_does_not_fail_a_stored_gate, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_threshold_that_is_off_shows_the_change_and_passes, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(fail_on_fails_a_further_verdict, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_count_that_rises_from_zero_regresses, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_gating_metric_that_the_new_side_lost_is_no_pass, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            a_named_metric_that_nothing_has_is_missing_and_has_no_interval, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_shard_leaves_what_is_missing_to_the_merge, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
