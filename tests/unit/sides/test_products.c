/* Finding a side's shared libraries among what its build left. */
#include "../unit.h"

#include "base/memory.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <string.h>
#include <unistd.h>

static struct error error;

static int enter_new_folder(void **state)
{
    char *pattern = tr_path(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "tare-XXXXXX");

    *state = pattern;
    return mkdtemp(pattern) ? chdir(pattern) : -1;
}

static int remove_folder(void **state)
{
    tr_remove_tree(*state);
    free(*state);
    return 0;
}

static void write_files(const char *contents, const char *const *paths)
{
    for (; *paths; paths++) {
        char *parent = tr_parent(*paths);

        assert_true(tr_make_folder(parent, &error) &&
                    tr_write_file(*paths, contents, 0755, &error));
        free(parent);
    }
}

static void record_link(const char *folder, const char *record, const char *command)
{
    struct strings words = {0};

    tr_strings_addf(&words, "%s/build", folder);
    tr_strings_split(&words, command, " ");
    assert_true(tr_make_folder("links", &error) && tr_write_words(record, &words, &error));
    tr_strings_free(&words);
}

/* The site's sources are `committed`. */
static void assert_libraries(char *folder, const char *const *committed,
                             const char *const *expected)
{
    struct snapshot sources = {0};
    struct strings found = {0};
    char *program = tr_path(folder, "build/bench");
    size_t count = 0;

    for (size_t i = 0; committed[i]; i++)
        tr_index_add(&sources.index, committed[i], i);
    tr_find_libraries(&(struct site){.folder = folder}, &sources, program, &found);
    for (; expected[count] && count < found.count; count++)
        assert_string_equal(tr_below(folder, found.items[count]), expected[count]);
    assert_null(expected[count]);
    assert_int_equal(found.count, count);
    tr_strings_free(&found);
    tr_snapshot_free(&sources);
    free(program);
}

static void linked_libraries_come_first_under_each_name(void **state)
{
    write_files("\177ELF", TR_WORDS("build/bench", "build/a/libk.so", "build/z/libk.so.1.2",
                                    "build/CMakeFiles/libtrial.so"));
    write_files("text", TR_WORDS("build/z/libk.so.1.2.symbols"));
    assert_int_equal(symlink("libk.so.1.2", "build/z/libk.so"), 0);
    record_link(*state, "links/0", "cc -shared k.o -o z/libk.so.1.2");
    record_link(*state, "links/1", "cc -shared other.o -o a/libk.so");
    record_link(*state, "links/2", "cc bench.o -Lz -lk -o bench");
    assert_libraries(*state, TR_WORDS("k.c"),
                     TR_WORDS("build/z/libk.so", "build/z/libk.so.1.2", "build/a/libk.so"));
}

static void a_committed_library_counts_only_if_it_was_linked(void **state)
{
    write_files("\177ELF", TR_WORDS("build/bench", "tree/samples/libc.so.6", "tree/vendor/liba.so",
                                    "tree/vendor/libb.so"));
    record_link(*state, "links/0",
                "cc bench.o ../tree/vendor/liba.so -L ../tree/vendor -lb -o bench");
    assert_libraries(*state, TR_WORDS("samples/libc.so.6", "vendor/liba.so", "vendor/libb.so"),
                     TR_WORDS("tree/vendor/liba.so", "tree/vendor/libb.so"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(linked_libraries_come_first_under_each_name,
                                        enter_new_folder, remove_folder),
        cmocka_unit_test_setup_teardown(a_committed_library_counts_only_if_it_was_linked,
                                        enter_new_folder, remove_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
