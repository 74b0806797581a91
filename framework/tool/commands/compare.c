/* `tare compare`: tells executables from files, and compares either kind. */
#include "base/memory.h"
#include "main/status.h"
#include "os/interrupt.h"
#include "tool/commands/commands.h"
#include "tool/commands/gate.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void help(const struct flag_group *groups)
{
    puts("Usage: tare compare OLD NEW [FLAGS] [-- ARGUMENTS]\n\n"
         "Given two benchmark executables, runs them side by side, which cancels the machine's "
         "noise.\n"
         "Given two results files, tare's or Google Benchmark's, allows for the drift between "
         "them.");
    tr_flags_help(stdout, groups);
    puts("\nExamples:\n"
         "  tare compare old/bench new/bench --threshold 1% --time 3\n"
         "  tare compare old.json new.json --threshold '@sort/*=10%' --fail-on removed\n"
         "  tare compare old/bench new/bench --metric callgrind.instructions\n"
         "\nExit codes: 0 passed, 1 a regression, 2 bad usage or input, 3 a case failed or "
         "evidence is\n"
         "missing, 130 interrupted.");
}

/* By its first bytes: downloads lose the permission to run, and some file systems give it to all.
 */
static bool is_program(const char *path)
{
    static const char *const magics[] = {"\177ELF", "#!", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"};
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "rb") : NULL;
    char start[5] = "";
    bool found = false;

    if (file && fread(start, 1, sizeof start - 1, file) > 0)
        for (size_t i = 0; i < TR_COUNT(magics); i++)
            found |= tr_starts_with(start, magics[i]);
    if (file)
        fclose(file);
    return found;
}

static int compare_programs(struct gate *gate, const struct command_line *line)
{
    struct strings paths[2] = {{0}};
    struct side_executables sides[2];
    int code = EXIT_PASSED;

    for (size_t i = 0; i < 2; i++) {
        const char *given = line->words.items[i];
        char *path = tr_format("%s%s", strchr(given, '/') ? "" : "./", given);

        if (code == EXIT_PASSED && access(path, X_OK) != 0)
            code = tr_report_error(EXIT_USAGE, "%s may not be run\n  allow it with: chmod +x %s",
                                   given, given);
        tr_strings_add(&paths[i], path);
        sides[i] = (struct side_executables){.label = given, .executables = &paths[i]};
        free(path);
    }
    if (code == EXIT_PASSED) {
        tr_catch_interrupts(false);
        code = tr_gate_run(gate, &sides[0], &sides[1], &line->rest);
    }
    tr_strings_free(&paths[0]);
    tr_strings_free(&paths[1]);
    return code;
}

static int compare(struct gate *gate, const struct command_line *line)
{
    struct error error;

    if (line->words.count != 2)
        return tr_report_error(EXIT_USAGE,
                               "compare takes two files or two executables, not %zu\n"
                               "  tare compare OLD NEW",
                               line->words.count);

    char *const *words = line->words.items;
    bool programs = is_program(words[0]);

    for (size_t i = 0; i < 2; i++)
        if (!tr_same(words[i], "-") && access(words[i], F_OK) != 0)
            return tr_report_error(EXIT_USAGE, "%s: %s", words[i], strerror(errno));
    if (programs != is_program(words[1]))
        return tr_report_error(EXIT_USAGE,
                               "%s is an executable and %s is not\n"
                               "  give two executables, or run that one with --json first",
                               words[!programs], words[programs]);
    if (!tr_gate_prepare(gate, &error))
        return tr_report_error(EXIT_USAGE, "%s", error.text);
    return programs ? compare_programs(gate, line) : tr_gate_files(gate, words[0], words[1]);
}

int tr_compare_command(int argc, char **argv)
{
    struct gate *gate = tr_gate_new();
    struct flag_group groups[TR_GATE_GROUPS + 1] = {{0}};
    struct command_line line;
    struct error error;
    int code = EXIT_PASSED;

    tr_gate_flags(gate, groups);
    if (!tr_flags_parse(groups, argc, argv, &line, &error))
        code = tr_report_error(EXIT_USAGE, "%s", error.text);
    else if (line.help)
        help(groups);
    else
        code = compare(gate, &line);
    tr_command_line_free(&line);
    tr_gate_free(gate);
    return code;
}
