/* `tare compare`: tells executables from files, and compares either kind. */
#include "base/memory.h"
#include "os/child.h"
#include "os/interrupt.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"
#include "tool/commands/harness.h"
#include "tool/commands/saved.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The libraries that an executable finds by itself. Without ldd, none are known. */
static void list_libraries(const char *executable, struct strings *paths)
{
    struct command ldd = {TR_WORDS("ldd", executable), .settings = TR_WORDS("LD_LIBRARY_PATH=")};
    TR_AUTO(strings) lines = {0};

    tr_child_list(&ldd, "\n", &lines);
    for (size_t i = 0; i < lines.count; i++) {
        char *path = strstr(lines.items[i], " => /"), *address = strrchr(lines.items[i], '(');

        if (path && address > path)
            tr_strings_addf(paths, "%.*s", (int)(address - path) - 5, path + 4);
    }
}

/* LD_LIBRARY_PATH comes before an executable's own search path, and could give both sides one copy
 * of a library of which each has its own. */
static void find_own_libraries(const struct strings paths[2], struct strings own[2])
{
    const char *given = getenv("LD_LIBRARY_PATH");
    struct strings found[2] = {{0}};

    for (size_t i = 0; given && *given && i < 2; i++)
        list_libraries(paths[i].items[0], &found[i]);
    for (size_t i = 0; i < found[0].count; i++) {
        for (size_t j = 0; j < found[1].count; j++) {
            const char *a = found[0].items[i], *b = found[1].items[j];

            if (tr_same(tr_base_name(a), tr_base_name(b)) && !tr_same_file(a, b)) {
                tr_strings_add(&own[0], a);
                tr_strings_add(&own[1], b);
            }
        }
    }
    tr_strings_free(&found[0]);
    tr_strings_free(&found[1]);
}

static int compare_programs(struct gate *gate, const struct command_line *line)
{
    char *const *given = line->words.items;
    struct strings paths[2] = {{0}}, libraries[2] = {{0}};
    struct side_program sides[2];

    for (size_t i = 0; i < 2; i++)
        if (access(given[i], X_OK) != 0)
            return TR_REPORT_ERROR(EXIT_USAGE, "%s may not be run\n  allow it with: chmod +x %s",
                                   given[i], given[i]);
    for (size_t i = 0; i < 2; i++)
        tr_strings_addf(&paths[i], "%s%s", strchr(given[i], '/') ? "" : "./", given[i]);
    tr_catch_interrupts(false);
    find_own_libraries(paths, libraries);
    for (size_t i = 0; i < 2; i++)
        sides[i] = (struct side_program){
            .label = given[i], .executables = &paths[i], .libraries = TR_WORDS_OF(libraries[i])};

    int code = tr_gate_run(gate, &sides, 1);

    for (size_t i = 0; i < 2; i++) {
        tr_strings_free(&paths[i]);
        tr_strings_free(&libraries[i]);
    }
    return code;
}

/* Each side is any file or folder, which the commands name as {}. */
static int compare_commands(struct gate *gate, const struct command_line *line,
                            const struct strings *harness)
{
    const struct command_flags *flags = &gate->commands;
    struct strings paths[2] = {{0}};
    struct side_program sides[2];

    for (size_t i = 0; i < flags->commands.count; i++)
        if (!strstr(flags->commands.items[i], "{}") && !tr_steps_hold(flags, "{}"))
            return TR_REPORT_ERROR(EXIT_USAGE,
                                   "--command '%s' is the same on both sides\n"
                                   "  write {} where OLD or NEW belongs, as in: '{} input.txt'",
                                   flags->commands.items[i]);
    tr_catch_interrupts(false);
    for (size_t i = 0; i < 2; i++) {
        const char *given = line->words.items[i];
        TR_AUTOFREE char *folder = realpath(".", NULL);
        TR_AUTOFREE char *path = tr_path(folder ? folder : ".", given);

        tr_strings_add(&paths[i], path);
        sides[i] =
            (struct side_program){.label = given, .executables = &paths[i], .harness = harness};
    }

    int code = tr_gate_run(gate, &sides, 1);

    tr_strings_free(&paths[0]);
    tr_strings_free(&paths[1]);
    return code;
}

static int compare(void *given, const struct command_line *line)
{
    struct gate *gate = given;
    struct local_harness harness = {0};
    struct error error;

    if (line->words.count != 2)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "compare takes two files or two executables, not %zu\n"
                               "  tare compare OLD NEW",
                               line->words.count);

    char *const *words = line->words.items;
    bool programs = tr_is_program(words[0]);

    for (size_t i = 0; i < 2; i++)
        if (!tr_same(words[i], "-") && access(words[i], F_OK) != 0)
            return TR_REPORT_ERROR(EXIT_USAGE, "%s: %s", words[i], strerror(errno));
    if (!gate->commands.commands.count && programs != tr_is_program(words[1]))
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "%s is an executable and %s is not\n"
                               "  give two executables, or run that one with --json first",
                               words[!programs], words[programs]);

    int code =
        !tr_local_harness_open(&harness, &gate->commands, &gate->flags.options, false, &error) ||
                !tr_gate_prepare(gate, line, &error)
            ? TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text)
        : harness.words.count ? compare_commands(gate, line, &harness.words)
        : programs            ? compare_programs(gate, line)
                              : tr_gate_files(gate, words[0], words[1]);

    tr_local_harness_close(&harness);
    return code;
}

int tr_compare_command(int argc, char **argv)
{
    struct gate gate;
    struct flag_group groups[TR_GATE_GROUPS + 1] = {{0}};
    const struct command_spec spec = {
        "Usage: tare compare OLD NEW [FLAGS] [-- ARGUMENTS]\n\n"
        "Given two benchmark executables, runs them side by side, which cancels the machine's "
        "noise.\n"
        "Given two results files, tare's or Google Benchmark's, allows for the drift between "
        "them.\n"
        "With --command, OLD and NEW are any files, and {} in the command is each in turn.\n",
        "\nExamples:\n"
        "  tare compare old/bench new/bench --threshold 1% --time 3\n"
        "  tare compare old.json new.json --threshold '@sort/*=10%' --fail-on removed\n"
        "  tare compare old/bench new/bench --metric callgrind.instructions\n"
        "  tare compare old/lua new/lua --command '{} fib.lua'\n"
        "\nExit codes: 0 passed, 1 a regression, 2 bad usage or input, 3 a case failed or evidence "
        "is\n"
        "missing, 130 interrupted.\n",
        groups,
        compare,
        false,
        tr_add_harmless_flags};

    tr_gate_init(&gate, groups);

    int code = tr_run_command(&spec, &gate, argc, argv);

    tr_gate_free(&gate);
    return code;
}
