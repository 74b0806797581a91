/* `tare diff`: builds two commits alike, links each in many layouts, and compares them. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/commands/build_flags.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"
#include "tool/commands/saved.h"
#include "tool/sides/copies.h"
#include "tool/sides/tree.h"

struct diff {
    struct builder builder;
    struct gate gate;
};

static bool sides_vary(const struct builder *builder)
{
    for (size_t i = 0; i < 2; i++)
        if (builder->variations[i].variables.count || builder->variations[i].configure.count)
            return true;
    return false;
}

/* Once for each set of lines, and only while the file says nothing of building. */
static void offer_lines(const struct builder *builder, const struct command_line *line)
{
    const struct flag_group building[] = {
        {"", tr_build_flags, NULL}, {"", tr_command_flags, NULL}, {0}};
    TR_AUTOFREE char *arguments = tr_shell_words(TR_WORDS_OF(line->rest));
    TR_AUTO(text) lines = {0};
    bool has_some = false;

    for (size_t i = 0; i < line->saved.count; i++)
        has_some |= tr_flag_find(building, line->saved.items[i], NULL) ||
                    tr_starts_with(line->saved.items[i], "args=");
    for (size_t i = 0; i < line->flags.count; i++) {
        TR_AUTOFREE char *own = tr_saved_line(line->flags.items[i]);

        if (tr_flag_find(building, line->flags.items[i], NULL) &&
            !tr_flag_is_among(line->flags.items[i], TR_WORDS("cache", "no-cache", "suite")))
            tr_text_addf(&lines, "\n    %s", own);
    }
    tr_text_addf(&lines, "%s%s", *arguments ? "\n    args " : "", arguments);

    TR_AUTOFREE char *mark = tr_cache_path(&builder->cache, "offered", lines.data);

    if (lines.length && !has_some && !tr_exists(mark, "")) {
        tr_say("to need no flags next time, save these lines in %s:%s", tr_saved_path(line),
               lines.data);
        tr_write_file(mark, "", 0644, NULL);
    }
}

static int run(void *given, const struct command_line *line)
{
    struct diff *diff = given;
    const char *old_revision = line->words.count > 0 ? line->words.items[0] : NULL;
    const char *new_revision = line->words.count > 1 ? line->words.items[1] : NULL;
    struct sides sides = {0};
    struct error error;
    enum fault fault = USAGE_FAULT;
    int code;

    tr_catch_interrupts(false);
    if (diff->builder.from_last && old_revision)
        return TR_REPORT_ERROR(EXIT_USAGE, "--last is the old side, so give no revision");
    old_revision = diff->builder.from_last ? TR_LAST : old_revision;
    if ((!old_revision && !sides_vary(&diff->builder)) || line->words.count > 2)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "diff takes one or two revisions, as in: tare diff main");
    if (!tr_check_build_flags(&diff->builder, &diff->gate.commands, &diff->gate.flags.options,
                              &error) ||
        !tr_gate_prepare(&diff->gate, line, &error))
        return tr_report_fault(USAGE_FAULT, &error);
    if (tr_repository_open(&diff->builder.repository, &error))
        fault = tr_build_sides(&diff->builder, old_revision, new_revision, &sides, &error);
    if (tr_interrupted())
        code = TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted before anything was measured");
    else if (fault)
        code = tr_gate_fail(&diff->gate, fault, &error);
    else
        code = tr_gate_sides(&diff->gate, &sides);
    if (diff->gate.comparison.complete) {
        tr_keep_as_last(&diff->builder, &sides.new_side);
        fflush(stdout);
        offer_lines(&diff->builder, line);
    }
    tr_sides_free(&sides);
    return code;
}

int tr_diff_command(int argc, char **argv)
{
    struct diff diff = {.builder = tr_default_builder()};
    struct flag_group groups[TR_GATE_GROUPS + 3] = {
        {"Building", tr_build_flags, &diff.builder},
        {"Building the sides differently", tr_side_flags, &diff.builder}};
    const struct command_spec spec = {
        "Usage: tare diff OLD [NEW] [FLAGS] [-- ARGUMENTS]\n\n"
        "Builds two git revisions and compares their benchmarks. NEW defaults to the working\n"
        "tree, which is copied and never touched. ARGUMENTS go to the benchmark executables.\n"
        "If the sides are built differently, OLD defaults to the working tree too.\n"
        "Any flag may be a line of .tare-gate, without its dashes.\n",
        "\nExamples:\n"
        "  tare diff main\n"
        "  tare diff --last --filter decode/4096\n"
        "  tare diff v1.2 v1.3 --filter 'decode/*' --markdown summary.md\n"
        "  tare diff main --configure=-Dbenchmarks=true --bench bench/codec --bench bench/io\n"
        "  tare diff main --preset release --target codec_bench\n"
        "  tare diff HEAD --build 'make bench' --bench bench\n"
        "  tare diff main --build make --command './lua bench/fib.lua'\n"
        "  tare diff v1.0 --suite bench --suite meson.build\n"
        "  tare diff --old-env CC=gcc --new-env CC=clang\n",
        groups,
        run,
        false,
        tr_add_saved_flags};

    tr_gate_init(&diff.gate, groups + 2);

    int code = tr_run_command(&spec, &diff, argc, argv);

    tr_gate_free(&diff.gate);
    tr_builder_free(&diff.builder);
    return code;
}
