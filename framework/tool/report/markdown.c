/* Writes a comparison, verdict first, or a run's table. */
#include "tool/report/formats.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "main/units.h"
#include "tool/report/escape.h"
#include "tool/report/headline.h"

#include <math.h>
#include <string.h>

/* GitHub drops a job summary of more than 1 MiB, and the verdict with it. */
enum { MOST_ROWS = 500 };

enum { HOT_FUNCTIONS = 3 }; /* of each case in a run */

static void cell(FILE *stream, const char *text)
{
    fputs("| ", stream);
    tr_put_markdown(stream, text);
    fputc(' ', stream);
}

static void owned_cell(FILE *stream, char *text)
{
    cell(stream, text);
    free(text);
}

/* Writes `text`, which it frees, between two pieces of Markdown. */
static void wrap(FILE *stream, const char *before, char *text, const char *after)
{
    fputs(before, stream);
    tr_put_markdown(stream, text);
    fputs(after, stream);
    free(text);
}

static void case_cell(FILE *stream, const char *name, const char *label)
{
    wrap(stream, "| ", tr_copy(name), label ? "" : " ");
    if (label)
        wrap(stream, "<br>", tr_abridged(label), " ");
}

static void write_function(FILE *stream, const struct change *change,
                           const struct function *function, bool with_throughput)
{
    struct shown_function shown = tr_show_function(change, function);

    wrap(stream, "| ↳ ", tr_copy(function->name), " | | ");
    cell(stream, shown.change.text);
    cell(stream, shown.before.text);
    cell(stream, shown.after.text);
    fputs(with_throughput ? "| | " : "| ", stream);
    owned_cell(stream, tr_function_place(function));
    fputs("|\n", stream);
}

static void write_change(FILE *stream, const struct change *row, bool with_throughput)
{
    const struct change shown = tr_without_noise(row), *change = &shown;
    const char *bold = change->fails ? "**" : "";
    TR_AUTOFREE char *ratio = tr_describe_ratio(change->ratio);

    case_cell(stream, change->name, change->label);
    cell(stream, change->metric);
    fprintf(stream, "| %s%s%s%s | %s ", bold, tr_verdict_names[change->verdict], bold,
            change->advisory ? " (not gated)" : "", ratio);
    cell(stream, tr_show_value(change->old_value, change->unit).text);
    cell(stream, tr_show_value(change->new_value, change->unit).text);
    if (with_throughput)
        owned_cell(stream, tr_describe_throughput(change));
    cell(stream, tr_show_percent(change->threshold).text);
    owned_cell(stream, tr_describe_remarks(row));
    fputs("|\n", stream);
    for (size_t i = 0; i < change->functions.count; i++)
        write_function(stream, change, &change->functions.items[i], with_throughput);
}

/* Findings are shown, and the other two groups are folded into a line each. */
enum row_group { FINDINGS, DOUBTS, THE_REST, GROUP_COUNT };

static enum row_group group_of(const struct change *change)
{
    if (change->fails || change->output_changed || change->input_changed ||
        change->verdict == VERDICT_REGRESSED)
        return FINDINGS;
    if (change->advisory || change->verdict == VERDICT_UNCHANGED ||
        change->verdict == VERDICT_SKIPPED)
        return THE_REST;
    return change->verdict == VERDICT_INCONCLUSIVE ? DOUBTS : FINDINGS;
}

static void write_changes(FILE *stream, const struct change **ranked, size_t count,
                          enum row_group group)
{
    size_t total = 0, shown = 0;
    bool with_throughput = false;

    for (size_t i = 0; i < count; i++) {
        total += group_of(ranked[i]) == group;
        with_throughput |= group_of(ranked[i]) == group && ranked[i]->throughput.unit;
    }
    if (!total)
        return;
    if (group != FINDINGS)
        fprintf(stream, "\n<details><summary>%zu %s</summary>\n", total,
                group == DOUBTS ? "inconclusive" : "unchanged, skipped or not gated");
    fprintf(stream,
            "\n| Case | Metric | Verdict | Change | Old | New |%s Threshold | Notes |\n"
            "|:--|:--|:--|--:|--:|--:|%s--:|:--|\n",
            with_throughput ? " Throughput |" : "", with_throughput ? "--:|" : "");
    for (size_t i = 0; i < count && shown < MOST_ROWS; i++) {
        if (group_of(ranked[i]) == group) {
            write_change(stream, ranked[i], with_throughput);
            shown++;
        }
    }
    if (shown < total)
        fprintf(stream, "\nAnd %zu more, which the JSON and the HTML report hold.\n",
                total - shown);
    if (group != FINDINGS)
        fputs("\n</details>\n", stream);
}

static void write_families(FILE *stream, const struct comparison *comparison)
{
    size_t count;
    TR_AUTOFREE struct mean *means = tr_moved_families(comparison, &count);

    if (count)
        fputs("\n| Family | Cases | Geometric mean of times |\n|:--|--:|--:|\n", stream);
    for (size_t i = 0; i < count && i < MOST_ROWS; i++) {
        TR_AUTOFREE char *ratio = tr_describe_ratio(means[i].ratio);

        cell(stream, means[i].family);
        owned_cell(stream, tr_describe_coverage(&means[i]));
        fprintf(stream, "| %s |\n", ratio);
    }
}

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

/* Google Benchmark's context has only texts, so `dirty` can be one. */
static char *describe_fact(const json_t *context, const char *key)
{
    const char *fact = tr_json_text(context, key);
    bool dirty = tr_json_flag(context, "dirty") || tr_same(tr_json_text(context, "dirty"), "true");

    if (!fact || !*fact)
        return NULL;
    return tr_format("%s%s", fact, dirty && tr_same(key, "commit") ? " with changes" : "");
}

/* What was built, and how. It comes before the cases, so that a summary that is cut short keeps it.
 * A fact that neither side has gets no row. */
static void write_sides(FILE *stream, const struct comparison *comparison)
{
    static const struct {
        const char *key, *title;
    } facts[] = {{"commit", "Commit"}, {"compiler", "Compiler"}, {"build_type", "Build type"}};
    const char *heading = "\n| | Old | New |\n|:--|:--|:--|\n";

    for (size_t i = 0; i < TR_COUNT(facts); i++) {
        TR_AUTOFREE char *before = describe_fact(comparison->old_side.context, facts[i].key);
        TR_AUTOFREE char *after = describe_fact(comparison->new_side.context, facts[i].key);

        if (before || after) {
            fputs(heading, stream);
            heading = "";
            cell(stream, facts[i].title);
            cell(stream, or_unknown(before));
            cell(stream, or_unknown(after));
            fputs("|\n", stream);
        }
    }
}

static void write_method(FILE *stream, const struct comparison *comparison)
{
    struct text text = {0};

    tr_text_add(&text, "Changes are new over old");
    if (comparison->old_side.label && comparison->new_side.label)
        tr_text_addf(&text, ": %s over %s", comparison->new_side.label, comparison->old_side.label);
    if (comparison->method)
        tr_text_addf(&text, " (%s)", comparison->method);
    if (comparison->confidence > 0)
        tr_text_addf(&text, ". The intervals hold together at %g%% confidence",
                     100 * comparison->confidence);
    wrap(stream, "\n", tr_text_take(&text), ".\n");
}

/* Indented, it is shown as it is. */
static void write_command(FILE *stream, const char *command)
{
    TR_AUTOFREE char *printable = tr_printable(command);

    fprintf(stream, "\nTo repeat it:\n\n    %s\n", printable);
}

/* Indented, the cause is shown as it is, whatever a compiler printed. */
static void write_cause(FILE *stream, const char *cause)
{
    TR_AUTOFREE char *printable = tr_printable_lines(cause);

    fputs("**tare could not compare.**\n\n    ", stream);
    for (const char *at = printable; *at; at++) {
        fputc(*at, stream);
        if (*at == '\n')
            fputs("    ", stream);
    }
    fputc('\n', stream);
}

void tr_write_comparison_markdown(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;

    if (tr_why_not_compared(comparison)) {
        write_cause(stream, tr_why_not_compared(comparison));
        return;
    }

    TR_AUTOFREE const struct change **ranked = tr_comparison_ranked(comparison);

    wrap(stream, "### ", tr_comparison_headline(comparison), "\n");
    if (comparison->warnings.count || comparison->missing.count || comparison->differences)
        fputc('\n', stream);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        wrap(stream, "- **Warning:** ", tr_copy(comparison->warnings.items[i]), "\n");
    for (size_t i = 0; i < comparison->missing.count; i++)
        wrap(stream, "- **Missing:** ", tr_copy(comparison->missing.items[i]), "\n");
    for (size_t i = 0; i < json_array_size(comparison->differences); i++)
        wrap(stream, "- **The sides differ** in ",
             tr_describe_difference(json_array_get(comparison->differences, i)), "\n");
    write_sides(stream, comparison);
    if (tr_json_text(comparison->new_side.context, "request_commit"))
        wrap(stream, "\nThe request's commit is ",
             tr_copy(tr_json_text(comparison->new_side.context, "request_commit")), ".\n");
    for (enum row_group group = FINDINGS; group < GROUP_COUNT; group++)
        write_changes(stream, ranked, comparison->change_count, group);
    write_families(stream, comparison);
    write_method(stream, comparison);
    for (size_t i = 0; i < comparison->notes.count; i++)
        wrap(stream, i ? "- " : "\n- ", tr_copy(comparison->notes.items[i]), "\n");
    if (comparison->command)
        write_command(stream, comparison->command);
}

static char *describe_case(const struct result *result)
{
    struct text text = {0};

    if (result->status != STATUS_OK)
        tr_text_addf(&text, "%s: %s", tr_status_names[result->status], or_unknown(result->reason));
    if (result->baseline && isfinite(result->speedup.estimate)) {
        tr_text_addf(&text, "%.2fx", result->speedup.estimate);
        if (isfinite(result->speedup.low + result->speedup.high))
            tr_text_addf(&text, " [%.2f, %.2f]", result->speedup.low, result->speedup.high);
        tr_text_addf(&text, " the speed of %s", result->baseline);
    }
    for (size_t i = 0; i < result->warning_count; i++)
        tr_text_add_item(&text, "; ", "%s", result->warnings[i].message);
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];

        if (metric->reason && !tr_same(metric->instrument, "wall"))
            tr_text_add_item(&text, "; ", "no %s.%s: %.*s", metric->instrument, metric->name,
                             (int)strcspn(metric->reason, "\n"), metric->reason);
    }
    for (size_t i = 0; i < result->functions.count && i < HOT_FUNCTIONS; i++)
        tr_text_add_item(&text, i ? ", " : "; ", "%.0f%% in %s",
                         100 * result->functions.items[i].share, result->functions.items[i].name);
    return tr_text_take(&text);
}

static void write_case(FILE *stream, const struct result *result)
{
    const struct metric *time = tr_result_time(result), *rate = tr_result_throughput(result);

    case_cell(stream, result->name, result->label);
    owned_cell(stream, time ? tr_describe_median(time) : NULL);
    owned_cell(stream,
               time && isfinite(time->summary.ci_low + time->summary.ci_high)
                   ? tr_show_range(time->summary.ci_low, " to ", time->summary.ci_high, "ns")
                   : NULL);
    owned_cell(stream, rate ? tr_describe_median(rate) : NULL);

    struct text others = {0};
    char *notes = describe_case(result);

    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];
        TR_AUTOFREE char *value = tr_describe_median(metric);

        if (metric != time && metric != rate && isfinite(metric->summary.median))
            tr_text_add_item(&others, ", ", "%s.%s %s", metric->instrument, metric->name, value);
    }
    owned_cell(stream, tr_text_take(&others));
    owned_cell(stream, notes);
    fputs("|\n", stream);
}

void tr_write_results_markdown(FILE *stream, const void *data)
{
    static const char *const facts[] = {"cpu", "opencl", "cuda", "compiler", "commit", "date"};
    const struct results *results = data;

    wrap(stream, "### ", tr_results_headline(results), "\n");
    fputs("\n| Case | Time | Interval | Throughput | Counters | Notes |\n"
          "|:--|--:|--:|--:|:--|:--|\n",
          stream);
    for (size_t i = 0; i < results->case_count; i++)
        write_case(stream, &results->cases[i]);
    fprintf(stream, "\n%s\n\n", tr_results_basis(results));
    for (size_t i = 0; i < results->missing.count; i++)
        wrap(stream, "- **Missing:** ", tr_copy(results->missing.items[i]), "\n");
    for (size_t i = 0; i < TR_COUNT(facts); i++) {
        const char *fact = tr_json_text(results->context, facts[i]);

        if (fact)
            wrap(stream, "- ", tr_format("%s: %s", facts[i], fact), "\n");
    }
    for (size_t i = 0; i < results->instrument_count; i++) {
        const struct instrument_status *instrument = &results->instruments[i];

        if (instrument->reason)
            wrap(stream, "- ",
                 tr_format("%s was unavailable: %s", instrument->id, instrument->reason), "\n");
    }
}
