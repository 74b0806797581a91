/* JUnit XML. It has a failure or an error exactly when the run or the gate did not pass. */
#include "base/memory.h"
#include "main/units.h"
#include "tool/report/escape.h"
#include "tool/report/formats.h"
#include "tool/report/headline.h"

#include <math.h>

enum ending { PASSED, FAILURE, ERROR, SKIPPED, ENDING_COUNT };

struct test {
    const char *group, *name;
    enum ending ending;
    char *text;     /* what it measured, or why it didn't */
    double seconds; /* of one iteration, or NaN */
};

struct suite {
    struct test *tests;
    size_t count;
};

static void add(struct suite *suite, struct test test)
{
    *TR_PUSH(suite->tests, suite->count) = test;
}

static void attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    tr_put_xml(stream, value);
    fputc('"', stream);
}

static void write_test(FILE *stream, const struct test *test)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};

    fputs("    <testcase", stream);
    attribute(stream, "classname", test->group);
    attribute(stream, "name", test->name);
    if (test->seconds >= 0)
        fprintf(stream, " time=\"%.12f\"", test->seconds);
    fprintf(stream, "><%s", elements[test->ending]);
    if (test->ending != PASSED)
        attribute(stream, "message", test->text);
    fputc('>', stream);
    tr_put_xml(stream, test->text);
    fprintf(stream, "</%s></testcase>\n", elements[test->ending]);
}

/* Also frees the suite. */
static void write_suite(FILE *stream, struct suite *suite, const char *basis)
{
    size_t counts[ENDING_COUNT] = {0};

    for (size_t i = 0; i < suite->count; i++)
        counts[suite->tests[i].ending]++;
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"tare\" "
            "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            suite->count, counts[FAILURE], counts[ERROR], counts[SKIPPED]);
    for (size_t i = 0; i < suite->count; i++) {
        write_test(stream, &suite->tests[i]);
        free(suite->tests[i].text);
    }
    fputs("    <system-out>", stream);
    tr_put_xml(stream, basis);
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", stream);
    free(suite->tests);
}

/* CI services follow a test by its name, so a label goes in its text, which this frees. */
static char *with_label(char *text, const char *label)
{
    char *whole =
        label ? tr_format("%s%slabel: %s", text, *text ? "; " : "", label) : tr_copy(text);

    free(text);
    return whole;
}

static char *describe_case(const struct result *result)
{
    struct text text = {0};

    if (result->status != STATUS_OK)
        return tr_format("%s: %s", tr_status_names[result->status], result->reason);
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];
        const struct summary *summary = &metric->summary;

        if (!isfinite(summary->median))
            continue;

        TR_AUTOFREE char *value = tr_describe_median(metric);
        TR_AUTOFREE char *range =
            tr_show_range(summary->ci_low, ", ", summary->ci_high, metric->unit);

        tr_text_add_item(&text, "; ", "%s.%s %s", metric->instrument, metric->name, value);
        if (isfinite(summary->ci_low + summary->ci_high))
            tr_text_addf(&text, " [%s]", range);
    }
    for (size_t i = 0; i < result->warning_count; i++)
        tr_text_add_item(&text, "; ", "warning: %s", result->warnings[i].message);
    return tr_text_take(&text);
}

/* For an outcome that no case's own test shows. */
static void add_evidence(struct suite *suite, const struct strings *missing, enum outcome outcome)
{
    bool shown = outcome == OUTCOME_PASSED;

    for (size_t i = 0; i < suite->count; i++)
        shown |= suite->tests[i].ending == FAILURE || suite->tests[i].ending == ERROR;
    if (missing->count || !shown)
        add(suite, (struct test){"tare", "evidence", ERROR,
                                 missing->count ? tr_strings_join(missing, "; ")
                                                : tr_copy("nothing was measured"),
                                 NAN});
}

void tr_write_results_junit(FILE *stream, const void *data)
{
    static const enum ending endings[] = {[STATUS_OK] = PASSED,
                                          [STATUS_SKIPPED] = SKIPPED,
                                          [STATUS_FAILED] = FAILURE,
                                          [STATUS_CRASHED] = ERROR,
                                          [STATUS_TIMEOUT] = ERROR};
    const struct results *results = data;
    struct suite suite = {0};

    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];
        const struct metric *time = tr_result_time(result);

        add(&suite,
            (struct test){result->family ? result->family : "tare", result->name,
                          endings[result->status], with_label(describe_case(result), result->label),
                          time ? time->summary.median / 1e9 : NAN});
    }
    if (!results->complete)
        add(&suite, (struct test){"tare", "whole run", ERROR, tr_copy("it did not finish"), NAN});
    add_evidence(&suite, &results->missing, tr_run_outcome(results));
    write_suite(stream, &suite, tr_results_basis(results));
}

static struct test test_of(const struct change *change)
{
    TR_AUTOFREE char *ratio = tr_describe_ratio(change->ratio);
    TR_AUTOFREE char *remarks = tr_describe_remarks(change);
    bool decided = change->verdict == VERDICT_UNCHANGED || change->verdict == VERDICT_IMPROVED ||
                   change->verdict == VERDICT_REGRESSED;
    struct test test = {change->metric ? change->metric : "tare", change->name,
                        decided ? PASSED : SKIPPED, NULL, NAN};
    struct text text = {0};

    if (change->fails)
        test.ending = change->verdict == VERDICT_FAILED ? ERROR : FAILURE;
    tr_text_addf(&text, "%s%s%s", tr_verdict_names[change->verdict], *ratio ? " " : "", ratio);
    if (*ratio && isfinite(change->threshold))
        tr_text_addf(&text, ", threshold %s", tr_show_percent(change->threshold).text);
    if (*remarks)
        tr_text_addf(&text, ": %s", remarks);
    test.text = with_label(tr_text_take(&text), change->label);
    return test;
}

void tr_write_comparison_junit(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    TR_AUTO(strings) remarks = {0};
    struct suite suite = {0};

    for (size_t i = 0; i < comparison->change_count; i++)
        add(&suite, test_of(&comparison->changes[i]));
    if (!comparison->complete)
        add(&suite,
            (struct test){"tare", "whole comparison", ERROR, tr_copy("it did not finish"), NAN});
    add_evidence(&suite, &comparison->missing, tr_comparison_outcome(comparison));
    tr_strings_merge(&remarks, &comparison->warnings);
    tr_strings_merge(&remarks, &comparison->notes);

    TR_AUTOFREE char *notes = tr_strings_join(&remarks, "; ");

    write_suite(stream, &suite, notes);
}
