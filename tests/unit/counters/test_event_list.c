/* Lists of events, as people type them. */
#include "../unit.h"
#include "counters/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expands(const char *text, const char *expected)
{
    char why[512], *list = tr_events_expand(text, NULL, why, sizeof why);

    assert_string_equal(list ? list : why, expected);
    free(list);
}

TEST(case_comments_and_line_ends_make_no_difference)
{
    expands("# mine\r\n\r\n  CYCLES  # first\r\nl1-DCACHE-loads,\r\n\"Page_Faults\"",
            "cycles,L1-dcache-loads,page-faults");
    expands("{cycles,instructions};branches", "cycles,instructions,branches");
}

TEST(presets_and_aliases_are_spelled_out_once)
{
    expands("cpu-cycles,basic,branch,cs",
            "cycles,instructions,branches,branch-misses,context-switches");
}

TEST(every_name_is_its_own_canonical_form)
{
    for (const struct event *event = tr_events; event->name; event++)
        expands(event->name, event->name);
}

TEST(raw_codes_suffixes_and_vendors_names_pass)
{
    expands("R01C2,r0x11,cycles:u,cycles:KU,faults:u,INST_RETIRED.ANY_P",
            "r01c2,r11,cycles,cycles:uk,page-faults:u,inst_retired.any_p");
}

TEST(a_fault_names_the_line_the_word_and_the_cure)
{
    expands("cycles\r\n\r\nbranch-mises\r\n",
            "line 3: unknown event 'branch-mises': did you mean branch-misses?");
    expands("zzzzzzzz", "unknown event 'zzzzzzzz': `tare doctor` lists the names");
    expands("cycles:p", "event 'cycles:p' has an unknown suffix: use :u, :k or :uk");
    expands("r12345678901234567",
            "raw event 'r12345678901234567' has more than 16 hexadecimal digits");
    expands(" # nothing\n", "no event is named: try cycles,instructions");
}

TEST(too_many_events_are_refused)
{
    char text[1024] = "";

    for (int i = 0; i <= TR_MAX_EVENTS; i++)
        snprintf(text + strlen(text), 8, "r%x,", i);
    expands(text, "more than 64 events: split them between runs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_comments_and_line_ends_make_no_difference),
        cmocka_unit_test(presets_and_aliases_are_spelled_out_once),
        cmocka_unit_test(every_name_is_its_own_canonical_form),
        cmocka_unit_test(raw_codes_suffixes_and_vendors_names_pass),
        cmocka_unit_test(a_fault_names_the_line_the_word_and_the_cure),
        cmocka_unit_test(too_many_events_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
