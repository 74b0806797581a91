/* Blame, on seeded samples of eight functions. Each is the unnamed code of a library, which needs
 * no file to be read. */
#include "../unit.h"

#include "base/random.h"
#include "tool/profile/blame.h"

enum { FUNCTIONS = 8, PAIRS = 16, SAMPLES = 1500, TRIALS = 200, SLOWED = 3 };

static const double spread[FUNCTIONS] = {300, 200, 150, 100, 100, 50, 50, 50};
static const double lopsided[FUNCTIONS] = {5, 0, 0, 995};

/* Returns the ns of an iteration. `pace` is how slow the machine is while it is sampled. */
static double sample(struct profile *profile, const double *usual, double extra, double pace,
                     uint64_t *random)
{
    double whole = 1000 + extra;

    for (size_t process = 0; process < PAIRS; process++) {
        struct hit hits[SAMPLES];
        struct samples samples = {.sampler = "perf", .hits = hits, .count = SAMPLES};

        for (size_t i = 0; i < FUNCTIONS; i++)
            tr_strings_addf(&samples.files, "lib%zu.so", i);
        for (size_t i = 0; i < SAMPLES; i++) {
            double at = (double)(tr_random(random) % (uint64_t)whole);
            size_t function = 0;

            while ((at -= usual[function] + (function == SLOWED ? extra : 0)) >= 0)
                function++;
            hits[i] = (struct hit){function, 1, 5e4};
        }
        tr_profile_add(profile, &samples, 5e4 * SAMPLES / (whole * pace), 5e4 * SAMPLES, 0);
        tr_strings_free(&samples.files);
    }
    return whole;
}

/* `error` is by how much the new side's time was measured too high. */
static struct functions blame(const double *usual, double extra, double error, double pace,
                              uint64_t seed)
{
    struct binaries binaries = {0};
    struct profile profiles[2] = {{.binaries = &binaries}, {.binaries = &binaries}};
    const struct side_program sides[2] = {{0}};
    struct functions functions = {0};
    double costs[2];

    costs[0] = sample(&profiles[0], usual, 0, pace, &seed);
    costs[1] = sample(&profiles[1], usual, extra, pace, &seed) * (1 + error);
    if (!tr_blame(profiles, costs, sides, &functions))
        tr_list_hottest(profiles, costs, sides, &functions);
    tr_profile_free(&profiles[0]);
    tr_profile_free(&profiles[1]);
    tr_binaries_free(&binaries);
    return functions;
}

TEST(a_slowdown_is_ranked_first_with_its_amount_however_slow_the_sampled_runs_are)
{
    int right = 0, others = 0;

    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct functions found = blame(spread, 50, 0, seed % 2 ? 1.5 : 1, seed);

        right += !found.unsure && tr_same(found.items[0].name, "[lib3.so]") &&
                 fabs(found.items[0].new_value - found.items[0].old_value - 50) < 12.5;
        others += found.count > 1;
        tr_functions_free(&found);
    }
    assert_in_range(right, 95 * TRIALS / 100, TRIALS);
    assert_in_range(others, 0, 5 * TRIALS / 100);
}

TEST(a_function_that_is_nearly_all_is_blamed_for_a_small_change)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct functions found = blame(lopsided, 25, 0, 1, seed);

        assert_true(!found.unsure && tr_same(found.items[0].name, "[lib3.so]"));
        tr_functions_free(&found);
    }
}

TEST(no_function_is_blamed_for_a_ratio_that_was_wrong)
{
    int blamed = 0;

    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct functions found = blame(spread, 0, 0.1, 1, seed);

        blamed += !found.unsure;
        tr_functions_free(&found);
    }
    assert_in_range(blamed, 0, 5 * TRIALS / 100);
}

/* In the first, a function became faster and the whole slower. In the second, it has a third. */
TEST(what_does_not_account_for_the_change_gives_only_the_hottest)
{
    static const double extras[] = {-50, 50};

    for (size_t i = 0; i < 2; i++) {
        struct functions found = blame(spread, extras[i], 0.12, 1, i);

        assert_true(found.unsure);
        assert_int_equal(found.count, 5);
        assert_string_equal(found.items[0].name, "[lib0.so]");
        tr_functions_free(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_slowdown_is_ranked_first_with_its_amount_however_slow_the_sampled_runs_are),
        cmocka_unit_test(a_function_that_is_nearly_all_is_blamed_for_a_small_change),
        cmocka_unit_test(what_does_not_account_for_the_change_gives_only_the_hottest),
        cmocka_unit_test(no_function_is_blamed_for_a_ratio_that_was_wrong),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
