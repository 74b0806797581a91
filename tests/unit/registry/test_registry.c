/* Declarations, and the cases that they expand to. */
#include "../unit.h"

/* A program never takes a declaration back, so the tests reach in to start each afresh. */
#include "registry/registry.c" /* NOLINT(bugprone-suspicious-include) */

static struct listed_case *listed;
static size_t listed_count, described;
static struct error fault;

static int set_up(__attribute__((unused)) void **unused)
{
    described = 0;
    return 0;
}

static int tear_down(__attribute__((unused)) void **unused)
{
    tr_listed_free(listed, listed_count);
    listed = NULL;
    listed_count = declaration_count = 0;
    while (family_count) {
        struct family *family = families[--family_count];
        const struct tare_case *copy = &family->description;
        const char *texts[] = {copy->name, copy->file, copy->baseline, copy->needs};

        for (size_t i = 0; i < TR_COUNT(texts); i++)
            free((char *)texts[i]);
        free(family);
    }
    return 0;
}

static void body(tare_state *state)
{
    (void)state;
}

#define DECLARE(...)                                                                               \
    tare_register(&(struct tare_case){.size = sizeof(struct tare_case), .body = body, __VA_ARGS__})

static void assert_names(const char *const *names)
{
    size_t count = 0;

    assert_true(tr_registry_list(&listed, &listed_count, &fault));
    for (; names[count] && count < listed_count; count++)
        assert_string_equal(listed[count].name, names[count]);
    assert_true(!names[count] && count == listed_count);
}

static void assert_refused(const char *cause)
{
    assert_false(tr_registry_list(&listed, &listed_count, &fault));
    if (!strstr(fault.text, cause))
        fail_msg("%s", fault.text);
    tear_down(NULL);
}

TEST(cases_are_listed_by_file_and_line_whatever_the_linkers_order)
{
    DECLARE(.name = "third", .file = "b.c", .line = 1);
    DECLARE(.name = "second", .file = "a.c", .line = 10);
    DECLARE(.name = "first", .file = "a.c", .line = 9);
    assert_names(TR_WORDS("first", "second", "third"));
}

TEST(axes_multiply_with_the_last_fastest_or_zip)
{
    DECLARE(.name = "p", .args = TARE_PRODUCT(TARE_INTS("n", 1, 2), TARE_STRINGS(NULL, "x", "y")));
    DECLARE(.name = "z", .args = TARE_ZIP(TARE_RANGE("n", 9, 5, -4), TARE_POWERS("m", 2, 20, 8)));
    assert_names(TR_WORDS("p/n=1/x", "p/n=1/y", "p/n=2/x", "p/n=2/y", "z/n=9/m=2", "z/n=5/m=16"));
}

static void describe_sort(void)
{
    described++;
    DECLARE(.name = "sort", .args = TARE_ARGS(8, 16, 32));
}

static void describe_sorted(void)
{
    described++;
    DECLARE(.name = "sorted");
}

TEST(a_worker_describes_only_its_own_case_and_mends_a_wrong_row)
{
    size_t row = 0;

    tare_declare("sorted", describe_sorted);
    tare_declare("sort", describe_sort);
    assert_non_null(tr_registry_find("sort/32", &row));
    assert_int_equal(row, 2);
    assert_null(tr_registry_find("sort/64", &row));
    assert_int_equal(described, 1);
}

TEST(a_variant_meets_the_baseline_with_the_same_arguments)
{
    DECLARE(.name = "sum", .args = TARE_ARGS(8, 16));
    DECLARE(.name = "simd", .args = TARE_ARGS(16), .baseline = "sum");
    assert_names(TR_WORDS("sum/8", "sum/16", "simd/16"));

    char *baseline = tr_listed_baseline(&listed[2]);

    assert_string_equal(baseline, "sum/16");
    free(baseline);
}

TEST(a_fault_in_a_declaration_is_refused_with_its_place)
{
    DECLARE(.name = "a", .file = "a.c", .line = 1);
    DECLARE(.name = "a", .file = "b.c", .line = 2);
    assert_refused("two cases are named 'a': at a.c:1 and at b.c:2");
    DECLARE(.name = "a", .file = "a.c", .line = 3, .args = TARE_RANGE("n", 2, 1, 1));
    assert_refused("a.c:3: a: the axis 'n' is empty");
    DECLARE(.name = "a",
            .args = TARE_PRODUCT(TARE_RANGE("n", 1, 1000, 1), TARE_RANGE("m", 1, 101, 1)));
    assert_refused("more than the limit of 100000 cases");
    DECLARE(.name = "a", .needs = "avx3");
    assert_refused("unknown CPU feature 'avx3'");
    DECLARE(.name = "scalar");
    DECLARE(.name = "simd", .baseline = "scaler");
    assert_refused("did you mean 'scalar'?");
    DECLARE(.name = "scalar");
    DECLARE(.name = "simd", .baseline = "scalar");
    DECLARE(.name = "wider", .baseline = "simd");
    assert_refused("its baseline 'simd' is itself a variant");
}

TEST(a_case_from_another_release_is_to_be_rebuilt)
{
    tare_register(&(struct tare_case){.size = sizeof(struct tare_case) - 8, .name = "a"});
    assert_refused("rebuild it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            cases_are_listed_by_file_and_line_whatever_the_linkers_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(axes_multiply_with_the_last_fastest_or_zip, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_worker_describes_only_its_own_case_and_mends_a_wrong_row,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_variant_meets_the_baseline_with_the_same_arguments,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fault_in_a_declaration_is_refused_with_its_place, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_case_from_another_release_is_to_be_rebuilt, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
