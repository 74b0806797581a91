/* `tare compare`: tells executables from files, and compares either kind. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/build/tree.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int compare_programs(struct gate *gate, const struct command_line *line)
{
    struct strings paths[2] = {{0}};
    struct side_program sides[2];
    int code = EXIT_PASSED;

    for (size_t i = 0; i < 2; i++) {
        const char *given = line->words.items[i];

        if (code == EXIT_PASSED && access(given, X_OK) != 0)
            code = TR_REPORT_ERROR(EXIT_USAGE, "%s may not be run\n  allow it with: chmod +x %s",
                                   given, given);
        tr_strings_addf(&paths[i], "%s%s", strchr(given, '/') ? "" : "./", given);
        sides[i] = (struct side_program){.label = given, .executables = &paths[i]};
    }
    if (code == EXIT_PASSED) {
        tr_catch_interrupts(false);
        code = tr_gate_run(gate, sides, &line->rest);
    }
    tr_strings_free(&paths[0]);
    tr_strings_free(&paths[1]);
    return code;
}

static int compare(void *gate, const struct command_line *line)
{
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
    if (programs != tr_is_program(words[1]))
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "%s is an executable and %s is not\n"
                               "  give two executables, or run that one with --json first",
                               words[!programs], words[programs]);
    if (!tr_gate_prepare(gate, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    return programs ? compare_programs(gate, line) : tr_gate_files(gate, words[0], words[1]);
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
        "them.\n",
        "\nExamples:\n"
        "  tare compare old/bench new/bench --threshold 1% --time 3\n"
        "  tare compare old.json new.json --threshold '@sort/*=10%' --fail-on removed\n"
        "  tare compare old/bench new/bench --metric callgrind.instructions\n"
        "\nExit codes: 0 passed, 1 a regression, 2 bad usage or input, 3 a case failed or evidence "
        "is\n"
        "missing, 130 interrupted.\n",
        groups, compare, false};

    tr_gate_init(&gate, groups);

    int code = tr_run_command(&spec, &gate, argc, argv);

    tr_gate_free(&gate);
    return code;
}
