/* The search, on seeded histories whose commits have known costs. */
#include "../unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "tool/history/pick.h"
#include "tool/history/search.h"

enum { LAST = 64, PAIRS = 16, HISTORIES = 500, NOBODY = -1, HIDDEN = -2 };

/* Commit 0 is OLD, and each is named by its number. */
struct made_past {
    double steps[LAST + 1]; /* the logarithm of what each does to the case "a" */
    bool broken[LAST + 1];
    double noise, other_noise; /* of a pair, in "a" and, if there is one, in "b" */
    double other_share;        /* how much of each step "b" has */
    size_t lie_at;             /* the trial, from 1, that reads the opposite of the truth */
    size_t end_at;             /* the trial that is interrupted */
    uint64_t random;
    size_t trials;
};

static double uniform(struct made_past *made)
{
    return ((double)(tr_random(&made->random) >> 11) + 0.5) / 0x1p53;
}

/* One pair in ten is thrown five times as far, as by an unlucky layout. */
static void add_row(struct made_past *made, char *name, double truth, double noise,
                    struct trial *trial)
{
    double values[PAIRS];

    for (size_t i = 0; i < PAIRS; i++) {
        double radius = sqrt(-2 * log(uniform(made))), angle = 2 * M_PI * uniform(made);

        values[i] = truth + (uniform(made) < 0.1 ? 5 : 1) * noise * radius * cos(angle);
    }

    struct interval logs = tr_centre_interval(values, PAIRS, 0.05);
    struct interval ratio = {exp(logs.estimate), exp(logs.low), exp(logs.high)};

    tr_trial_add(trial,
                 &(struct trial_row){name, "wall.time", 0.02, tr_effect_of(ratio, PAIRS, 0.05)});
}

static int number(const char *commit)
{
    return (int)strtol(commit, NULL, 10);
}

static bool measure(void *owner, const char *before, const char *after, const struct strings *names,
                    struct trial *trial)
{
    struct made_past *made = owner;
    double truth = 0, whole = 0;

    for (int i = 1; i <= LAST; i++) {
        truth += i > number(before) && i <= number(after) ? made->steps[i] : 0;
        whole += made->steps[i];
    }
    if (++made->trials == made->lie_at)
        truth = whole - truth;
    assert_false(made->broken[number(before)]);
    assert_true(!made->end_at || made->trials <= made->end_at);
    if (made->broken[number(after)])
        return true;
    if (!names->count || tr_strings_has(names, "a"))
        add_row(made, "a", truth, made->noise, trial);
    if (made->other_noise > 0 && (!names->count || tr_strings_has(names, "b")))
        add_row(made, "b", truth * made->other_share, made->other_noise, trial);
    return made->trials != made->end_at;
}

static void line(void *owner, const char *first, const char *last, struct strings *commits)
{
    (void)owner;
    for (int i = number(first); i <= number(last); i++)
        tr_strings_addf(commits, "%d", i);
}

static void branches(void *owner, const char *commit, const char *parent, struct strings *ends)
{
    (void)owner, (void)commit, (void)parent, (void)ends;
}

static void tell(void *owner, const struct search_step *step)
{
    (void)owner, (void)step;
}

/* As the command does it. `found` may be NULL. */
static int bisect(struct made_past *made, struct suspects *found)
{
    const struct past past = {measure, line, branches, tell, made};
    struct suspects suspects = {0};
    struct pick pick = {0};
    struct trial check = {0};
    int named = NOBODY;

    if (tr_pick(&past, "0", "64", &pick) && pick.changed.count &&
        tr_search(&past, "0", "64", pick.changed.rows, &suspects)) {
        const struct suspect *first = tr_first_suspect(&suspects, 0.02);

        if (first && measure(made, first->good, first->changed, &(struct strings){0}, &check) &&
            tr_bears_out(first, check.rows->effect))
            named = first->candidates.count ? HIDDEN : number(first->changed);
    }
    tr_trial_free(&check);
    tr_pick_free(&pick);
    if (found)
        *found = suspects;
    else
        tr_suspects_free(&suspects);
    return named;
}

struct score {
    size_t right, wrong, spread, trials;
};

static struct score score(double step, double noise)
{
    struct score score = {0};

    for (uint64_t seed = 0; seed < HISTORIES; seed++) {
        struct made_past made = {.noise = noise, .random = tr_random_stream(1, seed)};
        int planted = 1 + (int)(uniform(&made) * LAST);
        struct suspects suspects;

        made.steps[planted] = step;
        for (int i = 1; i < LAST; i++)
            made.broken[i] = uniform(&made) < 0.1 && i != planted && i != planted - 1;

        int named = bisect(&made, &suspects);

        score.right += step != 0 && named == planted;
        score.wrong += named != NOBODY && (step == 0 || named != planted);
        score.spread += suspects.count > 1;
        score.trials += made.trials;
        tr_suspects_free(&suspects);
    }
    print_message("# %+.0f%% in noise of %.1f%%: %zu right, %zu wrong, %zu spread, %zu trials\n",
                  100 * step, 100 * noise, score.right, score.wrong, score.spread, score.trials);
    return score;
}

TEST(a_step_of_three_percent_is_named_and_more_noise_takes_more_trials)
{
    struct score calm = score(0.03, 0.005), noisy = score(0.03, 0.03);

    assert_int_equal(calm.right, HISTORIES);
    assert_in_range(calm.trials, 10 * HISTORIES, 12 * HISTORIES);
    assert_in_range(noisy.right, 0.95 * HISTORIES, HISTORIES);
    assert_in_range(noisy.wrong + noisy.spread, 0, 0.01 * HISTORIES);
    assert_true(noisy.trials > 2 * calm.trials);
}

TEST(an_improvement_is_named)
{
    assert_in_range(score(-0.03, 0.02).right, 0.95 * HISTORIES, HISTORIES);
}

TEST(nobody_is_blamed_for_noise)
{
    assert_int_equal(score(0, 0.01).wrong, 0);
    assert_int_equal(score(0, 0.06).wrong, 0);
}

TEST(a_step_that_noise_drowns_is_not_put_on_another_commit)
{
    assert_in_range(score(0.03, 0.08).wrong, 0, 0.01 * HISTORIES);
}

TEST(any_one_wrong_step_is_mended)
{
    for (int planted = 1; planted <= LAST; planted++) {
        for (size_t step = 0; step < 6; step++) {
            /* Two trials of the ends come first. */
            struct made_past made = {.noise = 0.002, .lie_at = 3 + step};

            made.steps[planted] = 0.1;
            assert_int_equal(bisect(&made, NULL), planted);
            assert_true(made.trials > 10);
        }
    }
}

TEST(a_change_in_parts_has_each_named_and_the_first_blamed)
{
    struct made_past made = {.noise = 0.005, .steps = {[9] = 0.06, [30] = 0.05, [51] = 0.08}};
    struct suspects suspects;

    assert_int_equal(bisect(&made, &suspects), 9);
    assert_int_equal(suspects.count, 3);
    for (size_t i = 0; i < suspects.count; i++) {
        assert_int_equal(number(suspects.items[i].changed), 9 + 21 * i);
        assert_near(suspects.items[i].effect.size, made.steps[9 + 21 * i], 0.006);
    }
    tr_suspects_free(&suspects);
}

TEST(a_small_part_is_not_blamed_before_a_large_one)
{
    assert_int_equal(bisect(&(struct made_past){.steps = {[9] = 0.06, [30] = 0.3}}, NULL), 30);
}

TEST(a_change_that_was_reverted_is_not_blamed)
{
    struct made_past made = {.steps = {[20] = 0.3, [40] = -0.3, [60] = 0.1}};
    struct made_past nested = {.steps = {[20] = 0.3, [25] = 0.1, [40] = -0.3}};

    assert_int_equal(bisect(&made, NULL), 60);
    assert_int_equal(bisect(&nested, NULL), 25);
}

TEST(a_creep_over_every_commit_is_blamed_on_none)
{
    struct made_past made = {.noise = 0.01};
    struct suspects suspects;

    for (int i = 1; i <= LAST; i++)
        made.steps[i] = 0.002;
    assert_int_equal(bisect(&made, &suspects), NOBODY);
    assert_near(suspects.whole.size, 0.128, 0.01);
    assert_in_range(made.trials, 1, 200);
    tr_suspects_free(&suspects);
}

TEST(a_change_among_broken_commits_has_just_those_as_candidates)
{
    struct made_past made = {.steps = {[32] = 0.1}, .broken = {[31] = true, true, true}};
    struct suspects suspects;

    assert_int_equal(bisect(&made, &suspects), HIDDEN);

    const struct suspect *first = tr_first_suspect(&suspects, 0.02);
    char *candidates = tr_strings_join(&first->candidates, " ");

    assert_string_equal(first->good, "30");
    assert_string_equal(candidates, "31 32 33");
    assert_string_equal(first->changed, "34");
    free(candidates);
    tr_suspects_free(&suspects);
}

TEST(a_long_run_of_broken_commits_is_got_round_or_given_up)
{
    struct made_past beside = {.steps = {[61] = 0.1}}, within = {.steps = {[30] = 0.1}};

    for (int i = 5; i < 55; i++)
        beside.broken[i] = within.broken[i] = true;
    assert_int_equal(bisect(&beside, NULL), 61);
    assert_in_range(beside.trials, 1, 20);
    assert_int_equal(bisect(&within, NULL), HIDDEN);
    assert_in_range(within.trials, 1, 45);
}

TEST(the_clearest_case_is_picked_and_not_the_largest_change)
{
    struct made_past made = {
        .noise = 0.002, .other_noise = 0.05, .other_share = 2, .steps = {[7] = 0.1}};
    struct pick pick = {0};

    assert_true(tr_pick(&(struct past){measure, .owner = &made}, "0", "64", &pick));
    assert_int_equal(pick.changed.count, 2);
    assert_string_equal(pick.changed.rows->name, "a");
    tr_pick_free(&pick);
}

TEST(nothing_is_measured_after_an_interrupt)
{
    for (size_t at = 1; at < 10; at++)
        assert_int_equal(bisect(&(struct made_past){.steps = {[7] = 0.1}, .end_at = at}, NULL),
                         NOBODY);
}

TEST(a_last_comparison_that_disagrees_does_not_confirm)
{
    struct suspect suspect = {.effect = {0.1, 1e6, 15}};

    assert_true(tr_bears_out(&suspect, (struct effect){0.09, 1e4, 31}));
    assert_false(tr_bears_out(&suspect, (struct effect){0.005, 1e4, 31}));
    assert_false(tr_bears_out(&suspect, (struct effect){-0.01, 10, 31}));
    assert_false(tr_bears_out(&suspect, (struct effect){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_three_percent_is_named_and_more_noise_takes_more_trials),
        cmocka_unit_test(an_improvement_is_named),
        cmocka_unit_test(nobody_is_blamed_for_noise),
        cmocka_unit_test(a_step_that_noise_drowns_is_not_put_on_another_commit),
        cmocka_unit_test(any_one_wrong_step_is_mended),
        cmocka_unit_test(a_change_in_parts_has_each_named_and_the_first_blamed),
        cmocka_unit_test(a_small_part_is_not_blamed_before_a_large_one),
        cmocka_unit_test(a_change_that_was_reverted_is_not_blamed),
        cmocka_unit_test(a_creep_over_every_commit_is_blamed_on_none),
        cmocka_unit_test(a_change_among_broken_commits_has_just_those_as_candidates),
        cmocka_unit_test(a_long_run_of_broken_commits_is_got_round_or_given_up),
        cmocka_unit_test(the_clearest_case_is_picked_and_not_the_largest_change),
        cmocka_unit_test(nothing_is_measured_after_an_interrupt),
        cmocka_unit_test(a_last_comparison_that_disagrees_does_not_confirm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
