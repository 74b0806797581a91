/* Properties of writing, reading and merging, on seeded random documents. */
#include "../../in_memory.h"
#include "../unit.h"

#include "base/random.h"
#include "tool/compare/whole.h"
#include "tool/read/merge.h"

#include <jansson.h>
#include <string.h>

enum { SEEDS = 100, MOST_SHARDS = 5 };

static uint64_t state;

static size_t below(size_t limit)
{
    return (size_t)(tr_random(&state) % limit);
}

static double any_number(void)
{
    return ldexp((double)(tr_random(&state) >> 11), (int)below(70) - 75);
}

static char *any_text(void)
{
    static const char *const pieces[] = {"a", "/",    "\"",       "\\",     "\n",         "\x01",
                                         "<", "\x7f", "\xc2\x9b", "\u00e9", "\U0001f642", " "};
    struct text text = {0};

    for (size_t left = below(6); left > 0; left--)
        tr_text_add(&text, pieces[below(TR_COUNT(pieces))]);
    return tr_text_take(&text);
}

static void add_samples(struct series *series)
{
    for (size_t left = 1 + below(4); left > 0; left--) {
        double values[] = {any_number(), any_number(), -any_number()};

        tr_series_add(series, values, 1 + below(3));
    }
}

/* The case depends on its number alone, so that it is the same in a shard as in the whole. */
static void add_case(struct results *results, uint64_t seed, size_t number)
{
    state = tr_random_stream(seed, number);

    struct result *result = tr_results_add(results, NULL);

    result->family = any_text();
    result->name = tr_format("%zu%s", number, result->family);
    result->iterations = tr_random(&state) >> 1;
    *TR_PUSH(result->args, result->arg_count) =
        (struct argument){any_text(), NULL, (int64_t)tr_random(&state)};
    result->status = below(3) ? STATUS_OK : (enum status)below(5);
    if (result->status != STATUS_OK) {
        result->reason = any_text();
        return;
    }
    add_samples(&result->probe);
    for (size_t i = below(4); i < 4; i++) {
        char name[] = {'m', '.', (char)('0' + i), '\0'};
        struct metric *metric =
            tr_result_add_metric(result, i % 2 ? "odd" : "even", name, "ns",
                                 (enum tare_better)(i % 3), (enum metric_kind)below(5));

        if (below(4))
            add_samples(&metric->samples);
        else
            metric->reason = any_text();
        metric->summary = tr_summarise(&metric->samples);
    }
}

static void check_series(const struct series *got, const struct series *wanted)
{
    assert_int_equal(got->count, wanted->count);
    assert_int_equal(got->processes, wanted->processes);
    for (size_t i = 0; i < wanted->count; i++)
        assert_near(got->values[i], wanted->values[i], 0);
    for (size_t i = 0; i < wanted->processes; i++)
        assert_int_equal(got->ends[i], wanted->ends[i]);
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void check_case(const struct result *got, const struct result *wanted)
{
    if (!got || !wanted) {
        fail_msg("a case is missing");
        return;
    }
    assert_string_equal(got->name, wanted->name);
    assert_int_equal(got->status, wanted->status);
    assert_true(tr_same(got->reason, wanted->reason));
    assert_true(got->iterations == wanted->iterations);
    assert_string_equal(got->args[0].name, wanted->args[0].name);
    assert_true(got->args[0].number == wanted->args[0].number);
    check_series(&got->probe, &wanted->probe);
    assert_int_equal(got->metric_count, wanted->metric_count);
    for (size_t i = 0; i < wanted->metric_count; i++) {
        const struct metric *a = &wanted->metrics[i];
        const struct metric *b = tr_result_metric(got, a->instrument, a->name);

        assert_true(tr_same(a->reason, b->reason));
        assert_true(a->reason || a->better == b->better);
        assert_true(same_number(a->summary.median, b->summary.median));
        assert_true(same_number(a->summary.ci_low, b->summary.ci_low));
        assert_true(same_number(a->summary.stddev, b->summary.stddev));
        check_series(&b->samples, &a->samples);
    }
}

static struct document through_json(const struct document *document)
{
    char *text = written_json(document);
    struct document again;
    struct error error;

    if (!parsed(text, strlen(text), &again, &error))
        fail_msg("%s", error.text);
    free(text);
    return again;
}

TEST(writing_then_reading_results_changes_nothing)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct document document = {.results.complete = seed % 2};

        for (size_t i = 0; i < seed % 9; i++)
            add_case(&document.results, seed, i);

        struct document again = through_json(&document);

        assert_int_equal(again.results.complete, seed % 2);
        assert_int_equal(again.results.case_count, seed % 9);
        for (size_t i = 0; i < again.results.case_count; i++)
            check_case(&again.results.cases[i], &document.results.cases[i]);
        tr_document_free(&document);
        tr_document_free(&again);
    }
}

static void add_change(struct comparison *comparison, uint64_t seed, size_t number)
{
    state = tr_random_stream(seed, number);

    struct change *change =
        tr_comparison_add(comparison, NULL, "wall.time", (enum verdict)below(VERDICT_COUNT));

    change->note = any_text();
    change->name = tr_format("%zu%s", number, change->note);
    change->ratio = (struct interval){any_number(), any_number(), below(2) ? any_number() : NAN};
    change->fails = below(12) == 0;
}

/* Makes the whole, and its shards as they would come from files, last first. */
static struct document split(bool compared, uint64_t seed, size_t count, struct document *shards)
{
    struct document whole = {compared, {.complete = true}, {.complete = true}};
    struct document parts[MOST_SHARDS];

    for (size_t i = 0; i < count; i++) {
        parts[i] = whole;
        parts[i].results.shard = parts[i].comparison.shard = (struct shard){i + 1, count, NULL};
    }
    for (size_t i = 0; i < 1 + seed % 11; i++) {
        struct document *targets[] = {&whole, &parts[tr_random_stream(seed + 1, i) % count]};

        for (size_t j = 0; j < 2; j++) {
            if (compared)
                add_change(&targets[j]->comparison, seed, i);
            else
                add_case(&targets[j]->results, seed, i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        shards[count - 1 - i] = through_json(&parts[i]);
        tr_document_free(&parts[i]);
    }
    return whole;
}

static void check_change(const struct change *got, const struct change *wanted)
{
    assert_string_equal(got->name, wanted->name);
    assert_string_equal(got->note, wanted->note);
    assert_int_equal(got->verdict, wanted->verdict);
    assert_int_equal(got->fails, wanted->fails);
    assert_true(same_number(got->ratio.estimate, wanted->ratio.estimate));
    assert_true(same_number(got->ratio.high, wanted->ratio.high));
}

TEST(sharding_then_merging_loses_nothing)
{
    static char *const paths[MOST_SHARDS] = {"a", "b", "c", "d", "e"};

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        size_t count = 1 + seed % MOST_SHARDS;
        struct document shards[MOST_SHARDS], merged;
        struct document whole = split(seed % 2, seed, count, shards);
        struct error error;

        assert_true(tr_merge(shards, paths, count, &merged, &error));
        assert_int_equal(merged.results.case_count, whole.results.case_count);
        assert_int_equal(merged.comparison.change_count, whole.comparison.change_count);
        for (size_t i = 0; i < merged.results.case_count; i++) {
            const struct result *got = &merged.results.cases[i];

            check_case(got, &whole.results.cases[strtoul(got->name, NULL, 10)]);
        }
        for (size_t i = 0; i < merged.comparison.change_count; i++) {
            const struct change *got = &merged.comparison.changes[i];

            check_change(got, &whole.comparison.changes[strtoul(got->name, NULL, 10)]);
        }
        if (whole.is_comparison)
            tr_find_missing(&whole.comparison, &(struct strings){0}, NULL);
        if (whole.is_comparison)
            assert_int_equal(tr_comparison_outcome(&merged.comparison),
                             tr_comparison_outcome(&whole.comparison));
        while (count)
            tr_document_free(&shards[--count]);
        tr_document_free(&whole);
        tr_document_free(&merged);
    }
}

TEST(bad_bytes_and_nan_give_strict_json_and_lose_no_key)
{
    struct results results = {0};
    struct result *result = tr_results_add(&results, "a\xff");

    tr_result_add_metric(result, "user", "b\xfe", "\xc0", TARE_NEITHER, KIND_LEVEL)
        ->summary.median = 1;
    tr_result_add_metric(result, "user", "ratio", "", TARE_NEITHER, KIND_LEVEL)->summary.median =
        INFINITY;

    char *text = written(tr_write_results, &results);
    json_t *tree = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *name, *unit, *reason;

    assert_int_equal(json_unpack(tree, "{s:[{s:s, s:{s:{s:{s:s}!}}, s:{s:s}}]}", "cases", "name",
                                 &name, "instruments", "user", "b\\xfe", "unit", &unit,
                                 "unavailable", "user.ratio", &reason),
                     0);
    assert_string_equal(name, "a\\xff");
    assert_string_equal(unit, "\\xc0");
    json_decref(tree);
    free(text);
    tr_results_free(&results);
}

/* A later release may write more, and libm may round the geometric mean otherwise. */
static void check_holds(json_t *got, json_t *wanted)
{
    assert_non_null(got);
    assert_int_equal(json_array_size(got), json_array_size(wanted));
    for (size_t i = 0; i < json_array_size(wanted); i++)
        check_holds(json_array_get(got, i), json_array_get(wanted, i));
    for (void *at = json_object_iter(wanted); at; at = json_object_iter_next(wanted, at))
        check_holds(json_object_get(got, json_object_iter_key(at)), json_object_iter_value(at));
    if (json_is_real(wanted))
        assert_near(json_number_value(got), json_real_value(wanted), 1e-15);
    else if (!json_is_array(wanted) && !json_is_object(wanted))
        assert_true(json_equal(got, wanted));
}

/* These files were written for version 1 and are never edited. */
TEST(the_stored_version_1_files_open_whole)
{
    static const char *const names[] = {"results-v1.json", "comparison-v1.json",
                                        "run-1.0.json",    "doubled-1.0.json",
                                        "paired-1.0.json", "stored-1.0.json"};

    for (size_t i = 0; i < TR_COUNT(names); i++) {
        char *path = tr_format("%s/compat/%s", getenv("TARE_TESTS"), names[i]);
        struct document document;
        struct error error;

        if (!tr_read_document(path, &document, &error))
            fail_msg("%s", error.text);

        char *text = written_json(&document);
        json_t *stored = json_load_file(path, 0, NULL), *again = json_loads(text, 0, NULL);

        assert_non_null(stored);
        check_holds(again, stored);
        json_decref(stored);
        json_decref(again);
        tr_document_free(&document);
        free(text);
        free(path);
    }
}

TEST(every_truncation_of_a_file_is_refused_as_such)
{
    struct document document = {0}, cut;
    struct error error;

    for (size_t i = 0; i < 3; i++)
        add_case(&document.results, 7, i);

    char *text = written_json(&document);

    for (size_t length = 1; length + 1 < strlen(text); length++) {
        assert_false(parsed(text, length, &cut, &error));
        if (!strstr(error.text, "truncated"))
            fail_msg("at %zu: %s", length, error.text);
    }
    free(text);
    tr_document_free(&document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writing_then_reading_results_changes_nothing),
        cmocka_unit_test(sharding_then_merging_loses_nothing),
        cmocka_unit_test(bad_bytes_and_nan_give_strict_json_and_lose_no_key),
        cmocka_unit_test(the_stored_version_1_files_open_whole),
        cmocka_unit_test(every_truncation_of_a_file_is_refused_as_such),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
