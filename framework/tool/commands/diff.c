/* `tare diff`: builds two commits alike, links each in many layouts, and compares them. */
#include "base/memory.h"
#include "base/random.h"
#include "main/status.h"
#include "os/child.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "tool/build/side.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"

#include <unistd.h>

enum { DEFAULT_LAYOUTS = 32, MOST_LAYOUTS = 1000 };

static const struct flag build_flags[] = {
    {"bench", "PATH", tr_flag_text, offsetof(struct diff, recipe.bench),
     "the benchmark executable, if the build makes several"},
    {"configure", "ARG", tr_flag_each, offsetof(struct diff, recipe.configure),
     "an argument for meson setup or cmake; may be repeated"},
    {"build", "CMD", tr_flag_text, offsetof(struct diff, recipe.command),
     "build with this shell command, in place of meson or CMake"},
    {"layouts", "N", tr_flag_count, offsetof(struct diff, layouts),
     "links of each side (default 32); 1 takes them as built"},
    {"cache", "DIR", tr_flag_text, offsetof(struct diff, cache_flag),
     "where builds are kept (default ~/.cache/tare)"},
    {"no-cache", NULL, tr_flag_switch, offsetof(struct diff, rebuild),
     "build both sides afresh, and keep neither"},
    {0},
};

static int help(const struct flag_group *groups)
{
    fputs("Usage: tare diff OLD [NEW] [FLAGS] [-- ARGUMENTS]\n\n"
          "Builds two git revisions and compares their benchmarks. NEW defaults to the working\n"
          "tree, which is copied and never touched. ARGUMENTS go to the benchmark executables.\n",
          stdout);
    tr_flags_help(stdout, groups);
    fputs("\nExamples:\n"
          "  tare diff main\n"
          "  tare diff v1.2 v1.3 --filter 'decode/*' --markdown summary.md\n"
          "  tare diff main --configure=-Dbenchmarks=true --bench bench/codec\n"
          "  tare diff HEAD --build 'make bench' --bench bench\n",
          stdout);
    return EXIT_PASSED;
}

static bool check_usage(const struct diff *diff, const struct strings *words, struct error *error)
{
    if (words->count < 1 || words->count > 2)
        return TR_FAIL(error, "diff takes one or two revisions, as in: tare diff main");
    if (diff->layouts > MOST_LAYOUTS)
        return TR_FAIL(error, "--layouts: the most is %d", MOST_LAYOUTS);
    if (diff->recipe.command && diff->recipe.configure.count)
        return TR_FAIL(error, "--configure is for meson and CMake: put its argument in --build");
    if (diff->recipe.bench && diff->recipe.bench[0] == '/')
        return TR_FAIL(error, "--bench: each side is built in a folder of its own, so the path "
                              "must be relative");
    return true;
}

static bool resolve(const struct diff *diff, struct diff_side *side, const char *revision,
                    struct error *error)
{
    side->label = revision ? revision : "the working tree";
    if (revision)
        side->commit = tr_git_resolve(&diff->repository, revision, error);
    return !revision || side->commit;
}

static bool open_cache(struct diff *diff, struct error *error)
{
    /* Fresh layouts each time, so that a second run is a second opinion. */
    diff->random = tr_random_stream((uint64_t)(tr_seconds() * 1e9), (uint64_t)getpid());
    diff->cache = tr_cache_open(diff->cache_flag, error);
    return diff->cache &&
           tr_cache_entry_open(diff->cache, tr_random(&diff->random), &diff->scratch, error);
}

/* A speed-up on main since the branch left it would read as the branch's regression. */
static void note_divergence(const struct diff *diff, const struct diff_side *old_side)
{
    char *base =
        tr_git(diff->repository.root, TR_WORDS("git", "merge-base", old_side->commit, "HEAD"));

    if (base && !tr_same(base, old_side->commit))
        tr_say("%s has commits that the working tree lacks\n"
               "  for your own changes alone: tare diff %.12s",
               old_side->label, base);
    free(base);
}

static int prepare_sides(struct diff *diff, struct diff_side *old_side, struct diff_side *new_side)
{
    if (!new_side->commit)
        note_divergence(diff, old_side);
    tr_compilers_find(&diff->compilers);

    int code = tr_side_build(diff, new_side, NULL);

    code = code ? code : tr_side_build(diff, old_side, new_side);
    if (code)
        return code;
    /* Nothing will be measured: the new side's cases are only listed. */
    if (!old_side->program)
        diff->layouts = 1;
    if (diff->layouts > 1)
        tr_say("linking %s in %zu layouts a side", new_side->program, (size_t)diff->layouts);
    code = tr_side_link(diff, new_side);
    code = code ? code : tr_side_link(diff, old_side);
    if (!code && (old_side->layouts.by_file || new_side->layouts.by_file))
        tr_say("layouts move only whole object files: moving each function takes nm, and GNU ld "
               "or lld");
    return code;
}

static struct side_executables executables_of(const struct diff_side *side)
{
    return (struct side_executables){
        side->label, &side->layouts.executables,
        tr_exists(side->site.here, "") ? side->site.here : side->site.project, side->commit, false};
}

static int compare_sides(const struct diff *diff, struct gate *gate, const struct diff_side *sides,
                         const struct strings *arguments)
{
    const char *root = diff->repository.root;
    struct side_executables old_side = executables_of(&sides[0]),
                            new_side = executables_of(&sides[1]);
    char *head = NULL, *changes = NULL;

    if (!new_side.commit) {
        head = tr_git(root, TR_WORDS("git", "rev-parse", "HEAD"));
        changes = tr_git(root, TR_WORDS("git", "status", "--porcelain"));
        new_side.commit = head;
        new_side.dirty = !tr_same(changes, "");
    }

    int code = tr_gate_run(gate, &old_side, &new_side, arguments);

    free(changes);
    free(head);
    return code;
}

static int run(struct diff *diff, struct gate *gate, const struct command_line *line)
{
    struct diff_side sides[] = {{.name = "old"}, {.name = "new"}};
    struct error error;
    int code = EXIT_USAGE;

    tr_catch_interrupts(false);
    if (check_usage(diff, &line->words, &error) && tr_gate_prepare(gate, &error) &&
        tr_repository_open(&diff->repository, &error) &&
        resolve(diff, &sides[0], line->words.items[0], &error) &&
        resolve(diff, &sides[1], line->words.items[1], &error) && open_cache(diff, &error))
        code = prepare_sides(diff, &sides[0], &sides[1]);
    else if (!tr_interrupted())
        tr_say("%s", error.text);

    if (tr_interrupted())
        code = tr_report_error(EXIT_INTERRUPTED, "interrupted before anything was measured");
    else if (code == EXIT_PASSED)
        code = compare_sides(diff, gate, sides, &line->rest);

    tr_cache_entry_close(&diff->scratch);
    if (diff->cache)
        tr_cache_trim(diff->cache);
    tr_diff_side_free(&sides[0]);
    tr_diff_side_free(&sides[1]);
    return code;
}

int tr_diff_command(int argc, char **argv)
{
    struct diff diff = {.layouts = DEFAULT_LAYOUTS};
    struct gate *gate = tr_gate_new();
    struct flag_group groups[TR_GATE_GROUPS + 2] = {{"Building", build_flags, &diff}};
    struct command_line line;
    struct error error;

    tr_gate_flags(gate, groups + 1);

    int code = !tr_flags_parse(groups, argc, argv, &line, &error)
                   ? tr_report_error(EXIT_USAGE, "%s", error.text)
               : line.help ? help(groups)
                           : run(&diff, gate, &line);

    tr_command_line_free(&line);
    tr_gate_free(gate);
    tr_strings_free(&diff.recipe.configure);
    tr_repository_free(&diff.repository);
    tr_compilers_free(&diff.compilers);
    free(diff.cache);
    return code;
}
