/* Ratios of counted metrics. */
#include "../unit.h"
#include "os/design.h"
#include "results/derive.h"

#include <string.h>

static enum cpu_design design = OTHER_DESIGN;

/* Linked in place of os/design.c. */
enum cpu_design tr_cpu_design(void)
{
    return design;
}

/* Two processes with one sample each. */
static struct metric *count(struct result *result, const char *name, double first, double second)
{
    struct metric *metric =
        tr_result_add_metric(result, "perf", name, "count", TARE_LOWER, KIND_NOISY_COUNT);

    tr_series_add(&metric->samples, &first, 1);
    tr_series_add(&metric->samples, &second, 1);
    metric->summary = tr_summarise(&metric->samples);
    return metric;
}

static double median(const struct result *result, const char *name)
{
    const struct metric *metric = tr_result_metric(result, "perf", name);

    return metric ? metric->summary.median : NAN;
}

TEST(ratios_are_taken_sample_by_sample)
{
    struct result result = {0};

    count(&result, "cycles", 100, 400);
    count(&result, "instructions", 200, 200);
    count(&result, "branches", 50, 50);
    count(&result, "branch-misses", 5, 5);
    tr_derive_metrics(&result, 10, 0);
    assert_near(median(&result, "ipc"), (2 + 0.5) / 2, 1e-12);
    assert_near(median(&result, "cpi"), (0.5 + 2) / 2, 1e-12);
    assert_near(median(&result, "branch-miss-rate"), 10, 1e-12);
    assert_near(median(&result, "branch-hit-rate"), 90, 1e-12);
    assert_near(median(&result, "branch-mpki"), 25, 1e-12);
    assert_near(median(&result, "cycles-per-byte"), 25, 1e-12);
    assert_int_equal(result.metric_count, 4 + 6);
    tr_derive_metrics(&result, 10, 0);
    assert_int_equal(result.metric_count, 4 + 6);
    tr_result_free(&result);
}

TEST(a_zero_denominator_gives_a_reason_and_no_value)
{
    struct result result = {0};

    count(&result, "branches", 0, 0);
    count(&result, "branch-misses", 0, 0);
    tr_derive_metrics(&result, 0, 0);
    assert_true(isnan(median(&result, "branch-miss-rate")));
    assert_string_equal(result.metrics[2].reason, "branches is zero");
    tr_result_free(&result);
}

TEST(more_misses_than_loads_give_no_rate)
{
    struct result result = {0};

    count(&result, "L1-dcache-loads", 2, 2);
    count(&result, "L1-dcache-load-misses", 3, 3);
    tr_derive_metrics(&result, 0, 0);
    assert_true(isnan(median(&result, "l1d-hit-rate")));
    assert_non_null(result.metrics[3].reason);
    tr_result_free(&result);
}

static struct result misses_on(enum cpu_design chosen)
{
    struct result result = {0};

    count(&result, "instructions", 10000, 10000);
    count(&result, "dTLB-loads", 50, 50);
    count(&result, "dTLB-load-misses", 10, 10);
    count(&result, "L1-icache-loads", 40, 40);
    count(&result, "L1-icache-load-misses", 10, 10);
    count(&result, "L1-dcache-loads", 100, 100);
    count(&result, "L1-dcache-load-misses", 10, 10);
    design = chosen;
    tr_derive_metrics(&result, 0, 0);
    design = OTHER_DESIGN;
    return result;
}

TEST(loads_that_zen_does_not_count_give_no_rate)
{
    struct result zen = misses_on(AMD_ZEN), other = misses_on(OTHER_DESIGN);

    assert_near(median(&other, "dtlb-miss-rate"), 20, 1e-12);
    assert_near(median(&other, "l1i-hit-rate"), 75, 1e-12);
    assert_true(isnan(median(&zen, "dtlb-miss-rate")));
    assert_true(isnan(median(&zen, "l1i-hit-rate")));
    assert_non_null(strstr(tr_result_metric(&zen, "perf", "dtlb-miss-rate")->reason, "dtlb-mpki"));
    assert_near(median(&zen, "dtlb-mpki"), 1, 1e-12);
    assert_near(median(&zen, "l1d-miss-rate"), 10, 1e-12);
    tr_result_free(&zen);
    tr_result_free(&other);
}

TEST(a_ratio_of_a_scaled_count_is_marked_scaled)
{
    struct result result = {0};
    struct metric *cycles = count(&result, "cycles", 1, 1);

    cycles->time_enabled = 10;
    cycles->time_running = 4;
    count(&result, "instructions", 1, 1);
    tr_derive_metrics(&result, 0, 0);
    assert_string_equal(result.metrics[2].name, "ipc");
    assert_near(result.metrics[2].time_running / result.metrics[2].time_enabled, 0.4, 1e-12);
    tr_result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ratios_are_taken_sample_by_sample),
        cmocka_unit_test(a_zero_denominator_gives_a_reason_and_no_value),
        cmocka_unit_test(more_misses_than_loads_give_no_rate),
        cmocka_unit_test(loads_that_zen_does_not_count_give_no_rate),
        cmocka_unit_test(a_ratio_of_a_scaled_count_is_marked_scaled),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
