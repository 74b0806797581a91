/* How often a history of 30 commits is marked rightly and wrongly, on seeded machines. It prints
 * the table in docs/figures.md. */
#include "../unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "tool/report/history.h"

#include <stdio.h>

enum { RUNS = 30, EDGE = 5 };

struct host {
    const char *name;
    double noise;      /* from run to run, as a standard deviation */
    bool heavy;        /* by Student's t with three degrees of freedom, scaled by that */
    double outliers;   /* the share of values that are 5% to twofold slow, and don't say so */
    double disturbed;  /* the share of runs that are up to twofold slow, and not quiet */
    double clock;      /* how far the clock rate is off, for some runs at a time */
    bool memory_bound; /* the cases don't follow that */
};

/* In percent. */
struct score {
    double exact;  /* of stepped histories: the step is put at its commit alone */
    double within; /* its command takes in that commit */
    double marked; /* of flat ones: any case has a step or drift */
    double last;   /* or moved in the last run */
};

static double uniform(uint64_t *state)
{
    return ((double)(tr_random(state) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *state)
{
    double size = sqrt(-2 * log(uniform(state)));

    return size * cos(2 * M_PI * uniform(state));
}

static double noise_on(const struct host *host, uint64_t *state)
{
    double noise = host->noise * normal(state), squares = 0;

    for (int i = 0; host->heavy && i < 3; i++)
        squares += pow(normal(state), 2);
    noise /= host->heavy ? sqrt(squares / 3) : 1;
    if (uniform(state) < host->outliers)
        noise += log(1.05) + log(2 / 1.05) * pow(uniform(state), 2);
    return exp(noise);
}

static void add_run(struct history *history, const struct host *host, size_t cases, double step,
                    double cycle, uint64_t *state)
{
    struct results results = {.complete = true};
    bool quiet = uniform(state) >= host->disturbed;

    for (size_t i = 0; i < cases; i++) {
        char name[32];

        snprintf(name, sizeof name, "%zu", i);

        struct result *result = tr_results_add(&results, name);
        double time = 100 * (i ? 1 : step) * (host->memory_bound ? 1 : cycle);

        time *= noise_on(host, state);
        time *= quiet ? 1 : 1 + uniform(state);
        result->quiet = quiet;
        result->idle = 3;

        struct metric *wall =
            tr_result_add_metric(result, "wall", "time", "ns", TARE_LOWER, KIND_TIME);

        wall->clock = true;
        wall->summary.median = time;
        tr_result_add_metric(result, "wall", "cycles", "count", TARE_LOWER, KIND_NOISY_COUNT)
            ->summary.median = quiet ? time / cycle : NAN;
    }
    tr_history_add(history, "run", &results);
    tr_results_free(&results);
}

/* The first case is 5% slower from run `at` on. */
static struct history simulate(const struct host *host, size_t cases, size_t at, uint64_t *state)
{
    struct history history = {0};
    double cycle = 1;

    for (size_t run = 0; run < RUNS; run++) {
        if (uniform(state) < 0.2)
            cycle = 1 + host->clock * (2 * uniform(state) - 1);
        add_run(&history, host, cases, run < at ? 1 : 1.05, cycle, state);
    }
    tr_history_finish(&history, true);
    return history;
}

static bool any_has(const struct history *history, bool last_run)
{
    for (size_t i = 0; i < history->case_count; i++)
        for (size_t j = 0; j < history->cases[i].shift_count; j++)
            if ((history->cases[i].shifts[j].kind == SHIFT_LAST_RUN) == last_run)
                return true;
    return false;
}

static struct score score_on(struct host host, size_t cases)
{
    struct score score = {0};
    size_t trials = cases > 10 ? 105 : 420;
    double each = 100 / (double)trials;
    uint64_t state = 1;

    for (size_t trial = 0; trial < trials; trial++) {
        size_t at = EDGE + trial % (RUNS - 2 * EDGE + 1);
        struct history history = simulate(&host, cases, at, &state);

        for (size_t i = 0; i < history.cases->shift_count; i++) {
            const struct shift *shift = &history.cases->shifts[i];

            if (shift->kind == SHIFT_STEP && shift->earliest < at && at <= shift->latest) {
                score.exact += each * (shift->from + 1 == at && shift->to == at);
                score.within += each;
                break;
            }
        }
        tr_history_free(&history);
    }
    for (size_t trial = 0; trial < trials; trial++) {
        struct history history = simulate(&host, cases, RUNS, &state);

        score.marked += each * any_has(&history, false);
        score.last += each * any_has(&history, true);
        tr_history_free(&history);
    }
    printf(
        "# %s, %zu cases: exact %.0f%%, within %.0f%%; flat but marked %.1f%%, last run %.1f%%\n",
        host.name, cases, score.exact, score.within, score.marked, score.last);
    assert_true(score.marked <= 1);
    return score;
}

TEST(a_step_is_put_at_its_commit_in_normal_noise_of_up_to_one_percent)
{
    const struct host hosts[] = {{"0.5%", .noise = 0.005}, {"1%", .noise = 0.01}};

    for (size_t i = 0; i < TR_COUNT(hosts); i++) {
        struct score score = score_on(hosts[i], 10);

        assert_true(score.exact >= 90 && score.marked + score.last <= 1);
    }
}

/* Even with both levels known, the values beside the step would misplace it over one time in ten.
 */
TEST(in_more_noise_the_command_still_takes_in_the_commit)
{
    assert_true(score_on((struct host){"1.5%", .noise = 0.015}, 1).within >= 90);
    assert_true(score_on((struct host){"1.5%", .noise = 0.015}, 10).within >= 85);
    assert_true(score_on((struct host){"2%", .noise = 0.02}, 10).within >= 50);
}

TEST(a_large_suite_gets_no_more_false_marks)
{
    assert_true(score_on((struct host){"1%", .noise = 0.01}, 100).exact >= 90);
}

TEST(heavy_tails_and_slow_outliers_make_no_steps)
{
    assert_true(score_on((struct host){"heavy", 0.005, .heavy = true}, 10).exact >= 90);
    assert_true(score_on((struct host){"heavier", 0.01, .heavy = true}, 10).within >= 85);
    assert_true(score_on((struct host){"3% slow", 0.0075, .outliers = 0.03}, 10).exact >= 90);
    assert_true(score_on((struct host){"10% slow", 0.0075, .outliers = 0.1}, 10).within >= 90);
}

TEST(disturbed_runs_widen_a_step_and_make_none)
{
    assert_true(score_on((struct host){"25% busy", 0.0075, .disturbed = 0.25}, 10).within >= 90);
    assert_true(score_on((struct host){"50% busy", 0.0075, .disturbed = 0.5}, 10).within >= 40);
}

TEST(a_clock_rate_that_wanders_neither_hides_a_step_nor_makes_one)
{
    struct host host = {"clock", 0.0075, .clock = 0.1};

    assert_true(score_on(host, 10).exact >= 90);
    host.name = "clock, memory";
    host.memory_bound = true;
    assert_true(score_on(host, 10).exact >= 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_put_at_its_commit_in_normal_noise_of_up_to_one_percent),
        cmocka_unit_test(in_more_noise_the_command_still_takes_in_the_commit),
        cmocka_unit_test(a_large_suite_gets_no_more_false_marks),
        cmocka_unit_test(heavy_tails_and_slow_outliers_make_no_steps),
        cmocka_unit_test(disturbed_runs_widen_a_step_and_make_none),
        cmocka_unit_test(a_clock_rate_that_wanders_neither_hides_a_step_nor_makes_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
