/* Seeded simulations of noisy machines: intervals must hold the true ratio as often as they claim.
 */
#include "../unit.h"
#include "base/random.h"
#include "stats/pairs.h"
#include "tool/compare/interim.h"
#include "tool/compare/judge.h"

enum { TRIALS = 1000, SAMPLES = 5, MOST_PAIRS = 60, LAYOUTS = 16 };

struct machine {
    double noise, bias; /* of each sample and of each process, as logarithms */
    bool heavy_tails, two_modes;
    double drift;       /* the step of a random walk, between one batch and the next */
    double layout_luck; /* of each link */
};

static uint64_t state;

static double uniform(void)
{
    return ((double)(tr_random(&state) >> 11) + 0.5) * 0x1p-53;
}

static double normal(void)
{
    double radius = sqrt(-2 * log(uniform()));

    return radius * cos(2 * M_PI * uniform());
}

/* Heavy tails are one-sided, as delays are: Pareto with no finite variance. */
static double disturbance(const struct machine *machine, double size)
{
    double value = size * (machine->heavy_tails ? pow(uniform(), -1 / 1.5) : normal());

    return fmin(value, 5) + (machine->two_modes && uniform() < 0.3 ? 0.3 : 0);
}

static void add_pair(const struct machine *machine, const double offsets[2], double *speed,
                     struct series sides[2])
{
    double values[2][SAMPLES], biases[2];

    for (size_t side = 0; side < 2; side++)
        biases[side] = offsets[side] + disturbance(machine, machine->bias);
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t first = tr_random(&state) & 1;

        for (size_t turn = 0; turn < 2; turn++) {
            *speed += machine->drift * normal();
            values[first ^ turn][i] =
                exp(*speed + biases[first ^ turn] + disturbance(machine, machine->noise));
        }
    }
    for (size_t side = 0; side < 2; side++)
        tr_series_add(&sides[side], values[side], SAMPLES);
}

/* Samples as the gate does: it stops at the first test that settles the verdict. */
static struct change run_gate(const struct machine *machine, double truth, size_t layouts)
{
    struct change change = {.threshold = 0.01};
    struct series sides[2] = {{0}};
    double luck[LAYOUTS][2], speed = 0;

    for (size_t i = 0; i < LAYOUTS; i++) {
        luck[i][0] = machine->layout_luck * normal();
        luck[i][1] = machine->layout_luck * normal() + log(truth);
    }
    for (change.pairs = 1; change.pairs <= MOST_PAIRS; change.pairs++) {
        double share = change.pairs == MOST_PAIRS ? TR_LAST_SHARE : tr_interim_share(change.pairs);

        add_pair(machine, luck[(change.pairs - 1) % LAYOUTS], &speed, sides);
        if (share == 0)
            continue;
        change.ratio = tr_paired_ratio(&sides[0], &sides[1], layouts, share * TR_SUITE_ALPHA);
        change.verdict = tr_verdict(change.ratio, change.threshold, TARE_LOWER);
        if (tr_is_settled(&change))
            break;
    }
    tr_series_free(&sides[0]);
    tr_series_free(&sides[1]);
    return change;
}

struct outcomes {
    size_t misses, early, regressed;
};

static struct outcomes tally(struct machine machine, double truth, size_t layouts)
{
    struct outcomes tally = {0};

    state = 1;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct change change = run_gate(&machine, truth, layouts);

        tally.misses += !(change.ratio.low <= truth && truth <= change.ratio.high);
        tally.early += change.pairs < MOST_PAIRS;
        tally.regressed += change.verdict == VERDICT_REGRESSED;
    }
    return tally;
}

/* At a true 2%, more than this many misses in 1,000 has a chance below 0.5%. */
enum { MOST_MISSES = 32 };

static void assert_covers(struct machine machine)
{
    assert_in_range(tally(machine, 1, 1).misses, 0, MOST_MISSES);
    assert_in_range(tally(machine, 1.02, 1).misses, 0, MOST_MISSES);
}

TEST(covers_with_a_bias_in_each_process)
{
    assert_covers((struct machine){.noise = 0.002, .bias = 0.01});
}

TEST(covers_with_heavy_tails)
{
    assert_covers((struct machine){.noise = 0.01, .bias = 0.005, .heavy_tails = true});
}

TEST(covers_with_two_modes)
{
    assert_covers((struct machine){.noise = 0.005, .bias = 0.005, .two_modes = true});
}

TEST(covers_while_the_machine_drifts)
{
    assert_covers((struct machine){.noise = 0.002, .bias = 0.002, .drift = 0.02});
}

TEST(covers_the_luck_of_links_only_by_taking_them_as_the_unit)
{
    struct machine machine = {.noise = 0.002, .bias = 0.002, .layout_luck = 0.03};

    assert_in_range(tally(machine, 1, LAYOUTS).misses, 0, MOST_MISSES);
    assert_in_range(tally(machine, 1, 1).misses, 100, TRIALS);
}

/* An allocation moved a buffer by half of the alignment that it likes. Half of the offsets then
 * favour each side, and in each layout one pair was disturbed. */
TEST(luck_that_splits_the_pairs_of_each_layout_cancels)
{
    struct series sides[2] = {{0}};

    for (size_t pair = 0; pair < (size_t)32 * LAYOUTS; pair++) {
        size_t turn = pair / LAYOUTS;
        double values[] = {turn % 2 ? 137 : 100, turn % 2 ? 100 : 137};

        values[pair % 2] *= turn == pair % 2 ? 2 : 1;
        for (size_t side = 0; side < 2; side++)
            tr_series_add(&sides[side], &values[side], 1);
    }

    struct interval ratio = tr_paired_ratio(&sides[0], &sides[1], LAYOUTS, TR_SUITE_ALPHA);

    assert_true(ratio.low > 0.95 && ratio.high < 1.05);
    tr_series_free(&sides[0]);
    tr_series_free(&sides[1]);
}

TEST(a_clear_change_is_caught_early)
{
    struct outcomes result = tally((struct machine){.noise = 0.01, .bias = 0.01}, 1.05, 1);

    assert_int_equal(result.regressed, TRIALS);
    assert_in_range(result.early, TRIALS * 9 / 10, TRIALS);
}

TEST(the_tests_share_the_whole_error_rate)
{
    double total = TR_LAST_SHARE + 2 * TR_LONG_RUN_SHARE;

    for (size_t count = 1; count < 100000; count++)
        total += tr_interim_share(count);
    assert_near(total, 1, 1e-12);
}

TEST(the_median_of_processes_is_covered_with_two_modes)
{
    struct machine machine = {.two_modes = true};
    size_t misses = 0;
    /* 70% of the values are normal about 0, so the median is their 0.5 / 0.7 quantile. */
    const double median = 0.01 * 0.5659488;

    state = 1;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double values[10];

        for (size_t i = 0; i < 10; i++)
            values[i] = disturbance(&machine, 0.01);

        struct interval interval = tr_median_interval(values, 10, 0.05);

        misses += median < interval.low || median > interval.high;
    }
    assert_in_range(misses, 1, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(covers_with_a_bias_in_each_process),
        cmocka_unit_test(covers_with_heavy_tails),
        cmocka_unit_test(covers_with_two_modes),
        cmocka_unit_test(covers_while_the_machine_drifts),
        cmocka_unit_test(covers_the_luck_of_links_only_by_taking_them_as_the_unit),
        cmocka_unit_test(luck_that_splits_the_pairs_of_each_layout_cancels),
        cmocka_unit_test(a_clear_change_is_caught_early),
        cmocka_unit_test(the_tests_share_the_whole_error_rate),
        cmocka_unit_test(the_median_of_processes_is_covered_with_two_modes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
