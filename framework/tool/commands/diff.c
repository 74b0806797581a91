/* `tare diff`: builds two commits alike, links each in many layouts, and compares them. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/build/sides.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"

enum { DEFAULT_LAYOUTS = 32, MOST_LAYOUTS = 1000 };

struct diff {
    struct builder builder;
    struct gate gate;
};

static const struct flag build_flags[] = {
    {"bench", "PATH", tr_flag_each, offsetof(struct builder, recipe.benches),
     "a benchmark executable, of several; may be repeated"},
    {"configure", "ARG", tr_flag_each, offsetof(struct builder, recipe.configure),
     "an argument for meson setup or cmake; may be repeated"},
    {"build", "CMD", tr_flag_text, offsetof(struct builder, recipe.command),
     "build with this shell command, in place of meson or CMake"},
    {"layouts", "N", tr_flag_count, offsetof(struct builder, layouts),
     "links of each side (default 32); 1 takes them as built"},
    {"cache", "DIR", tr_flag_text, offsetof(struct builder, cache_flag),
     "where builds are kept (default ~/.cache/tare)"},
    {"no-cache", NULL, tr_flag_switch, offsetof(struct builder, rebuild),
     "build both sides afresh, and keep neither"},
    {0},
};

static bool check_usage(const struct builder *builder, const struct strings *words,
                        struct error *error)
{
    if (words->count < 1 || words->count > 2)
        return TR_FAIL(error, "diff takes one or two revisions, as in: tare diff main");
    if (builder->layouts > MOST_LAYOUTS)
        return TR_FAIL(error, "--layouts: the most is %d", MOST_LAYOUTS);
    if (builder->recipe.command && builder->recipe.configure.count)
        return TR_FAIL(error, "--configure is for meson and CMake: put its argument in --build");
    for (size_t i = 0; i < builder->recipe.benches.count; i++)
        if (builder->recipe.benches.items[i][0] == '/')
            return TR_FAIL(error, "--bench: each side is built in a folder of its own, so the path "
                                  "must be relative");
    return true;
}

static int measure(struct gate *gate, const struct sides *sides, const struct strings *arguments)
{
    size_t count = sides->new_side.program_count;
    struct side_program(*pairs)[2] = tr_alloc(count, sizeof *pairs);

    for (size_t i = 0; i < count; i++) {
        pairs[i][0] = tr_side_program(&sides->old_side, i);
        pairs[i][1] = tr_side_program(&sides->new_side, i);
    }

    int code = tr_gate_run(gate, pairs, count, arguments);

    free(pairs);
    return code;
}

static int run(void *given, const struct command_line *line)
{
    struct diff *diff = given;
    char *const *revisions = line->words.items;
    struct sides sides = {0};
    struct error error;
    enum fault fault = USAGE_FAULT;
    int code;

    tr_catch_interrupts(false);
    if (!check_usage(&diff->builder, &line->words, &error) || !tr_gate_prepare(&diff->gate, &error))
        return tr_report_fault(USAGE_FAULT, &error);
    if (tr_repository_open(&diff->builder.repository, &error))
        fault = tr_build_sides(&diff->builder, revisions[0], revisions[1], &sides, &error);
    if (tr_interrupted())
        code = TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted before anything was measured");
    else if (fault)
        code = tr_gate_fail(&diff->gate, fault, &error);
    else
        code = measure(&diff->gate, &sides, &line->rest);
    tr_sides_free(&sides);
    return code;
}

int tr_diff_command(int argc, char **argv)
{
    struct diff diff = {.builder = {.layouts = DEFAULT_LAYOUTS, .progress = tr_say}};
    struct flag_group groups[TR_GATE_GROUPS + 2] = {{"Building", build_flags, &diff.builder}};
    const struct command_spec spec = {
        "Usage: tare diff OLD [NEW] [FLAGS] [-- ARGUMENTS]\n\n"
        "Builds two git revisions and compares their benchmarks. NEW defaults to the working\n"
        "tree, which is copied and never touched. ARGUMENTS go to the benchmark executables.\n",
        "\nExamples:\n"
        "  tare diff main\n"
        "  tare diff v1.2 v1.3 --filter 'decode/*' --markdown summary.md\n"
        "  tare diff main --configure=-Dbenchmarks=true --bench bench/codec --bench bench/io\n"
        "  tare diff HEAD --build 'make bench' --bench bench\n",
        groups, run, false};

    tr_gate_init(&diff.gate, groups + 1);

    int code = tr_run_command(&spec, &diff, argc, argv);

    tr_gate_free(&diff.gate);
    tr_builder_free(&diff.builder);
    return code;
}
