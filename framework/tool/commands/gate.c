/* Runs a comparison for a command: flags, rules, measuring, output and the exit code. */
#include "tool/commands/gate.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/unicode.h"
#include "counters/system.h"
#include "main/command.h"
#include "os/files.h"
#include "os/input.h"
#include "os/interrupt.h"
#include "results/derive.h"
#include "runner/select.h"
#include "tool/compare/stored.h"
#include "tool/profile/explain.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"
#include "tool/sides/products.h"

#include <string.h>
#include <unistd.h>

static const char default_rules[] = ".tare-gate";

enum { DEFAULT_EXPLAINED = 5 };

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

static bool set_explained(void *field, const char *value, struct error *error)
{
    return tr_parse_count(value, field) ||
           TR_FAIL(error, "'%s' is not a whole number of 0 or more", value);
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
    {"explain", "N", set_explained, AT(explained),
     "profile the N worst changed cases (5); 0 for none"},
    {0},
};

void tr_gate_free(struct gate *gate)
{
    tr_run_flags_free(&gate->flags);
    tr_rules_free(&gate->flag_rules);
    tr_rules_free(&gate->rules);
    tr_rules_free(&gate->old_rules);
    tr_comparison_free(&gate->comparison);
}

void tr_gate_init(struct gate *gate, struct flag_group *groups)
{
    *gate = (struct gate){.flags = TR_RUN_FLAGS_DEFAULT,
                          .explained = DEFAULT_EXPLAINED,
                          .checkpoint = {.writer = tr_write_comparison, .data = &gate->comparison}};
    groups[0] = (struct flag_group){"The gate", gate_flags, gate};
    groups[1] = (struct flag_group){"Output", output_flags, gate};
    groups[2] = (struct flag_group){"Choosing cases", tr_choosing_flags, &gate->flags};
    groups[3] = (struct flag_group){"Measuring", tr_measuring_flags, &gate->flags};
}

static bool read_rules(const struct gate *gate, const char *path, bool needed, struct rules *rules,
                       struct error *error)
{
    struct text text = {0};
    bool ok = (!needed && access(path, F_OK) != 0) || tr_read_text(path, 1 << 20, &text, error);

    if (ok && text.data && strlen(text.data) != text.length)
        ok = TR_FAIL(error, "%s: it has a zero byte, so it is not text\n  save it as UTF-8", path);
    if (ok && text.data)
        ok = tr_rules_parse(rules, text.data, error) || TR_FAIL(error, "%s: %s", path, error->text);
    tr_text_free(&text);
    tr_rules_overlay(rules, &gate->flag_rules);
    return ok;
}

static const char *rules_path(const struct gate *gate)
{
    return gate->rules_path ? gate->rules_path : default_rules;
}

/* A commit can loosen the rules that judge it. Of a faulty old file, what can be read counts. */
static struct rules *read_old_rules(struct gate *gate, const struct side_program *sides)
{
    const char *name = rules_path(gate);
    struct error error;

    if (!sides[0].folder || !(tr_exists(sides[0].folder, name) || tr_exists(sides[1].folder, name)))
        return NULL;

    char *path = tr_path(sides[0].folder, name);

    read_rules(gate, path, false, &gate->old_rules, &error);
    free(path);
    return tr_rules_equal(&gate->old_rules, &gate->rules) ? NULL : &gate->old_rules;
}

/* A counter's metric that gates brings its events, unless the default ones have them all. */
static void imply_events(struct gate *gate)
{
    struct strings metrics = {0}, sources = {0}, events = {0}, usual = {0};
    bool needed = gate->flags.event_lists.count > 0;
    char why[128];

    tr_rules_metrics(&gate->rules, NULL, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        char *name = metrics.items[i];

        if (tr_same(strsep(&name, "."), tr_system_counters->instrument->id))
            tr_add_sources(name, &sources);
    }
    for (size_t i = 0; i < sources.count; i++)
        free(tr_events_expand(sources.items[i], &events, why, sizeof why));
    tr_strings_split(&usual, TR_DEFAULT_EVENTS, ",");
    for (size_t i = 0; i < events.count; i++)
        needed |= !tr_strings_has(&usual, events.items[i]);
    if (needed)
        tr_strings_merge(&gate->flags.event_lists, &events);
    tr_strings_free(&usual);
    tr_strings_free(&events);
    tr_strings_free(&sources);
    tr_strings_free(&metrics);
}

bool tr_gate_prepare(struct gate *gate, struct error *error)
{
    enum { ROOM = 65536 };

    if (gate->json && tr_same(gate->json, gate->markdown))
        return TR_FAIL(error, "--json and --markdown can't both go to %s", gate->json);
    gate->checkpoint.path = gate->json;
    if (tr_same(gate->json, "-") || tr_same(gate->markdown, "-"))
        tr_output_reserve_stdout();
    if (!read_rules(gate, rules_path(gate), gate->rules_path, &gate->rules, error))
        return false;
    imply_events(gate);
    return tr_run_flags_apply(&gate->flags, error) &&
           (!gate->json || tr_output_check(gate->json, ROOM, error)) &&
           (!gate->markdown || tr_output_check(gate->markdown, ROOM, error));
}

static int conclude(struct gate *gate)
{
    const struct comparison *comparison = &gate->comparison;
    struct checkpoint markdown = {
        .path = gate->markdown, .writer = tr_write_comparison_markdown, .data = comparison};
    bool saved = tr_checkpoint_finish(&gate->checkpoint);

    saved &= tr_checkpoint_finish(&markdown);
    tr_write_comparison_terminal(stdout, comparison);
    if (!comparison->complete && !tr_why_abandoned())
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted");
    return saved ? tr_exit_code(tr_comparison_outcome(comparison)) : EXIT_USAGE;
}

static void refresh(void *owner)
{
    struct gate *gate = owner;

    tr_paired_judge(&gate->paired, &gate->comparison);
}

/* The verdicts are final, and saved, before any profile is taken. */
static void explain(struct gate *gate)
{
    refresh(gate);
    gate->checkpoint.refresh = NULL;
    tr_checkpoint_draft(&gate->checkpoint);
    tr_explain(&gate->paired, (size_t)gate->explained, &gate->comparison);
}

/* Indented, the cause is shown as it is, whatever a compiler printed. */
static void write_cause(FILE *stream, const void *cause)
{
    char *printable = tr_printable_lines(cause);

    fputs("**tare could not compare.**\n\n    ", stream);
    for (const char *at = printable; *at; at++) {
        fputc(*at, stream);
        if (*at == '\n')
            fputs("    ", stream);
    }
    fputc('\n', stream);
    free(printable);
}

int tr_gate_fail(const struct gate *gate, enum fault fault, const struct error *error)
{
    struct error unwritten;

    if (gate->markdown && !tr_output_write(gate->markdown, write_cause, error->text, &unwritten))
        tr_say("%s", unwritten.text);
    return tr_report_fault(fault, error);
}

/* Started as a worker, it would run its whole suite before it was found out. */
static enum fault refuse_google_benchmark(const struct side_program *side, struct error *error)
{
    return TR_FAULT(USAGE_FAULT, error,
                    "%s is linked with Google Benchmark, whose cases tare can't run in pairs\n"
                    "  in its repository, `tare diff BASE` builds the suite on tare, unchanged\n"
                    "  or build it with $(pkg-config --cflags --libs tare-gbench-main) in place of "
                    "-lbenchmark\n"
                    "  or compare the files of its --benchmark_out, which show only large changes",
                    side->label);
}

int tr_gate_run(struct gate *gate, struct side_program (*sides)[2], size_t count,
                const struct strings *arguments)
{
    struct error error;

    gate->checkpoint.refresh = refresh;
    gate->checkpoint.context = gate;
    gate->paired = (struct paired){.rules = &gate->rules,
                                   .old_rules = read_old_rules(gate, sides[0]),
                                   .rules_path = rules_path(gate)};
    for (size_t i = 0; i < 2 * count; i++) {
        struct side_program *side = &sides[i / 2][i % 2];

        side->doubtful = side->executables->count && !tr_is_benchmark(side->executables->items[0]);
        if (side->doubtful &&
            tr_is_google_benchmark(side->built ? side->built : side->executables->items[0]))
            return tr_gate_fail(gate, refuse_google_benchmark(side, &error), &error);
    }

    enum fault fault =
        tr_paired_open(&gate->paired, sides, count, arguments, &gate->flags.options, &error);

    for (size_t i = 0; i < count; i++) {
        if (gate->paired.programs[i].sides[1].results.case_count) {
            tr_warn_of_filters(&gate->flags);
            break;
        }
    }
    if (!fault) {
        struct progress progress;

        tr_progress_begin(&progress, &gate->checkpoint, &gate->flags.options);
        tr_paired_run(&gate->paired);
        explain(gate);
        tr_progress_end(&progress, &gate->flags.options);
    }

    int code = fault ? tr_gate_fail(gate, fault, &error) : conclude(gate);

    tr_paired_free(&gate->paired);
    return code;
}

static bool outlasts_run(const struct built_side *side)
{
    return side->entry.finished && !side->entry.once;
}

/* For a debugger or perf. The layouts are not among what is kept. */
static void say_where(const struct sides *sides)
{
    struct text text = {0};

    for (size_t i = 0; i < 2 * sides->new_side.program_count; i++) {
        const struct built_side *side = i % 2 ? &sides->new_side : &sides->old_side;

        if (outlasts_run(side) && side->programs[i / 2].built)
            tr_text_addf(&text, "\n  %s: %s", i % 2 ? "new" : "old", side->programs[i / 2].built);
    }
    if (text.length)
        tr_say("the executables, as built:%s", text.data);
    tr_text_free(&text);
}

int tr_gate_sides(struct gate *gate, const struct sides *sides, const struct strings *arguments)
{
    size_t count = sides->new_side.program_count;
    struct side_program(*pairs)[2] = tr_alloc(count, sizeof *pairs);

    for (size_t i = 0; i < count; i++) {
        pairs[i][0] = tr_side_program(&sides->old_side, i);
        pairs[i][1] = tr_side_program(&sides->new_side, i);
    }

    int code = tr_gate_run(gate, pairs, count, arguments);

    if (gate->comparison.complete)
        say_where(sides);
    free(pairs);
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

static void quote_names(struct gate *gate, const struct results *results)
{
    tr_quote_filters(&gate->flags.options, results);
    for (size_t i = 0; i < results->case_count; i++)
        tr_rules_quote_name(&gate->rules, results->cases[i].name);
}

int tr_gate_files(struct gate *gate, const char *old_path, const char *new_path)
{
    const struct run_options *options = &gate->flags.options;
    struct results before = {0}, after = {0};
    struct error error;
    int code;

    if (options->shard.count)
        return TR_REPORT_ERROR(EXIT_USAGE, "--shard splits measuring, and stored files need none");
    if (options->time > 0 || options->quick || options->processes || options->samples ||
        options->iterations || !options->default_instruments || options->cold)
        tr_say("the flags for measuring have no effect on stored files");
    if (read_side(old_path, &before, &error) && read_side(new_path, &after, &error)) {
        gate->comparison.old_side.label = tr_copy(old_path);
        gate->comparison.new_side.label = tr_copy(new_path);
        quote_names(gate, &before);
        quote_names(gate, &after);
        tr_warn_of_filters(&gate->flags);
        if (tr_same_file(old_path, new_path))
            tr_strings_add(&gate->comparison.warnings, "both sides are the same file");
        tr_compare_stored(&gate->comparison, &gate->rules, options, &before, &after);
        code = conclude(gate);
    } else {
        code = TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    }
    tr_results_free(&before);
    tr_results_free(&after);
    return code;
}
