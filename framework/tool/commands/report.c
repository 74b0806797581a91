/* `tare report`: writes the HTML page for a run, a comparison or a history of runs. */
#include "tool/commands/commands.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"
#include "tool/report/history.h"

#include <string.h>
#include <strings.h>

struct report_options {
    const char *html, *metric;
    bool keep_order;
};

static bool report_one(const struct report_options *options, const char *path, struct error *error)
{
    struct document document;

    if (options->metric || options->keep_order)
        return TR_FAIL(error, "--%s applies to a history, which takes two files or more",
                       options->metric ? "metric" : "keep-order");
    if (!tr_read_document(path, &document, error))
        return false;

    bool ok =
        document.is_comparison
            ? tr_output_write(options->html, tr_write_comparison_html, &document.comparison, error)
            : tr_output_write(options->html, tr_write_results_html, &document.results, error);

    tr_document_free(&document);
    return ok;
}

/* `shard` is that of the files before, so that one run's shards don't pass for a history. */
static bool add_run(struct history *history, const char *path, size_t *shard, struct error *error)
{
    struct results results;
    bool ok = tr_read_results(path, &results, error);

    if (ok && results.dry_run)
        ok = TR_FAIL(error, "%s: a dry run has no place in a history\n  leave it out", path);
    if (ok && results.shard.index && *shard && results.shard.index != *shard)
        ok = TR_FAIL(error, "%s: this is shard %zu of a run\n  join the shards with `tare merge`",
                     path, results.shard.index);
    if (ok && results.shard.index)
        *shard = results.shard.index;
    if (ok)
        tr_history_add(history, path, &results);
    tr_results_free(&results);
    return ok;
}

static bool report_history(const struct report_options *options, const struct strings *files,
                           struct error *error)
{
    struct history history = {.metric = options->metric};
    size_t shard = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < files->count; i++)
        ok = add_run(&history, files->items[i], &shard, error);
    if (ok && !history.measured)
        ok = TR_FAIL(error,
                     "no case in these files has %s\n"
                     "  name another with --metric; `tare export FILE --format csv` lists them",
                     options->metric ? options->metric : "a time");
    if (ok) {
        tr_history_finish(&history, options->keep_order);
        ok = tr_output_write(options->html, tr_write_history_html, &history, error);
    }
    tr_history_free(&history);
    return ok;
}

static int run(void *given, const struct command_line *line)
{
    const struct strings *files = &line->words;
    const struct report_options *options = given;
    struct error error;

    if (!options->html)
        return TR_REPORT_ERROR(EXIT_USAGE, "--html is missing\n  add --html report.html");

    /* `tare report --html *.json` would otherwise replace the first of the results. */
    const char *suffix = strrchr(options->html, '.');

    if (suffix && strcasecmp(suffix, ".json") == 0)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "--html names the page to write, and %s looks like results\n"
                               "  use --html report.html",
                               options->html);
    if (!tr_check_destination(options->html, files, &error) ||
        !(files->count == 1 ? report_one(options, files->items[0], &error)
                            : report_history(options, files, &error)))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    return EXIT_PASSED;
}

int tr_report_command(int argc, char **argv)
{
    static const struct flag flags[] = {
        {"html", "FILE", tr_flag_text, offsetof(struct report_options, html),
         "the page to write, or - for standard output"},
        {"metric", "NAME", tr_flag_text, offsetof(struct report_options, metric),
         "what a history follows; time by default"},
        {"keep-order", NULL, tr_flag_switch, offsetof(struct report_options, keep_order),
         "order a history as its files are given, not by their dates"},
        {0}};
    struct report_options options = {0};
    const struct flag_group groups[] = {{"Flags", flags, &options}, {0}};
    const struct command_spec spec = {
        "Usage: tare report FILE... --html FILE\n\n"
        "Writes one page that works offline. One file gives the page of a run or a comparison.\n"
        "Several runs give each case's history, with steps and slow drift marked. A run may be\n"
        "tare's results or Google Benchmark's JSON.\n",
        "\nExamples:\n"
        "  tare report run.json --html run.html\n"
        "  tare report comparison.json --html comparison.html\n"
        "  tare report nightly/*.json --metric callgrind.instructions --html history.html\n",
        groups, run, true};

    return tr_run_command(&spec, &options, argc, argv);
}
