/* `tare time`: a plain run whose cases are commands. */
#include "base/memory.h"
#include "main/bench.h"
#include "tool/commands/commands.h"
#include "tool/commands/harness.h"
#include "tool/sides/tree.h"

struct timing {
    struct bench_request request;
    struct command_flags commands;
};

#define AT(member) offsetof(struct bench_request, member)

static const struct flag own_flags[] = {
    {"json", "FILE", tr_flag_text, AT(json), "write the results there; - is standard output"},
    {"list", NULL, tr_flag_switch, AT(list), "print the cases' names, and run nothing"},
    {"profile", NULL, tr_flag_switch, AT(profile), "also list each command's hot functions"},
    {0},
};

static int run(void *given, const struct command_line *line)
{
    struct timing *timing = given;
    TR_AUTOFREE char *after_dashes = tr_shell_words(TR_WORDS_OF(line->rest));
    struct local_harness harness = {0};
    TR_AUTO(results) results = {0};
    struct error error;
    bool ok = true;

    for (size_t i = 0; ok && i < line->words.count + (line->rest.count > 0); i++)
        ok = tr_command_flags->set(&timing->commands.commands,
                                   i < line->words.count ? line->words.items[i] : after_dashes,
                                   &error);
    ok = ok &&
         (timing->commands.commands.count ||
          TR_FAIL(&error, "time takes one or more commands, each in quotes\n"
                          "  as in: tare time 'gzip -1 < big' 'zstd -1 < big'")) &&
         tr_local_harness_open(&harness, &timing->commands, &timing->request.flags.options, true,
                               &error);
    timing->request.harness = &harness.words;

    int code = ok ? tr_bench_run(&timing->request, &results)
                  : TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);

    tr_local_harness_close(&harness);
    return code;
}

int tr_time_command(int argc, char **argv)
{
    struct timing timing = {.request = {.flags = TR_RUN_FLAGS_DEFAULT, .table = stdout}};
    const struct flag_group groups[] = {
        {"Running", own_flags, &timing.request},
        {"Commands", tr_command_flags + 1, &timing.commands},
        {"Choosing cases", tr_choosing_flags, &timing.request.flags},
        {"Measuring", tr_measuring_flags, &timing.request.flags},
        {0}};
    const struct command_spec spec = {
        "Usage: tare time CMD... [FLAGS] [-- PROGRAM ARGUMENTS]\n\n"
        "Times commands, each given as one word. They alternate, and the second and later get\n"
        "their speed-up over the first.\n",
        "\nExamples:\n"
        "  tare time 'gzip -1 < big' 'zstd -1 < big'\n"
        "  tare time 'xz -T{n} -c big' --parameter n=1,2,4\n"
        "  tare time make --prepare 'make clean' --json make.json\n"
        "\nExit codes: 0 all ran, 2 bad usage, 3 a command failed, 130 interrupted.\n",
        groups,
        run,
        false,
        NULL};
    int code = tr_run_command(&spec, &timing, argc, argv);

    tr_command_flags_free(&timing.commands);
    tr_run_flags_free(&timing.request.flags);
    return code;
}
