/* Runs a comparison for a command: flags, rules, measuring, output and the exit code. */
#include "tool/commands/gate.h"

#include "base/memory.h"
#include "main/command.h"
#include "os/input.h"
#include "tool/compare/stored.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"

#include <string.h>
#include <unistd.h>

static const char default_rules[] = ".tare-gate";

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

#define AT(member) offsetof(struct gate, member)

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

void tr_gate_free(struct gate *gate)
{
    tr_run_flags_free(&gate->flags);
    tr_rules_free(&gate->flag_rules);
    tr_rules_free(&gate->rules);
    tr_comparison_free(&gate->comparison);
}

void tr_gate_init(struct gate *gate, struct flag_group *groups)
{
    *gate = (struct gate){.flags = TR_RUN_FLAGS_DEFAULT,
                          .checkpoint = {.writer = tr_write_comparison, .data = &gate->comparison}};
    groups[0] = (struct flag_group){"The gate", gate_flags, gate};
    groups[1] = (struct flag_group){"Output", output_flags, gate};
    groups[2] = (struct flag_group){"Choosing cases", tr_choosing_flags, &gate->flags};
    groups[3] = (struct flag_group){"Measuring", tr_measuring_flags, &gate->flags};
}

static bool read_rules(struct gate *gate, struct error *error)
{
    const char *path = gate->rules_path ? gate->rules_path : default_rules;
    struct text text = {0};
    bool ok =
        (!gate->rules_path && access(path, F_OK) != 0) || tr_read_text(path, 1 << 20, &text, error);

    if (ok && text.data && strlen(text.data) != text.length)
        ok = TR_FAIL(error, "%s: it has a zero byte, so it is not text\n  save it as UTF-8", path);
    if (ok && text.data)
        ok = tr_rules_parse(&gate->rules, text.data, error) ||
             TR_FAIL(error, "%s: %s", path, error->text);
    tr_text_free(&text);
    tr_rules_overlay(&gate->rules, &gate->flag_rules);
    return ok;
}

bool tr_gate_prepare(struct gate *gate, struct error *error)
{
    enum { ROOM = 65536 };

    if (gate->json && tr_same(gate->json, gate->markdown))
        return TR_FAIL(error, "--json and --markdown can't both go to %s", gate->json);
    gate->checkpoint.path = gate->json;
    if (tr_same(gate->json, "-") || tr_same(gate->markdown, "-"))
        tr_output_reserve_stdout();
    return read_rules(gate, error) && tr_run_flags_apply(&gate->flags, error) &&
           (!gate->json || tr_output_check(gate->json, ROOM, error)) &&
           (!gate->markdown || tr_output_check(gate->markdown, ROOM, error));
}

int tr_exit_code_of(const struct comparison *comparison)
{
    enum outcome outcome = tr_comparison_outcome(comparison);

    return outcome == OUTCOME_PASSED      ? EXIT_PASSED
           : outcome == OUTCOME_REGRESSED ? EXIT_REGRESSED
                                          : EXIT_UNPROVEN;
}

static int conclude(struct gate *gate)
{
    const struct comparison *comparison = &gate->comparison;
    struct checkpoint markdown = {
        .path = gate->markdown, .writer = tr_write_comparison_markdown, .data = comparison};
    bool saved = tr_checkpoint_finish(&gate->checkpoint);

    saved &= tr_checkpoint_finish(&markdown);
    tr_write_comparison_terminal(stdout, comparison);
    if (!comparison->complete)
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted");
    return saved ? tr_exit_code_of(comparison) : EXIT_USAGE;
}

static void refresh(void *owner)
{
    struct gate *gate = owner;

    tr_paired_judge(&gate->paired, &gate->comparison);
}

int tr_gate_run(struct gate *gate, const struct side_program *sides,
                const struct strings *arguments)
{
    struct error error;

    gate->checkpoint.refresh = refresh;
    gate->checkpoint.context = gate;
    gate->paired = (struct paired){.rules = &gate->rules};

    enum fault fault =
        tr_paired_open(&gate->paired, sides, arguments, &gate->flags.options, &error);

    if (!fault) {
        struct progress progress;

        tr_progress_begin(&progress, &gate->checkpoint, &gate->flags.options);
        tr_paired_run(&gate->paired);
        tr_progress_end(&progress, &gate->flags.options);
    }

    int code = fault ? tr_report_fault(fault, &error) : conclude(gate);

    tr_paired_free(&gate->paired);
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

int tr_gate_files(struct gate *gate, const char *old_path, const char *new_path)
{
    const struct run_options *options = &gate->flags.options;
    struct results before = {0}, after = {0};
    struct error error;
    int code;

    if (options->shard.count)
        return TR_REPORT_ERROR(EXIT_USAGE, "--shard splits measuring, and stored files need none");
    if (options->time > 0 || options->processes || options->samples || options->iterations ||
        options->instruments.count || options->cold)
        tr_say("the flags for measuring have no effect on stored files");
    if (read_side(old_path, &before, &error) && read_side(new_path, &after, &error)) {
        gate->comparison.old_side.label = tr_copy(old_path);
        gate->comparison.new_side.label = tr_copy(new_path);
        tr_compare_stored(&gate->comparison, &gate->rules, options, &before, &after);
        code = conclude(gate);
    } else {
        code = TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    }
    tr_results_free(&before);
    tr_results_free(&after);
    return code;
}
