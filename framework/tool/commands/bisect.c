/* `tare bisect`: finds the commit that changed a case, and compares it with the last good one. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/commands/bisect_words.h"
#include "tool/commands/build_flags.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"
#include "tool/commands/saved.h"
#include "tool/history/commits.h"
#include "tool/history/journal.h"
#include "tool/history/search.h"

#include <string.h>

struct bisect {
    struct builder builder;
    struct gate gate;
    struct trial_setting setting;
    struct strings ends;
    struct journal journal;
    char *announced;
    struct pick pick;
    struct suspects suspects;
};

/* A build can take minutes, so each new pair of commits is named before it starts. */
static void announce(struct bisect *bisect, const char *before, const char *after)
{
    char *words = tr_format("measuring %.12s against %.12s", after, before);

    if (!tr_same(words, bisect->announced))
        tr_say("%s", words);
    free(bisect->announced);
    bisect->announced = words;
}

static bool measure(void *owner, const char *before, const char *after, const struct strings *names,
                    struct trial *trial)
{
    struct bisect *bisect = owner;
    struct run_options *options = bisect->setting.options;
    struct checkpoint none = {0};
    struct progress progress;

    if (tr_journal_recall(&bisect->journal, before, after, trial))
        return true;
    announce(bisect, before, after);
    tr_progress_begin(&progress, &none, options);

    bool ok = tr_trial_run(&bisect->setting, before, after, names, trial);

    tr_progress_end(options);
    if (ok)
        tr_journal_add(&bisect->journal, before, after, trial);
    return ok;
}

static void line(void *owner, const char *first, const char *last, struct strings *commits)
{
    tr_commit_line(&((struct bisect *)owner)->builder.repository, first, last, commits);
}

static void branches(void *owner, const char *commit, const char *parent, struct strings *ends)
{
    tr_commit_branches(&((struct bisect *)owner)->builder.repository, commit, parent, ends);
}

static void tell(void *owner, const struct search_step *step)
{
    tr_say_step(&((struct bisect *)owner)->builder.repository, step);
}

static void TARE_PRINTF_(1, 2) say_nothing(const char *format, ...)
{
    (void)format;
}

static bool prepare(struct bisect *bisect, const struct command_line *command, struct error *error)
{
    const struct strings *words = &command->words;
    const struct run_options *options = &bisect->gate.flags.options;

    if (words->count != 2 || strstr(words->items[0], "..") || strstr(words->items[1], ".."))
        return TR_FAIL(error, "bisect takes two revisions, the older first\n"
                              "  as in: tare bisect v1.2 main");
    if (options->shard.count)
        return TR_FAIL(error, "--shard can't split a search, as each step rests on the last\n"
                              "  to measure commits on many machines, use tare run");
    if (options->processes == 1)
        return TR_FAIL(error, "--processes: one pair gives no interval\n  give 2 or more");
    return tr_check_build_flags(&bisect->builder, &bisect->gate.commands,
                                &bisect->gate.flags.options, error) &&
           tr_gate_prepare(&bisect->gate, command, error) &&
           tr_repository_open(&bisect->builder.repository, error) &&
           tr_resolve_ends(&bisect->builder.repository, words->items, &bisect->ends, error);
}

/* A failure here is the user's to mend, and is told in full. Later builds are passed over. */
static enum fault build_ends(struct bisect *bisect, char *const *revisions, struct error *error)
{
    struct builder *builder = &bisect->builder;
    uint64_t layouts = builder->layouts.most;
    TR_AUTO(strings) flags = {0};
    struct sides sides = {0};

    builder->layouts.most = layouts > 1 ? 2 : 1;

    enum fault fault = tr_build_sides(builder, revisions[0], revisions[1], &sides, error);

    builder->layouts.most = layouts;
    builder->progress = say_nothing;
    tr_strings_add_all(&flags, TR_WORDS_OF(bisect->gate.line->saved));
    tr_strings_add_all(&flags, TR_WORDS_OF(bisect->gate.line->flags));
    tr_strings_add_all(&flags, TR_WORDS_OF(bisect->gate.line->rest));
    if (!fault && !builder->rebuild)
        tr_journal_open(&bisect->journal, builder, &sides, &flags);
    if (json_array_size(bisect->journal.trials))
        tr_say("resuming an interrupted search: what it measured is taken from the cache");
    tr_sides_free(&sides);
    return fault;
}

/* As `tare diff` would, on the cases that changed. */
static int compare_with_last_good(struct bisect *bisect, const struct suspect *suspect)
{
    TR_AUTO(strings) names = {0};
    struct sides sides = {0};
    struct error error;

    for (size_t i = 0; i < bisect->pick.changed.count; i++)
        tr_strings_add_once(&names, bisect->pick.changed.rows[i].name);
    tr_choose_only(&bisect->gate.flags.options, &names);
    tr_say("comparing %.12s with the last good commit, %.12s", suspect->changed, suspect->good);

    enum fault fault =
        tr_build_sides(&bisect->builder, suspect->good, suspect->changed, &sides, &error);

    /* The layouts have borrowed the labels, so those are shortened in place. */
    if (!fault)
        sides.old_side.label[12] = sides.new_side.label[12] = '\0';

    int code =
        fault ? tr_gate_fail(&bisect->gate, fault, &error) : tr_gate_sides(&bisect->gate, &sides);

    tr_sides_free(&sides);
    return code;
}

static struct effect effect_in(const struct comparison *comparison, const struct trial_row *row)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (tr_same(comparison->changes[i].name, row->name) &&
            tr_same(comparison->changes[i].metric, row->metric))
            return tr_effect_of_row(&comparison->changes[i], TR_SUITE_ALPHA);
    return (struct effect){0};
}

static void write_line(FILE *stream, const void *text)
{
    fprintf(stream, "%s\n", (const char *)text);
}

static int answer(struct bisect *bisect, const struct trial_row *row)
{
    const struct repository *repository = &bisect->builder.repository;
    const struct gate *gate = &bisect->gate;
    const struct suspect *suspect = tr_first_suspect(&bisect->suspects, row->threshold);
    int code = suspect ? compare_with_last_good(bisect, suspect) : EXIT_UNPROVEN;
    struct error error;

    if (tr_interrupted())
        return code;
    tr_say_parts(repository, &bisect->suspects);
    if (!suspect) {
        if (bisect->suspects.count)
            tr_say("no one commit changed it by more than the threshold\n"
                   "  for the first of these, lower --threshold");
        return code;
    }

    bool borne_out = tr_bears_out(suspect, effect_in(&gate->comparison, row));

    tr_say_suspect(repository, row, suspect, borne_out);
    if (!borne_out || suspect->candidates.count)
        return code == EXIT_USAGE ? code : EXIT_UNPROVEN;
    if (!tr_same(gate->json, "-") && !tr_same(gate->markdown, "-") &&
        !tr_output_write("-", write_line, suspect->changed, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    return code == EXIT_USAGE ? code : EXIT_PASSED;
}

static int search(struct bisect *bisect, char *const *revisions)
{
    const struct past past = {measure, line, branches, tell, bisect};
    const char *before = bisect->ends.items[0], *after = bisect->ends.items[1];
    const struct trial *changed = &bisect->pick.changed;

    if (tr_pick(&past, before, after, &bisect->pick)) {
        tr_say_pick(&bisect->pick, revisions);
        if (!changed->count)
            return EXIT_UNPROVEN;
        if (tr_search(&past, before, after, changed->rows, &bisect->suspects) && !tr_interrupted())
            return answer(bisect, changed->rows);
    }
    return tr_report_fault(WORK_FAULT, &(struct error){"interrupted"});
}

static int run(void *given, const struct command_line *command)
{
    struct bisect *bisect = given;
    struct error error;

    tr_catch_interrupts(false);
    tr_output_reserve_stdout();
    bisect->setting = (struct trial_setting){&bisect->builder, &bisect->gate.rules,
                                             &bisect->gate.flags.options, &command->rest};
    if (!prepare(bisect, command, &error))
        return tr_report_fault(USAGE_FAULT, &error);

    enum fault fault = build_ends(bisect, command->words.items, &error);
    int code =
        fault ? tr_gate_fail(&bisect->gate, fault, &error) : search(bisect, command->words.items);

    if (tr_interrupted() && bisect->journal.used)
        tr_say("the same command goes on from here");
    return code;
}

int tr_bisect_command(int argc, char **argv)
{
    struct bisect bisect = {.builder = tr_default_builder()};
    struct flag_group groups[TR_GATE_GROUPS + 2] = {{"Building", tr_build_flags, &bisect.builder}};
    const struct command_spec spec = {
        "Usage: tare bisect OLD NEW [FLAGS] [-- ARGUMENTS]\n\n"
        "Finds the commit that made a case slower or faster, and prints its hash. It follows the\n"
        "case that shows the change best, of those chosen. --json and --markdown get that\n"
        "commit's comparison with the last good one. An interrupted search resumes.\n",
        "\nExamples:\n"
        "  tare bisect v1.2 main\n"
        "  tare bisect HEAD~50 HEAD --filter decode/4096 --json culprit.json\n"
        "  git show $(tare bisect v1.2 main --metric alloc.allocations)\n"
        "\nExit codes: 0 found, 2 bad usage, 3 no one commit was found, 130 interrupted.\n",
        groups,
        run,
        false,
        tr_add_saved_flags};

    tr_gate_init(&bisect.gate, groups + 1);

    int code = tr_run_command(&spec, &bisect, argc, argv);

    tr_journal_close(&bisect.journal, !tr_interrupted());
    tr_suspects_free(&bisect.suspects);
    tr_pick_free(&bisect.pick);
    free(bisect.announced);
    tr_strings_free(&bisect.ends);
    tr_gate_free(&bisect.gate);
    tr_builder_free(&bisect.builder);
    return code;
}
