/* `tare export`: converts a file for other tools. */
#include "base/memory.h"
#include "tool/commands/commands.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"
#include "tool/report/headline.h"

#define FORMAT_NAMES "gbench, csv, markdown, junit, bencher or github-action"

/* One with no writer for comparisons holds times alone. */
static const struct format {
    const char *name;
    tr_writer *results, *comparison;
} formats[] = {
    {"gbench", tr_write_gbench, NULL},
    {"csv", tr_write_results_csv, tr_write_comparison_csv},
    {"markdown", tr_write_results_markdown, tr_write_comparison_markdown},
    {"junit", tr_write_results_junit, tr_write_comparison_junit},
    {"bencher", tr_write_bencher, NULL},
    {"github-action", tr_write_github_action, NULL},
};

struct export_options {
    const struct format *format;
    const char *output;
};

static bool set_format(void *field, const char *value, struct error *error)
{
    const char *names[TR_COUNT(formats) + 1] = {0};

    for (size_t i = 0; i < TR_COUNT(formats); i++) {
        names[i] = formats[i].name;
        if (tr_same(value, names[i])) {
            *(const struct format **)field = &formats[i];
            return true;
        }
    }
    return tr_fail_unknown(error, "format", value, names, "choose " FORMAT_NAMES);
}

/* Says what a format that holds times alone can't say for itself. */
static int check_times(const char *path, const struct results *results)
{
    const struct result *first = NULL;
    size_t untimed = 0;

    if (results->dry_run)
        return TR_REPORT_ERROR(
            EXIT_USAGE, "%s: a dry run has no times to export\n  run without --dry-run", path);
    for (size_t i = 0; i < results->case_count; i++)
        if (!tr_result_time(&results->cases[i]) && untimed++ == 0)
            first = &results->cases[i];
    if (untimed == results->case_count)
        return TR_REPORT_ERROR(EXIT_UNPROVEN, "%s: no case has a time to export", path);
    if (first)
        tr_say("left out %zu case%s with no time, such as %s (%s)", untimed, untimed > 1 ? "s" : "",
               first->name, first->reason ? first->reason : "it was not timed");
    if (results->source)
        tr_say("%s", tr_results_basis(results));
    return EXIT_PASSED;
}

static int export_document(const struct export_options *options, const char *path,
                           const struct document *document)
{
    const struct format *format = options->format;
    bool compared = document->is_comparison;
    struct error error;

    if (compared && !format->comparison)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "%s: this is a comparison, which the %s format can't hold\n"
                               "  use csv, markdown or junit, or export the results of a run",
                               path, format->name);

    int code = format->comparison ? EXIT_PASSED : check_times(path, &document->results);

    if (code != EXIT_PASSED)
        return code;
    if (!(compared ? document->comparison.complete : document->results.complete))
        tr_say("%s is partial: what wrote it did not finish", path);
    if (!tr_output_write(options->output, compared ? format->comparison : format->results,
                         compared ? (const void *)&document->comparison : &document->results,
                         &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    return EXIT_PASSED;
}

static int run(void *given, const struct command_line *line)
{
    const struct strings *files = &line->words;
    const struct export_options *options = given;
    struct document document;
    struct error error;

    if (files->count > 1)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "export takes one file, not %zu\n"
                               "  name the output with --output; join shards with `tare merge`",
                               files->count);
    if (!options->format)
        return TR_REPORT_ERROR(EXIT_USAGE, "--format is missing\n  choose " FORMAT_NAMES);
    if (!tr_check_destination(options->output, files, &error) ||
        !tr_read_document(files->items[0], &document, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);

    int code = export_document(options, files->items[0], &document);

    tr_document_free(&document);
    return code;
}

int tr_export_command(int argc, char **argv)
{
    static const struct flag flags[] = {
        {"format", "NAME", set_format, offsetof(struct export_options, format), FORMAT_NAMES},
        {"output", "FILE", tr_flag_text, offsetof(struct export_options, output),
         "where to write; standard output by default"},
        {0}};
    struct export_options options = {.output = "-"};
    const struct flag_group groups[] = {{"Flags", flags, &options}, {0}};
    const struct command_spec spec = {
        "Usage: tare export FILE --format NAME [--output FILE]\n\n"
        "Converts tare's results, or Google Benchmark's JSON, for other tools. A comparison can\n"
        "become csv, markdown or junit. FILE may be - for standard input.\n",
        "\nExamples:\n"
        "  tare export run.json --format csv > run.csv\n"
        "  tare export run.json --format gbench --output for-compare-py.json\n"
        "  tare export comparison.json --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n",
        groups,
        run,
        true,
        NULL};

    return tr_run_command(&spec, &options, argc, argv);
}
