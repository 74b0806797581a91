/* `tare merge`: joins shards, and ends as the whole run or comparison would have. */
#include "tool/read/merge.h"
#include "base/memory.h"
#include "results/write.h"
#include "tool/commands/commands.h"
#include "tool/report/formats.h"
#include "tool/report/headline.h"

struct merge_options {
    const char *json;
};

static enum outcome outcome_of(const struct document *document)
{
    return document->is_comparison ? tr_comparison_outcome(&document->comparison)
                                   : tr_run_outcome(&document->results);
}

static int finish(const char *path, const struct document *merged, size_t shards)
{
    const struct strings *missing =
        merged->is_comparison ? &merged->comparison.missing : &merged->results.missing;
    struct error error;

    if (merged->is_comparison
            ? !tr_output_write(path, tr_write_comparison, &merged->comparison, &error)
            : !tr_output_write(path, tr_write_results, &merged->results, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);

    TR_AUTOFREE char *headline = merged->is_comparison ? tr_comparison_headline(&merged->comparison)
                                                       : tr_results_headline(&merged->results);

    tr_say("merged %zu shard%s. %s", shards, shards > 1 ? "s" : "", headline);
    tr_say_all(missing);
    return tr_exit_code(outcome_of(merged));
}

static int run(void *given, const struct command_line *line)
{
    const struct strings *files = &line->words;
    const struct merge_options *options = given;
    TR_AUTOFREE struct document *shards = tr_alloc(files->count, sizeof *shards);
    TR_AUTO(document) merged = {0};
    struct error error;
    bool ok = tr_check_destination(options->json, files, &error);

    for (size_t i = 0; ok && i < files->count; i++)
        ok = tr_read_document(files->items[i], &shards[i], &error);

    int code = ok && tr_merge(shards, files->items, files->count, &merged, &error)
                   ? finish(options->json, &merged, files->count)
                   : TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);

    for (size_t i = 0; i < files->count; i++)
        tr_document_free(&shards[i]);
    return code;
}

int tr_merge_command(int argc, char **argv)
{
    static const struct flag flags[] = {{"json", "FILE", tr_flag_text,
                                         offsetof(struct merge_options, json),
                                         "where to write; standard output by default"},
                                        {0}};
    struct merge_options options = {.json = "-"};
    const struct flag_group groups[] = {{"Flags", flags, &options}, {0}};
    const struct command_spec spec = {
        "Usage: tare merge FILE... [--json FILE]\n\n"
        "Joins the files that a run or a comparison wrote with --shard I/N, and keeps each one's\n"
        "context. A missing or doubled shard is refused with exit 2. Otherwise the exit code is "
        "the\n"
        "whole's: 1 for a regression, and 3 if a case failed or evidence is missing.\n",
        "\nExamples:\n"
        "  parallel -j1 ./bench --shard {}/4 --json shard-{}.json ::: 1 2 3 4\n"
        "  tare merge shard-*.json --json run.json\n",
        groups,
        run,
        true,
        NULL};

    return tr_run_command(&spec, &options, argc, argv);
}
