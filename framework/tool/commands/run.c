/* `tare run`: builds commits, and writes a results file for each. */
#include "base/index.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "main/print_results.h"
#include "main/progress.h"
#include "main/run_flags.h"
#include "os/interrupt.h"
#include "results/write.h"
#include "tool/commands/build_flags.h"
#include "tool/commands/commands.h"
#include "tool/commands/saved.h"
#include "tool/history/commit_run.h"
#include "tool/history/commits.h"
#include "tool/read/document.h"
#include "tool/report/headline.h"
#include "tool/sides/tree.h"

#include <string.h>

/* Seconds for a case. A history compares only quiet runs, so one that isn't leaves a gap. */
static const double default_patience = 3;

enum { ROOM = 65536 };

struct runs {
    struct builder builder;
    struct run_flags flags;
    struct command_flags commands;
    const char *output, *rules_path;
    bool first_parent;

    struct strings commits, pending, remarks, passed_over;
    char *newest, *selection;
    size_t written, faulty;
};

static const struct flag own_flags[] = {
    {"output", "DIR", tr_flag_text, offsetof(struct runs, output),
     "where each HASH.json goes (default tare-results)"},
    {"rules", "FILE", tr_flag_text, offsetof(struct runs, rules_path),
     "more flags, one on each line (.tare-gate, if it exists)"},
    {"first-parent", NULL, tr_flag_switch, offsetof(struct runs, first_parent),
     "of a range, leave out the commits of merged branches"},
    {0},
};

static char *file_of(const struct runs *runs, const char *commit)
{
    TR_AUTOFREE char *name = tr_format("%s.json", commit);

    return tr_path(runs->output, name);
}

static bool read_earlier(const struct runs *runs, const char *commit, struct results *results)
{
    TR_AUTOFREE char *path = file_of(runs, commit);
    struct error error;

    return tr_is_regular(path) && tr_read_results(path, results, &error) && results->complete &&
           !results->dry_run && !results->missing.count;
}

static bool has_instruments(const struct results *results, const struct strings *ids)
{
    TR_AUTO(strings) own = {0};
    bool all = true;

    for (size_t i = 0; i < results->instrument_count; i++)
        tr_strings_add(&own, results->instruments[i].id);
    for (size_t i = 0; i < ids->count; i++)
        all &= tr_strings_has(&own, ids->items[i]);
    return all;
}

static bool is_done(const struct runs *runs, const char *commit)
{
    TR_AUTO(results) results = {0};

    return read_earlier(runs, commit, &results) && tr_has_selection(&results, runs->selection) &&
           has_instruments(&results, &runs->flags.options.instruments);
}

/* The flags that leave cases out or make commands cases, as text; or NULL if there are none. */
static char *selection_of(const struct runs *runs)
{
    const struct run_options *options = &runs->flags.options;
    const struct recipe *recipe = &runs->builder.recipe;
    const struct strings *lists[] = {&options->filters, &options->excludes, &options->tags,
                                     &recipe->benches, &recipe->targets};
    const char *const names[] = {"filter", "exclude", "tag", "bench", "target"};
    const struct strings *harness = &runs->builder.harness;
    struct text text = {0};

    for (size_t i = 0; i < TR_COUNT(names); i++)
        for (size_t at = 0; at < lists[i]->count; at++)
            tr_text_add_item(&text, " ", "--%s %s", names[i], lists[i]->items[at]);
    for (size_t i = 2; i < harness->count; i++) {
        TR_AUTOFREE char *word = tr_printable(harness->items[i]);

        tr_text_add_item(&text, " ", "%s", word);
    }
    return text.data;
}

static int by_hash(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Shards take turns, and commits go in the order of their hashes. In the order of history, a slower
 * machine or a slower hour would read as a step. The newest is first, to try the flags on. */
static void plan(struct runs *runs, const struct strings *listed)
{
    struct shard_choice shard = runs->flags.options.shard;
    TR_AUTO(index) seen = {0};

    runs->flags.options.shard = (struct shard_choice){0};
    runs->selection = selection_of(runs);
    runs->newest = tr_copy(listed->items[listed->count - 1]);
    for (size_t i = 0, place = 0; i < listed->count; i++)
        if (tr_index_add(&seen, listed->items[i], i) == TR_ABSENT &&
            (!shard.count || place++ % shard.count + 1 == shard.index))
            tr_strings_add(&runs->commits, listed->items[i]);
    for (size_t i = runs->commits.count; i-- > 0;)
        if (!is_done(runs, runs->commits.items[i]))
            tr_strings_add(&runs->pending, runs->commits.items[i]);
    if (runs->pending.count)
        qsort(runs->pending.items + 1, runs->pending.count - 1, sizeof(char *), by_hash);
}

static bool prepare(struct runs *runs, const struct strings *ranges, struct error *error)
{
    struct run_options *options = &runs->flags.options;
    TR_AUTO(strings) listed = {0};
    bool has_merges = false;
    bool ok = tr_check_build_flags(&runs->builder, &runs->commands, options, error) &&
              tr_run_flags_apply(&runs->flags, error) &&
              tr_repository_open(&runs->builder.repository, error);

    for (size_t i = 0; ok && i < ranges->count; i++)
        ok = tr_list_commits(&runs->builder.repository, ranges->items[i], runs->first_parent,
                             &listed, &has_merges, error);
    if (ok && (ok = tr_make_folder(runs->output, error)))
        plan(runs, &listed);
    if (ok && has_merges && !runs->first_parent)
        tr_say("there are merges, and a branch lacks what the main line gained meanwhile\n"
               "  for a history of the main line alone, add --first-parent");
    if (ok && runs->pending.count) {
        TR_AUTOFREE char *path = file_of(runs, runs->pending.items[0]);

        ok = tr_output_check(path, ROOM, error);
    }
    if (!options->patience.given)
        options->patience = (struct patience){true, default_patience};
    if (options->processes > 1 && runs->builder.layouts.most > 1)
        runs->builder.layouts.most =
            options->processes < TR_MOST_LAYOUTS ? options->processes : TR_MOST_LAYOUTS;
    return ok;
}

static void describe(struct runs *runs, const struct commit_run *run, const char *path)
{
    TR_AUTOFREE char *headline = tr_results_headline(&run->results);

    for (size_t i = 0; i < run->remarks.count; i++)
        if (!tr_strings_has(&runs->remarks, run->remarks.items[i]))
            tr_say("%s", run->remarks.items[i]);
    tr_strings_merge(&runs->remarks, &run->remarks);
    if (runs->commits.count == 1)
        tr_print_results(stdout, &run->results);
    tr_say("wrote %s: %s", path, headline);
    tr_say_all(&run->results.missing);
    if (run->disturbed)
        tr_say("the machine was busy: %zu of %zu cases found no quiet core, so their times include "
               "other load\n  to measure it again, delete that file; and raise --patience",
               run->disturbed, run->results.case_count);
}

/* There are no drafts: a file is whole, or not there. */
static enum fault build_and_measure(struct runs *runs, const char *commit,
                                    const struct strings *arguments, struct commit_run *run,
                                    struct error *error)
{
    struct run_options *options = &runs->flags.options;
    struct sides sides = {0};
    enum fault fault = tr_build_one(&runs->builder, commit, &sides, error);

    if (!fault) {
        struct checkpoint none = {0};
        struct progress progress;

        tr_fit_layouts(&sides.old_side, &sides.new_side, 0);
        tr_progress_begin(&progress, &none, options);
        fault = tr_commit_run(run, &sides.new_side, arguments, options, error);
        tr_progress_end(options);
    }
    tr_sides_free(&sides);
    return fault;
}

/* Any code but EXIT_PASSED ends the whole. An old commit may need other flags than the newest. */
static int run_commit(struct runs *runs, const char *commit, const struct strings *arguments)
{
    struct commit_run run = {0};
    struct error error;
    enum fault fault = build_and_measure(runs, commit, arguments, &run, &error);
    TR_AUTOFREE char *path = file_of(runs, commit);
    struct checkpoint file = {.path = path, .writer = tr_write_results, .data = &run.results};
    TR_AUTO(results) earlier = {0};
    int code = EXIT_PASSED;
    bool has_earlier = !fault && read_earlier(runs, commit, &earlier);

    if (!fault &&
        !tr_add_selection(&run.results, runs->selection, has_earlier ? &earlier : NULL,
                          !has_instruments(&earlier, &runs->flags.options.instruments), &error))
        fault = TR_FAULT(USAGE_FAULT, &error,
                         "%s is left as it was: %s\n  choose another --output, or delete that file",
                         path, error.text);
    if (tr_interrupted() || (fault && runs->commits.count == 1) ||
        (fault == USAGE_FAULT && (tr_same(commit, runs->newest) || !strstr(error.text, commit)))) {
        code = tr_report_fault(fault, &error);
    } else if (fault) {
        tr_say("passing over %s", error.text);
        tr_strings_addf(&runs->passed_over, "%.12s", commit);
    } else if (tr_checkpoint_finish(&file)) {
        describe(runs, &run, path);
        runs->written++;
        runs->faulty += tr_run_outcome(&run.results) != OUTCOME_PASSED;
    } else {
        code = EXIT_USAGE;
    }
    tr_commit_run_free(&run);
    return code;
}

static void sum_up(const struct runs *runs)
{
    size_t count = runs->commits.count, skipped = count - runs->pending.count;
    TR_AUTOFREE char *list = tr_strings_join(&runs->passed_over, " ");
    TR_AUTO(text) text = {0};

    tr_text_addf(&text, "%zu commit%s: %zu measured", count, count == 1 ? "" : "s", runs->written);
    if (runs->faulty)
        tr_text_addf(&text, " (%zu with a failure)", runs->faulty);
    if (skipped)
        tr_text_addf(&text, ", %zu already in %s", skipped, runs->output);
    if (runs->passed_over.count)
        tr_text_addf(&text, ", %zu passed over: %s", runs->passed_over.count, list);
    if (tr_interrupted())
        tr_text_add(&text, "\n  the same command goes on from here");
    if (count != 1 || skipped)
        tr_say("%s", text.data);
}

static int run(void *given, const struct command_line *line)
{
    struct runs *runs = given;
    struct error error;
    int code = EXIT_PASSED;

    tr_catch_interrupts(false);
    if (!line->words.count)
        return TR_REPORT_ERROR(EXIT_USAGE, "run takes a revision or a range\n"
                                           "  as in: tare run v1.2..main --output results");
    if (!prepare(runs, &line->words, &error))
        return tr_report_fault(USAGE_FAULT, &error);
    for (size_t i = 0; code == EXIT_PASSED && i < runs->pending.count; i++) {
        TR_AUTOFREE char *title =
            tr_commit_title(&runs->builder.repository, runs->pending.items[i]);

        tr_say("commit %zu of %zu: %s", i + 1, runs->pending.count, title);
        code = run_commit(runs, runs->pending.items[i], &line->rest);
    }
    if (code != EXIT_USAGE)
        sum_up(runs);
    return code == EXIT_PASSED && (runs->passed_over.count || runs->faulty) ? EXIT_UNPROVEN : code;
}

int tr_run_commits_command(int argc, char **argv)
{
    struct runs runs = {
        .builder = tr_default_builder(), .flags = TR_RUN_FLAGS_DEFAULT, .output = "tare-results"};
    const struct flag_group groups[] = {{"Commits", own_flags, &runs},
                                        {"Building", tr_build_flags, &runs.builder},
                                        {"Choosing cases", tr_choosing_flags, &runs.flags},
                                        {"Measuring", tr_measuring_flags, &runs.flags},
                                        {"Commands as cases", tr_command_flags, &runs.commands},
                                        {0}};
    const struct command_spec spec = {
        "Usage: tare run REV|A..B... [FLAGS] [-- ARGUMENTS]\n\n"
        "Builds each commit, measures it with one process on each of its layouts, and writes\n"
        "DIR/HASH.json. Commits that have their file are skipped. Here --shard splits the\n"
        "commits, and --patience is 3. ARGUMENTS go to the benchmark executables.\n",
        "\nExamples:\n"
        "  tare run HEAD --output results\n"
        "  tare run v1.2..main --first-parent --output results --shard 2/4\n"
        "  tare report results/*.json --html history.html\n",
        groups,
        run,
        false,
        tr_add_saved_flags};
    int code = tr_run_command(&spec, &runs, argc, argv);

    tr_strings_free(&runs.commits);
    tr_strings_free(&runs.pending);
    tr_strings_free(&runs.remarks);
    tr_strings_free(&runs.passed_over);
    free(runs.newest);
    free(runs.selection);
    tr_run_flags_free(&runs.flags);
    tr_command_flags_free(&runs.commands);
    tr_builder_free(&runs.builder);
    return code;
}
