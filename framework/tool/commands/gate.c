/* Runs a comparison for a command: flags, rules, measuring, output and the exit code. */
#include "tool/commands/gate.h"

#include "base/memory.h"
#include "base/number.h"
#include "counters/system.h"
#include "main/command.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "results/derive.h"
#include "runner/select.h"
#include "tool/commands/former.h"
#include "tool/commands/saved.h"
#include "tool/compare/stored.h"
#include "tool/profile/explain.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <string.h>

enum { DEFAULT_EXPLAINED = 5 };

static bool set_explained(void *field, const char *value, struct error *error)
{
    return tr_parse_count(value, field) ||
           TR_FAIL(error, "'%s' is not a whole number of 0 or more", value);
}

#define AT(member) offsetof(struct gate, member)

const struct flag tr_gate_flags[] = {
    {"threshold", "RULE", tr_rules_add_threshold, AT(rules),
     "2%, or [METRIC][@GLOB]=2%; 'off' for no gate"},
    {"metric", "LIST", tr_rules_add_metrics, AT(rules), "what gates, in place of wall.time"},
    {"fail-on", "LIST", tr_rules_add_fail_on, AT(rules),
     "also fail on inconclusive, removed, added, ..."},
    {"allow", "LIST", tr_rules_add_allow, AT(rules),
     "pass in spite of output-changed, skipped or undecided"},
    {"budget", "SECONDS", tr_flag_seconds, AT(paired.budget),
     "for all the measuring, such as 10m; doubtful cases get what is left"},
    {"rules", "FILE", tr_flag_text, AT(rules_path),
     "more flags, one on each line (.tare-gate, if it exists)"},
    {0},
};

const struct flag tr_output_flags[] = {
    {"json", "FILE", tr_flag_text, AT(json), "write the comparison as JSON; - is standard output"},
    {"markdown", "FILE", tr_flag_text, AT(markdown), "write it as Markdown"},
    {"all", NULL, tr_flag_switch, AT(all), "also list the rows that are unchanged"},
    {"explain", "N", set_explained, AT(explained),
     "profile the N worst changed cases (5); 0 for none"},
    {0},
};

void tr_gate_free(struct gate *gate)
{
    if (gate->former)
        tr_gate_free(gate->former);
    free(gate->former);
    free(gate->command);
    tr_strings_free(&gate->former_flags);
    tr_strings_free(&gate->warnings);
    tr_run_flags_free(&gate->flags);
    tr_command_flags_free(&gate->commands);
    tr_rules_free(&gate->rules);
    tr_comparison_free(&gate->comparison);
}

void tr_gate_init(struct gate *gate, struct flag_group *groups)
{
    *gate = (struct gate){.flags = TR_RUN_FLAGS_DEFAULT,
                          .explained = DEFAULT_EXPLAINED,
                          .checkpoint = {.writer = tr_write_comparison, .data = &gate->comparison}};
    groups[0] = (struct flag_group){"The gate", tr_gate_flags, gate};
    groups[1] = (struct flag_group){"Output", tr_output_flags, gate};
    groups[2] = (struct flag_group){"Choosing cases", tr_choosing_flags, &gate->flags};
    groups[3] = (struct flag_group){"Measuring", tr_measuring_flags, &gate->flags};
    groups[4] = (struct flag_group){"Commands as cases", tr_command_flags, &gate->commands};
}

/* A counter's metric that gates brings its events, unless the default ones have them all. */
static void imply_events(struct gate *gate)
{
    TR_AUTO(strings) metrics = {0}, sources = {0}, events = {0}, usual = {0};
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
}

bool tr_gate_prepare(struct gate *gate, const struct command_line *line, struct error *error)
{
    enum { ROOM = 65536 };

    if (gate->json && tr_same(gate->json, gate->markdown))
        return TR_FAIL(error, "--json and --markdown can't both go to %s", gate->json);
    gate->checkpoint.path = gate->json;
    if (tr_same(gate->json, "-") || tr_same(gate->markdown, "-"))
        tr_output_reserve_stdout();
    gate->line = line;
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
    tr_write_comparison_terminal(stdout, comparison, gate->all);
    if (!comparison->complete && !tr_why_abandoned())
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted");
    return saved ? tr_exit_code(tr_comparison_outcome(comparison)) : EXIT_USAGE;
}

static void refresh(void *owner)
{
    struct gate *gate = owner;

    tr_paired_judge(&gate->paired, &gate->comparison);
    tr_strings_merge(&gate->comparison.warnings, &gate->warnings);
    gate->comparison.command = tr_copy(gate->command);
}

/* The verdicts are final, and saved, before any profile is taken. */
static void explain(struct gate *gate)
{
    refresh(gate);
    gate->checkpoint.refresh = NULL;
    tr_checkpoint_draft(&gate->checkpoint);
    tr_explain(&gate->paired, (size_t)gate->explained, &gate->comparison);
}

int tr_gate_fail(const struct gate *gate, enum fault fault, const struct error *error)
{
    TR_AUTO(comparison) failure = {.complete = true};
    struct error unwritten;

    tr_strings_add(&failure.missing, error->text);
    if (gate->json && fault == WORK_FAULT && !tr_interrupted() &&
        !tr_output_write(gate->json, tr_write_comparison, &failure, &unwritten))
        tr_say("%s", unwritten.text);
    if (gate->markdown &&
        !tr_output_write(gate->markdown, tr_write_comparison_markdown, &failure, &unwritten))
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

static void announce(const struct paired *paired)
{
    const double worth_saying = 5, slow_pair = 0.1;
    double seconds = paired->planned + tr_linking_seconds(paired, SIZE_MAX);
    TR_AUTOFREE char *cause =
        paired->usual_pair > slow_pair
            ? tr_format(", as each pair of processes takes %.2g s, set-ups included",
                        paired->usual_pair)
            : NULL;

    tr_show_status(NULL);
    if (seconds >= worth_saying && !tr_interrupted())
        tr_say("measuring %zu case%s will take about %s%s", paired->case_count,
               paired->case_count == 1 ? "" : "s", tr_show_duration(seconds).text,
               cause ? cause : "");
}

static void measure(struct gate *gate)
{
    struct progress progress;

    if (gate->sides && gate->paired.planned > 0)
        tr_fit_layouts(&gate->sides->old_side, &gate->sides->new_side, gate->paired.planned);
    tr_warn_of_changed_flags(gate);
    tr_progress_begin(&progress, &gate->checkpoint, &gate->flags.options);
    tr_paired_pilot(&gate->paired);
    announce(&gate->paired);
    tr_paired_run(&gate->paired);
    explain(gate);
    tr_progress_end(&gate->flags.options);
}

int tr_gate_run(struct gate *gate, struct side_program (*sides)[2], size_t count)
{
    struct error error;

    gate->checkpoint.refresh = refresh;
    gate->checkpoint.context = gate;
    gate->paired.rules = &gate->rules;
    gate->paired.rules_path = tr_saved_path(gate->line);
    tr_read_former_gate(gate, sides[0]);
    for (size_t i = 0; i < 2 * count; i++) {
        struct side_program *side = &sides[i / 2][i % 2];

        side->doubtful = side->executables->count && !side->harness &&
                         !tr_is_benchmark(side->executables->items[0]);
        if (side->doubtful &&
            tr_is_google_benchmark(side->built ? side->built : side->executables->items[0]))
            return tr_gate_fail(gate, refuse_google_benchmark(side, &error), &error);
    }

    enum fault fault = tr_paired_open(&gate->paired, sides, count, &gate->line->rest,
                                      &gate->flags.options, &error);

    for (size_t i = 0; i < count; i++) {
        if (gate->paired.programs[i].sides[1].results.case_count) {
            tr_warn_of_filters(&gate->flags);
            break;
        }
    }
    if (!fault)
        measure(gate);

    int code = fault ? tr_gate_fail(gate, fault, &error) : conclude(gate);

    tr_paired_free(&gate->paired);
    return code;
}

/* A request's checkout is its merge with the target, which a clone lacks. */
static char *command_for(const struct command_line *line, const struct sides *sides)
{
    const struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;
    bool committed = old_side->is_commit && new_side->commit && !new_side->dirty;
    TR_AUTO(strings) words = {0};

    if (committed && getenv("TARE_REQUEST_COMMIT") &&
        !tr_same(getenv("TARE_REQUEST_COMMIT"), new_side->commit))
        tr_strings_addf(&words, "git fetch origin %s &&", new_side->commit);
    tr_strings_add(&words, "tare diff");
    if (old_side->is_commit)
        tr_strings_addf(&words, "%.12s", old_side->commit);
    if (committed)
        tr_strings_addf(&words, "%.12s", new_side->commit);
    for (size_t i = 0; i < line->flags.count + line->rest.count; i++) {
        bool is_flag = i < line->flags.count;
        char *given = is_flag ? line->flags.items[i] : line->rest.items[i - line->flags.count];
        TR_AUTOFREE char *quoted = tr_shell_words(TR_WORDS(given));

        if (!is_flag)
            tr_strings_addf(&words, "%s%s", i == line->flags.count ? "-- " : "", quoted);
        else if (!tr_flag_is_among(given, TR_WORDS("json", "markdown", "shard", "cache")))
            tr_strings_addf(&words, *quoted == '\'' ? "--%.*s'%s" : "--%.*s%s",
                            (int)strcspn(given, "=") + 1, given,
                            strchr(quoted, '=') ? strchr(quoted, '=') + 1 : "");
    }
    return tr_strings_join(&words, " ");
}

int tr_gate_sides(struct gate *gate, struct sides *sides)
{
    size_t count = tr_side_program_count(&sides->new_side);
    TR_AUTOFREE struct side_program(*pairs)[2] = tr_alloc(count, sizeof *pairs);

    for (size_t i = 0; i < count; i++) {
        pairs[i][0] = tr_side_program(&sides->old_side, i);
        pairs[i][1] = tr_side_program(&sides->new_side, i);
        if (pairs[i][1].facts)
            tr_context_put(pairs[i][1].facts, "request_commit",
                           tr_copy(getenv("TARE_REQUEST_COMMIT")));
    }
    gate->sides = sides;
    gate->command = command_for(gate->line, sides);
    return tr_gate_run(gate, pairs, count);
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
    TR_AUTO(results) before = {0}, after = {0};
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
    return code;
}
