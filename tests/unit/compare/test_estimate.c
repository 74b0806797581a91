/* Verdicts, and seeded properties of the estimates. */
#include "../unit.h"
#include "base/random.h"
#include "tool/compare/costs.h"
#include "tool/compare/estimate.h"
#include "tool/compare/judge.h"

static enum verdict verdict(double low, double estimate, double high, enum tare_better better)
{
    return tr_verdict((struct interval){estimate, low, high}, 0.02, better);
}

TEST(verdicts_follow_the_contract)
{
    assert_int_equal(verdict(1.001, 1.021, 1.05, TARE_LOWER), VERDICT_REGRESSED);
    assert_int_equal(verdict(1.001, 1.021, 1.05, TARE_HIGHER), VERDICT_IMPROVED);
    assert_int_equal(verdict(0.90, 0.97, 0.999, TARE_LOWER), VERDICT_IMPROVED);
    assert_int_equal(verdict(0.90, 0.97, 0.999, TARE_HIGHER), VERDICT_REGRESSED);
    assert_int_equal(verdict(1.005, 1.01, 1.015, TARE_LOWER), VERDICT_UNCHANGED);
    assert_int_equal(verdict(1.005, 1.015, 1.025, TARE_LOWER), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict(0.99, 1.5, 2, TARE_LOWER), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict(NAN, 3, NAN, TARE_LOWER), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict(2, 2, 2, TARE_NEITHER), VERDICT_INCONCLUSIVE);
}

static void fill(struct result *result, size_t processes, bool with_states, uint64_t *random)
{
    struct metric *metric =
        tr_result_add_metric(result, "wall", "time", "ns", TARE_LOWER, KIND_TIME);

    for (size_t process = 0; process < processes; process++) {
        double values[4];

        for (size_t i = 0; i < 4; i++)
            values[i] = 500 + (double)(tr_random(random) % 1000);
        tr_series_add(&metric->samples, values, 3);
        tr_series_add(&result->probe, values + 3, 1);
        tr_series_add(&metric->bursts, values, 1);
        tr_series_add(&metric->turns, values, 1);
        if (with_states)
            tr_series_add(&result->states, (double[]){values[3] / 1000, 3 + values[2] / 1e5, 1, 1},
                          4);
    }
    metric->summary = tr_summarise(&metric->samples);
}

static void assert_inverse(struct estimate forth, struct estimate back)
{
    assert_near(forth.ratio.estimate * back.ratio.estimate, 1, 1e-9);
    assert_near(forth.ratio.low * back.ratio.high, 1, 1e-9);
    assert_true(forth.ratio.low <= forth.ratio.estimate &&
                forth.ratio.estimate <= forth.ratio.high);
}

TEST(swapping_the_sides_inverts_the_ratio)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct result a = {0}, b = {0};
        uint64_t random = seed;

        fill(&a, 3 + seed % 20, seed & 4, &random);
        fill(&b, 3 + seed % 20, seed & 4, &random);
        a.quiet = seed & 1;
        b.quiet = seed & 2;
        a.idle = b.idle = 3;
        assert_inverse(
            tr_estimate_paired(&a.metrics->samples, &b.metrics->samples, 1, seed % 5, 0.02),
            tr_estimate_paired(&b.metrics->samples, &a.metrics->samples, 1, seed % 5, 0.02));
        assert_inverse(tr_estimate_stored(&(struct case_sides){"x", &a, &b, .alpha = 0.02},
                                          a.metrics, b.metrics),
                       tr_estimate_stored(&(struct case_sides){"x", &b, &a, .alpha = 0.02},
                                          b.metrics, a.metrics));
        tr_result_free(&a);
        tr_result_free(&b);
    }
}

/* Sharing the caches adds 20 to each side's time, so that 130 over 120 stands for 110 over 100. */
TEST(a_change_in_turns_is_set_against_the_time_alone)
{
    struct result sides[2] = {{0}};

    for (size_t side = 0; side < 2; side++) {
        struct metric *time =
            tr_result_add_metric(&sides[side], "wall", "time", "ns", TARE_LOWER, KIND_TIME);

        for (size_t pair = 0; pair < 10; pair++) {
            tr_series_add(&time->samples, &(double){side ? 110 : 100}, 1);
            tr_series_add(&time->turns, &(double){side ? 130 : 120}, 1);
        }
        time->summary = tr_summarise(&time->samples);
        time->clock = true;
    }

    struct case_sides both = {.before = &sides[0],
                              .after = &sides[1],
                              .paired = true,
                              .in_turns = true,
                              .layouts = 1,
                              .alpha = 0.02};
    struct interval ratio =
        tr_compare_costs(&both, sides[0].metrics, sides[1].metrics).estimate.ratio;

    assert_near(ratio.estimate, 1.1, 1e-9);
    assert_near(ratio.low, 130.0 / 120, 1e-6);
    tr_result_free(&sides[0]);
    tr_result_free(&sides[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_the_contract),
        cmocka_unit_test(a_change_in_turns_is_set_against_the_time_alone),
        cmocka_unit_test(swapping_the_sides_inverts_the_ratio),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
