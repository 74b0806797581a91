/* The statistics, on what real machines did. tests/traces/README.md describes the files. */
#include "../unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "stats/order.h"
#include "stats/pairs.h"
#include "stats/states.h"
#include "tool/compare/estimate.h"
#include "tool/compare/interim.h"

#include <stdio.h>
#include <string.h>

enum { KERNELS = 5, CACHE_BOUND = 4, RUNS = 4, COMPARISONS = 24 };

static FILE *open_trace(const char *name)
{
    char *path = tr_format("%s/traces/%s.txt", getenv("TARE_TESTS"), name);
    FILE *file = fopen(path, "r");

    free(path);
    assert_non_null(file);
    return file;
}

static bool read_line(FILE *file, double *numbers, size_t count)
{
    char line[200], *at = line;

    if (!fgets(line, sizeof line, file))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtod(at, &at);
    return true;
}

static struct result read_run(const char *name, size_t kernel, size_t run, double factor)
{
    struct result result = {0};
    struct metric *time =
        tr_result_add_metric(&result, "wall", "time", "ns", TARE_LOWER, KIND_TIME);
    FILE *file = open_trace(name);

    for (double line[3 + TR_STATE_SIZE]; read_line(file, line, TR_COUNT(line));) {
        if (line[0] == (double)kernel && line[1] == (double)run) {
            tr_series_add(&time->samples, &(double){factor * line[2]}, 1);
            tr_series_add(&time->bursts, &(double){factor * line[2]}, 1);
            tr_series_add(&result.states, line + 3, TR_STATE_SIZE);
        }
    }
    fclose(file);
    assert_in_range(time->bursts.count, 5, 100);
    time->summary = tr_summarise(&time->samples);
    return result;
}

struct replay {
    size_t count, matched, regressed;
    double errors[KERNELS * RUNS * RUNS]; /* of those that matched */
};

/* Every run of some kernels against every other, with the new one so many times slower. */
static struct replay replay(const char *name, size_t first, size_t end, double factor)
{
    struct replay replay = {0};

    for (size_t at = first * RUNS * RUNS; at < end * RUNS * RUNS; at++) {
        size_t kernel = at / RUNS / RUNS, old = at / RUNS % RUNS, new = at % RUNS;

        if (old == new)
            continue;

        struct result a = read_run(name, kernel, old, 1), b = read_run(name, kernel, new, factor);
        struct estimate estimate = tr_estimate_stored(
            &(struct case_sides){"a", &a, &b, .alpha = TR_SUITE_ALPHA}, a.metrics, b.metrics);

        replay.count++;
        replay.regressed += tr_verdict(estimate.ratio, 0.05, TARE_LOWER) == VERDICT_REGRESSED;
        if (estimate.matched)
            replay.errors[replay.matched++] = fabs(estimate.ratio.estimate / factor - 1);
        tr_result_free(&a);
        tr_result_free(&b);
    }
    return replay;
}

/* The last had busy neighbours, which moved its case in the shared cache threefold. */
static const char *const machines[] = {"zen3", "zen4", "icelake", "zen1"};

TEST(matched_runs_of_the_same_code_agree_closely_and_never_regress)
{
    for (size_t i = 0; i < TR_COUNT(machines); i++) {
        struct replay same = replay(machines[i], 0, CACHE_BOUND, 1);
        double *errors = tr_sorted(same.errors, same.matched);

        printf("# %s: %zu of %zu matched; error %.2f%%, 9 in 10 under %.2f%%\n", machines[i],
               same.matched, same.count, 100 * tr_quantile(errors, same.matched, 0.5),
               100 * tr_quantile(errors, same.matched, 0.9));
        assert_int_equal(same.regressed, 0);
        assert_true(tr_quantile(errors, same.matched, 0.5) < 0.005);
        assert_true(tr_quantile(errors, same.matched, 0.9) < 0.03);
        free(errors);
    }
}

TEST(a_tenth_more_is_mostly_caught)
{
    for (size_t i = 0; i < TR_COUNT(machines); i++) {
        struct replay slower = replay(machines[i], 0, CACHE_BOUND, 1.1);

        printf("# %s: %zu of %zu caught\n", machines[i], slower.regressed, slower.count);
        assert_true(slower.regressed >= slower.count * 17 / 20);
    }
}

TEST(a_doubling_is_always_caught)
{
    for (size_t i = 0; i < TR_COUNT(machines); i++) {
        struct replay doubled = replay(machines[i], 0, CACHE_BOUND, 2);

        assert_int_equal(doubled.regressed, doubled.count);
    }
}

TEST(the_case_that_a_shared_cache_moves_seldom_regresses)
{
    for (size_t i = 0; i < TR_COUNT(machines); i++)
        assert_in_range(replay(machines[i], CACHE_BOUND, KERNELS, 1).regressed, 0, 1);
}

TEST(that_case_still_shows_a_far_larger_change)
{
    for (size_t i = 0; i < TR_COUNT(machines); i++) {
        struct replay slower = replay(machines[i], CACHE_BOUND, KERNELS, 20);

        assert_int_equal(slower.regressed, slower.count);
    }
}

static bool blames_shared_cache(size_t kernel)
{
    TR_AUTO(result) a = read_run("zen1", kernel, 2, 1), b = read_run("zen1", kernel, 3, 1);
    TR_AUTO(comparison) rows = {0};

    tr_judge_case(&rows, &(struct rules){0},
                  &(struct case_sides){"a", &a, &b, .alpha = TR_SUITE_ALPHA});
    return rows.changes->note && strstr(rows.changes->note, "shared cache");
}

TEST(only_that_case_has_its_doubt_put_down_to_the_cache)
{
    for (size_t kernel = 0; kernel < KERNELS; kernel++)
        assert_int_equal(blames_shared_cache(kernel), kernel == CACHE_BOUND);
}

/* With a seed, each pair's sides are swapped at random, which leaves the noise and no change. */
static enum verdict judge_pairs(size_t comparison, uint64_t *random)
{
    struct series sides[2] = {{0}};
    FILE *file = open_trace("zen4-pairs");

    for (double line[3]; read_line(file, line, TR_COUNT(line));) {
        size_t swap = random ? tr_random(random) & 1 : 0;

        for (size_t i = 0; line[0] == (double)comparison && i < 2; i++)
            tr_series_add(&sides[i ^ swap], &line[1 + i], 1);
    }

    struct interval ratio =
        tr_paired_ratio(&sides[0], &sides[1], 1, TR_LAST_SHARE * TR_SUITE_ALPHA);

    fclose(file);
    tr_series_free(&sides[0]);
    tr_series_free(&sides[1]);
    return tr_verdict(ratio, 0.005, TARE_LOWER);
}

TEST(pairs_catch_one_percent_and_seldom_flag_their_own_noise)
{
    size_t caught = 0, flagged = 0;
    uint64_t random = 1;

    for (size_t i = 0; i < COMPARISONS; i++)
        caught += judge_pairs(i, NULL) == VERDICT_REGRESSED;
    for (size_t i = 0; i < 20 * (size_t)COMPARISONS; i++) {
        enum verdict verdict = judge_pairs(i % COMPARISONS, &random);

        flagged += verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
    }
    printf("# %zu caught, %zu flagged\n", caught, flagged);
    assert_in_range(caught, 21, COMPARISONS);
    assert_in_range(flagged, 0, 10); /* 2% */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matched_runs_of_the_same_code_agree_closely_and_never_regress),
        cmocka_unit_test(a_tenth_more_is_mostly_caught),
        cmocka_unit_test(a_doubling_is_always_caught),
        cmocka_unit_test(the_case_that_a_shared_cache_moves_seldom_regresses),
        cmocka_unit_test(that_case_still_shows_a_far_larger_change),
        cmocka_unit_test(only_that_case_has_its_doubt_put_down_to_the_cache),
        cmocka_unit_test(pairs_catch_one_percent_and_seldom_flag_their_own_noise),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
