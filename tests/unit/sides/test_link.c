/* Reading link commands as build systems spell them, on Linux and on macOS. */
#include "../unit.h"

#include "tool/sides/link.h"
#include "tool/sides/placement.h"

#include <stdlib.h>

static bool parse(const char *line, struct link *link)
{
    struct strings record = {0};

    tr_strings_split(&record, line, " ");

    bool is_link = tr_link_parse(&record, link);

    tr_strings_free(&record);
    return is_link;
}

static void assert_words(const struct strings *words, const char *expected)
{
    char *joined = tr_strings_join(words, " ");

    assert_string_equal(joined, expected);
    free(joined);
}

TEST(the_output_and_stripping_are_taken_out)
{
    struct link link;

    assert_true(parse("/b cc -s a.o -o out/bench -Wl,-rpath,$ORIGIN/../lib -lm", &link));
    assert_string_equal(link.output, "/b/out/bench");
    assert_string_equal(link.name, "bench");
    assert_words(&link.words, "cc a.o -Wl,-rpath,/b/out/../lib -lm");
    tr_link_free(&link);
}

TEST(an_options_value_is_never_an_input)
{
    static const enum role roles[] = {ROLE_OPTION, ROLE_OPTION, ROLE_OPTION, ROLE_SOURCE,
                                      ROLE_OBJECT, ROLE_OPTION, ROLE_OPTION, ROLE_LIBRARY};
    struct link link;

    assert_true(parse("/b cc -include first.c a.c b.c.o -Xlinker -order.o libx.a", &link));
    assert_string_equal(link.output, "/b/a.out");
    assert_int_equal(link.words.count, 8);
    assert_memory_equal(link.roles, roles, sizeof roles);
    tr_link_free(&link);
}

TEST(a_shared_library_is_named_as_the_loader_knows_it)
{
    static const char *const lines[] = {
        "/b cc -shared -Wl,-z,now,-soname,libk.1 -o libk.1.2",
        "/b cc -shared -Wl,-soname=libk.1 -o libk.1.2",
        "/b cc -shared -Wl,-soname -Wl,libk.1 -o libk.1.2",
        "/b cc -shared -Xlinker -h -Xlinker libk.1 -o libk.1.2",
        "/b cc -dynamiclib -install_name @rpath/libk.1 -o libk.1.2",
        "/b cc -shared -olib/libk.1",
    };

    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        struct link link;

        assert_true(parse(lines[i], &link));
        assert_true(link.shared);
        assert_string_equal(link.name, "libk.1");
        tr_link_free(&link);
    }
}

TEST(a_compile_or_a_cut_record_is_not_a_link)
{
    struct link link;

    assert_false(parse("/b cc -c a.c -o a.o", &link));
    assert_false(parse("/b cc", &link));
}

TEST(only_names_that_a_script_can_hold_are_placed_with_each_sides_size)
{
    struct symbols symbols = {0};
    struct strings slots = {0};

    tr_symbols_parse("f T 10 4\ng.part.0 t 20 4\n_Z1hv W 30 41\nputs U\n$x t 0 4\nodd)name T 40 4\n"
                     "table r 50 8\nrel d 60 4\ncount B 70 4\ntare_pad_text t 0 4\n_end B 80\n"
                     "f.cold t 90 4\ng.part.0 t a0 4\n",
                     0, &symbols);
    tr_symbols_parse("f T 10 90\nadded T 20 4\n", 1, &symbols);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        for (const struct slot *slot = symbols.slots[kind];
             slot && slot < symbols.slots[kind] + symbols.counts[kind]; slot++)
            tr_strings_addf(&slots, "%zu:%s=%d,%d", kind, slot->name, (int)slot->sizes[0],
                            (int)slot->sizes[1]);
    assert_words(&slots, "0:f=64,192 0:g.part.0=128,0 0:_Z1hv=128,0 0:added=0,64 1:table=16,0 "
                         "3:count=16,0");
    tr_strings_free(&slots);
    tr_symbols_free(&symbols);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_output_and_stripping_are_taken_out),
        cmocka_unit_test(an_options_value_is_never_an_input),
        cmocka_unit_test(a_shared_library_is_named_as_the_loader_knows_it),
        cmocka_unit_test(a_compile_or_a_cut_record_is_not_a_link),
        cmocka_unit_test(only_names_that_a_script_can_hold_are_placed_with_each_sides_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
