/* The `tare` program: picks a command. */
#include "base/memory.h"
#include "base/text.h"
#include "tool/commands/commands.h"
#include "tool/harness/serve.h"
#include "tool/sides/stand_in.h"

#include <jansson.h>
#include <stdio.h>

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} commands[] = {
    {"compare", tr_compare_command, "compare two benchmark executables, or two results files"},
    {"diff", tr_diff_command, "build two commits and compare them"},
    {"bisect", tr_bisect_command, "find the commit that made a case slower or faster"},
    {"run", tr_run_commits_command, "build and measure commits, and write a results file for each"},
    {"time", tr_time_command, "time any commands, and compare them"},
    {"report", tr_report_command, "write an HTML page for a run, a comparison or a history"},
    {"export", tr_export_command, "convert a file for other tools"},
    {"merge", tr_merge_command, "join the shards of a run or a comparison"},
    {"doctor", tr_doctor_command, "show what can be measured here, and how noisy the machine is"},
};

static void help(FILE *stream)
{
    fputs("Usage: tare COMMAND [ARGUMENTS]\n\nCommands:\n", stream);
    for (size_t i = 0; i < TR_COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].help);
    fputs("\nExamples:\n"
          "  tare diff main                       did my changes slow anything down?\n"
          "  tare bisect v1.2 main                which commit did?\n"
          "  tare compare old.json new.json       compare two stored runs\n"
          "  tare time 'gzip < big' 'zstd < big'  which command is faster?\n"
          "  tare report run.json --html run.html\n"
          "\n`tare COMMAND --help` gives a command's flags, and `tare --version` the version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    const char *names[TR_COUNT(commands) + 1] = {0};
    struct error error;

    if (argc < 2) {
        help(stderr);
        return EXIT_USAGE;
    }
    if (tr_same(argv[1], "--help") || tr_same(argv[1], "-h") || tr_same(argv[1], "help")) {
        help(stdout);
        return EXIT_PASSED;
    }
    if (tr_same(argv[1], "--version")) {
        puts("tare " TARE_VERSION);
        return EXIT_PASSED;
    }
    if (tr_same(argv[1], TR_STAND_IN_FLAG))
        return tr_stand_in_command(argc - 1, argv + 1);
    if (tr_same(argv[1], TR_HARNESS_FLAG) || tr_same(argv[1], TR_FEATURES_FLAG))
        return tr_harness_command(argc, argv);
    for (size_t i = 0; i < TR_COUNT(commands); i++) {
        if (tr_same(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
        names[i] = commands[i].name;
    }
    tr_fail_unknown(&error, "command", argv[1], names, "--help lists the commands");
    return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
}

/* jansson's parser misreads its input after a failed allocation, so it must never see one. */
static void *allocate(size_t size)
{
    return tr_resize(NULL, size, 1);
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate, free);
    tr_command_begin();
    return tr_command_end(dispatch(argc, argv));
}
