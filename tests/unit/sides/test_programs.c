/* Fitting the number of layouts to the cost of their links. */
#include "../unit.h"

#include "base/memory.h"
#include "tool/sides/programs.h"

static size_t messages;

static void TARE_PRINTF_(1, 2) count_message(const char *format, ...)
{
    (void)format;
    messages++;
}

/* Two are linked already, so none is linked here. */
static size_t fitted(double link_seconds, double measuring, bool given)
{
    struct layouts layouts = {.count = 32, .linked = 2, .given = given, .seconds = link_seconds};
    struct built_program programs[2] = {{.layouts = &layouts}, {.layouts = &layouts}};
    struct built_side old_side = {.programs = &programs[0], .program_count = 1};
    struct built_side new_side = {
        .tell = count_message, .programs = &programs[1], .program_count = 1};

    messages = 0;
    for (size_t i = 0; i < 2 * layouts.count; i++)
        tr_strings_add(&programs[i % 2].executables, "bench");
    tr_fit_layouts(&old_side, &new_side, measuring);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(programs[i].executables.count, layouts.count);
        tr_strings_free(&programs[i].executables);
    }
    assert_int_equal(messages, layouts.count < 32);
    return layouts.count;
}

TEST(links_take_no_longer_than_the_measuring_within_limits)
{
    assert_int_equal(fitted(0.1, 2, false), 32);
    assert_int_equal(fitted(2, 2, false), 10);
    assert_int_equal(fitted(2, 40, false), 20);
    assert_int_equal(fitted(20, 2, false), 6);
    assert_int_equal(fitted(20, 2, true), 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_take_no_longer_than_the_measuring_within_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
