/* Runs a comparison for a command: flags, rules, measuring, output and the exit code. */
#include "cli/comparing.h"

#include "cli/progress.h"
#include "cli/run_flags.h"
#include "cli/saving.h"
#include "cli/surveying.h"
#include "compare/duel.h"
#include "compare/stored.h"
#include "report/markdown.h"
#include "report/terminal.h"
#include "results/store.h"
#include "runner/evidence.h"
#include "support/input.h"
#include "support/memory.h"

#include <string.h>
#include <unistd.h>

static const char default_rules[] = ".tare-gate";

struct comparing {
    struct run_flags flags;
    struct rules flag_rules, rules;
    const char *rules_path, *json, *markdown;

    const char *labels[2];
    struct duel duel;
    struct comparison comparison;
    struct progress progress;
    struct saving saving;
};

static bool add_threshold(void *rules, const char *value, struct error *error)
{
    return tr_rules_add_threshold(rules, value, error);
}

static bool add_metrics(void *rules, const char *value, struct error *error)
{
    return tr_rules_add_metrics(rules, value, error);
}

static bool add_fail_on(void *rules, const char *value, struct error *error)
{
    return tr_rules_add_fail_on(rules, value, error);
}

#define AT(member) offsetof(struct comparing, member)

static const struct flag gate_flags[] = {
    {"threshold", "RULE", add_threshold, AT(flag_rules),
     "2%, or [METRIC][@GLOB]=2%; 'off' for no gate"},
    {"metric", "LIST", add_metrics, AT(flag_rules), "what gates, in place of wall.time"},
    {"fail-on", "LIST", add_fail_on, AT(flag_rules),
     "also fail on inconclusive, removed, output-changed, ..."},
    {"rules", "FILE", tr_flag_text, AT(rules_path),
     "those three, one on each line (.tare-gate, if it exists)"},
    {0},
};

static const struct flag output_flags[] = {
    {"json", "FILE", tr_flag_text, AT(json), "write the comparison as JSON; - is standard output"},
    {"markdown", "FILE", tr_flag_text, AT(markdown), "write it as Markdown"},
    {0},
};

struct comparing *tr_comparing_new(void)
{
    struct comparing *comparing = tr_alloc(1, sizeof *comparing);

    comparing->flags = TR_RUN_FLAGS_DEFAULT;
    return comparing;
}

void tr_comparing_free(struct comparing *comparing)
{
    tr_run_flags_free(&comparing->flags);
    tr_rules_free(&comparing->flag_rules);
    tr_rules_free(&comparing->rules);
    tr_comparison_free(&comparing->comparison);
    free(comparing);
}

void tr_comparing_flags(struct comparing *comparing, struct flag_group *groups)
{
    groups[0] = (struct flag_group){"The gate", gate_flags, comparing};
    groups[1] = (struct flag_group){"Output", output_flags, comparing};
    groups[2] = (struct flag_group){"Choosing cases", tr_choosing_flags, &comparing->flags};
    groups[3] = (struct flag_group){"Measuring", tr_measuring_flags, &comparing->flags};
}

static bool read_rules(struct comparing *comparing, struct error *error)
{
    const char *path = comparing->rules_path ? comparing->rules_path : default_rules;
    struct text text = {0};
    bool ok = (!comparing->rules_path && access(path, F_OK) != 0) ||
              tr_read_text(path, 1 << 20, &text, error);

    if (ok && text.data && strlen(text.data) != text.length)
        ok = TR_FAIL(error, "%s: it has a zero byte, so it is not text\n  save it as UTF-8", path);
    if (ok && text.data)
        ok = tr_rules_parse(&comparing->rules, text.data, error) ||
             TR_FAIL(error, "%s: %s", path, error->text);
    tr_text_free(&text);
    tr_rules_overlay(&comparing->rules, &comparing->flag_rules);
    return ok;
}

bool tr_comparing_prepare(struct comparing *comparing, struct error *error)
{
    enum { ROOM = 65536 };

    if (comparing->json && tr_same(comparing->json, comparing->markdown))
        return TR_FAIL(error, "--json and --markdown can't both go to %s", comparing->json);
    if (tr_same(comparing->json, "-") || tr_same(comparing->markdown, "-"))
        tr_output_reserve_stdout();
    return read_rules(comparing, error) && tr_run_flags_apply(&comparing->flags, error) &&
           (!comparing->json || tr_output_check(comparing->json, ROOM, error)) &&
           (!comparing->markdown || tr_output_check(comparing->markdown, ROOM, error));
}

static void begin_comparison(struct comparing *comparing)
{
    tr_comparison_free(&comparing->comparison);
    comparing->comparison.old_side.label = tr_copy(comparing->labels[0]);
    comparing->comparison.new_side.label = tr_copy(comparing->labels[1]);
    comparing->saving.path = comparing->json;
    comparing->saving.writer = tr_write_comparison;
    comparing->saving.subject = &comparing->comparison;
}

static int conclude(struct comparing *comparing)
{
    const struct comparison *comparison = &comparing->comparison;
    struct saving markdown = {
        .path = comparing->markdown, .writer = tr_write_comparison_markdown, .subject = comparison};
    bool saved = tr_saving_finish(&comparing->saving);

    saved &= tr_saving_finish(&markdown);
    tr_print_comparison(stdout, comparison);
    if (!comparison->complete)
        return tr_exit_with(EXIT_INTERRUPTED, "interrupted");
    return saved ? tr_exit_code_of(comparison) : EXIT_USAGE;
}

static void refresh(void *owner)
{
    struct comparing *comparing = owner;

    begin_comparison(comparing);
    tr_duel_judge(&comparing->duel, &comparing->comparison);
}

static void after_step(void *owner, const char *name, double fraction)
{
    struct comparing *comparing = owner;

    tr_progress_show(&comparing->progress, name, fraction);
    tr_saving_changed(&comparing->saving);
}

static void while_waiting(void *owner)
{
    tr_saving_catch_up(&((struct comparing *)owner)->saving);
}

/* A metric that gates brings its instrument. */
static void imply_instruments(struct comparing *comparing)
{
    struct strings metrics = {0}, *instruments = &comparing->flags.options.instruments;

    tr_rules_metrics(&comparing->rules, NULL, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        char *id = metrics.items[i];

        id[strcspn(id, ".")] = '\0';
        if (!tr_same(id, "user") && !tr_same(id, "manual") && !tr_strings_has(instruments, id))
            tr_strings_add(instruments, id);
    }
    tr_strings_free(&metrics);
}

static int survey(struct program *program, const struct contender *side)
{
    int code = side->executables->count ? tr_survey_or_explain(program, side->label) : EXIT_PASSED;

    if (side->commit) {
        tr_context_set_text(&program->results.context, "commit", side->commit);
        tr_context_set_flag(&program->results.context, "dirty", side->dirty);
    }
    return code;
}

static int measure(struct comparing *comparing)
{
    if (tr_duel_choose(&comparing->duel) == 0)
        return tr_exit_with(EXIT_UNPROVEN,
                            "no case matches\n  a benchmark's --list shows their names");
    begin_comparison(comparing);
    comparing->saving.refresh = refresh;
    comparing->saving.context = comparing;
    comparing->progress = tr_progress_begin();
    tr_duel_run(&comparing->duel, after_step, comparing);
    tr_progress_clear(&comparing->progress);
    return conclude(comparing);
}

int tr_comparing_run(struct comparing *comparing, const struct contender *old_side,
                     const struct contender *new_side, const struct strings *arguments)
{
    const struct contender *sides[2] = {old_side, new_side};
    struct run_options *options = &comparing->flags.options;
    struct program programs[2];
    int code = EXIT_PASSED;

    imply_instruments(comparing);
    options->while_waiting = while_waiting;
    options->context = comparing;
    for (size_t i = 0; i < 2; i++) {
        comparing->labels[i] = sides[i]->label;
        programs[i] = (struct program){.executables = sides[i]->executables,
                                       .arguments = arguments,
                                       .folder = sides[i]->folder,
                                       .options = options};
        code = code == EXIT_PASSED ? survey(&programs[i], sides[i]) : code;
    }
    comparing->duel =
        (struct duel){.before = &programs[0], .after = &programs[1], .rules = &comparing->rules};
    if (code == EXIT_PASSED)
        code = measure(comparing);
    tr_duel_free(&comparing->duel);
    comparing->duel = (struct duel){0};
    /* In reverse, so that each restores the state that it found. */
    tr_program_free(&programs[1]);
    tr_program_free(&programs[0]);
    return code;
}

static bool read_side(const char *path, struct results *results, struct error *error)
{
    return tr_read_results(path, results, error) &&
           (!results->dry_run ||
            TR_FAIL(error,
                    "%s is from a dry run, which times nothing\n  record it without --dry-run",
                    path));
}

int tr_comparing_files(struct comparing *comparing, const char *old_path, const char *new_path)
{
    const struct run_options *options = &comparing->flags.options;
    struct results before = {0}, after = {0};
    struct error error;
    int code;

    if (options->shard.count)
        return tr_exit_with(EXIT_USAGE, "--shard splits measuring, and stored files need none");
    if (options->time > 0 || options->processes || options->samples || options->iterations ||
        options->instruments.count || options->cold)
        tr_say("the flags for measuring have no effect on stored files");
    if (read_side(old_path, &before, &error) && read_side(new_path, &after, &error)) {
        comparing->labels[0] = old_path;
        comparing->labels[1] = new_path;
        begin_comparison(comparing);
        tr_compare_stored(&comparing->comparison, &comparing->rules, options, &before, &after);
        code = conclude(comparing);
    } else {
        code = tr_exit_with(EXIT_USAGE, "%s", error.text);
    }
    tr_results_free(&before);
    tr_results_free(&after);
    return code;
}
