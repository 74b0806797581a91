/* `tare report`: writes the page for a run, a comparison or a history, and prints a history's
 * steps. */
#include "base/memory.h"
#include "os/files.h"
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
    if (!options->html)
        return TR_FAIL(error, "--html is missing\n  add --html report.html");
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
        ok = !options->html ||
             tr_output_write(options->html, tr_write_history_html, &history, error);
    }
    if (ok && options->html &&
        (tr_same(options->html, "-") || tr_same_file(options->html, "/dev/stdout")))
        tr_write_history_terminal(stderr, &history);
    else if (ok)
        ok = tr_output_write("-", tr_write_history_terminal, &history, error);
    tr_history_free(&history);
    return ok;
}

static bool is_json(const char *path)
{
    const char *suffix = strrchr(path, '.');

    return suffix && strcasecmp(suffix, ".json") == 0;
}

/* A folder stands for the JSON files in it. What is wrong with any other path, reading will say. */
static bool add_files(struct strings *files, const char *path, struct error *error)
{
    TR_AUTO(strings) names = {0};
    size_t before = files->count;

    if (tr_same(path, "-") || !tr_list_folder(path, &names)) {
        tr_strings_add(files, path);
        return true;
    }
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i][0] != '.' && is_json(names.items[i]))
            tr_strings_addf(files, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                            names.items[i]);
    return files->count > before ||
           TR_FAIL(error, "%s: this folder has no .json files\n  name the results files", path);
}

static int run(void *given, const struct command_line *line)
{
    const struct report_options *options = given;
    TR_AUTO(strings) files = {0};
    struct error error;
    bool ok = true;

    /* `tare report --html *.json` would otherwise replace the first of the results. */
    if (options->html && is_json(options->html))
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "--html names the page to write, and %s looks like results\n"
                               "  use --html report.html",
                               options->html);
    for (size_t i = 0; ok && i < line->words.count; i++)
        ok = add_files(&files, line->words.items[i], &error);
    ok = ok && (!options->html || tr_check_destination(options->html, &files, &error)) &&
         (files.count == 1 ? report_one(options, files.items[0], &error)
                           : report_history(options, &files, &error));
    return ok ? EXIT_PASSED : TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
}

int tr_report_command(int argc, char **argv)
{
    static const struct flag flags[] = {
        {"html", "FILE", tr_flag_text, offsetof(struct report_options, html),
         "the page to write, or - for standard output"},
        {"metric", "NAME", tr_flag_text, offsetof(struct report_options, metric),
         "what a history follows; time by default"},
        {"keep-order", NULL, tr_flag_switch, offsetof(struct report_options, keep_order),
         "order a history as its files are given, not by commit or date"},
        {0}};
    struct report_options options = {0};
    const struct flag_group groups[] = {{"Flags", flags, &options}, {0}};
    const struct command_spec spec = {
        "Usage: tare report FILE... [--html FILE]\n\n"
        "Writes one page that works offline. One file gives the page of a run or a comparison.\n"
        "Several runs give each case's history, with steps and slow drift marked. Those are also\n"
        "printed, each with its `tare bisect` command, so a history needs no --html. A run may be\n"
        "tare's results or Google Benchmark's JSON, and a folder stands for its .json files.\n",
        "\nExamples:\n"
        "  tare report run.json --html run.html\n"
        "  tare report comparison.json --html comparison.html\n"
        "  tare report history/\n"
        "  tare report nightly/*.json --metric callgrind.instructions --html history.html\n",
        groups,
        run,
        true,
        NULL};

    return tr_run_command(&spec, &options, argc, argv);
}
