/* The experiment that finds a learned input, on given times. */
#include "worker/signs.h"

#include "../unit.h"

#include <stdio.h>
#include <string.h>

/* The first two calls after a scrambled start take so many times their usual time, which is `usual`
 * and then `other` by turns. Gives what the worker says. */
static const char *outcome(double usual, double other, double first, double second)
{
    static char said[80];
    struct relearning relearning = {0};
    struct channel channel = {.fd = -1};

    for (size_t trial = 0; trial < TR_TRIALS; trial++) {
        bool scrambled = trial % 4 == 0 || trial % 4 == 3;
        double time = trial % 2 ? other : usual;

        for (size_t call = 0; call < TR_TRIAL_LENGTH; call++)
            tr_relearning_end(&relearning, time * (!scrambled || call > 1 ? 1
                                                   : call                 ? second
                                                                          : first));
    }
    tr_relearning_put(&relearning, &channel);
    snprintf(said, sizeof said, "%s", channel.out.data ? channel.out.data : "");
    tr_channel_close(&channel);
    return said;
}

TEST(two_slow_calls_show_a_learned_input_and_the_first_gives_the_factor)
{
    assert_non_null(strstr(outcome(2000, 2000, 4, 2), "learned factor=4"));
}

TEST(branches_that_one_call_teaches_are_no_learned_input)
{
    assert_string_equal(outcome(2000, 2000, 4, 1.05), "");
}

TEST(a_few_misses_in_a_short_call_are_no_learned_input)
{
    assert_string_equal(outcome(100, 100, 2, 2), "");
}

TEST(a_cost_that_alternates_is_no_learned_input)
{
    assert_string_equal(outcome(9000, 2000, 1, 1), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_slow_calls_show_a_learned_input_and_the_first_gives_the_factor),
        cmocka_unit_test(branches_that_one_call_teaches_are_no_learned_input),
        cmocka_unit_test(a_few_misses_in_a_short_call_are_no_learned_input),
        cmocka_unit_test(a_cost_that_alternates_is_no_learned_input),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
