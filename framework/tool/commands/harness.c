/* The command line of a harness: writing it, and reading it. */
#include "tool/commands/harness.h"

#include "base/memory.h"
#include "os/features.h"
#include "os/files.h"
#include "tool/commands/commands.h"
#include "tool/harness/serve.h"
#include "worker/serve.h"

#include <string.h>
#include <unistd.h>

bool tr_local_harness_open(struct local_harness *harness, const struct command_flags *flags,
                           const struct run_options *options, bool variants, struct error *error)
{
    for (size_t i = 0; i < flags->commands.count; i++)
        if (strstr(flags->commands.items[i], "{build}"))
            return TR_FAIL(error, "{build} is for tare diff, bisect and run, which build");
    if (!tr_harness_words(flags, options, &harness->words, error))
        return false;
    if (!harness->words.count)
        return true;
    if (!(harness->state = tr_temporary_file()))
        return TR_FAIL(error, "can't write a file in TMPDIR");
    tr_strings_addf(&harness->words, "--state=%s", harness->state);
    tr_strings_add_all(&harness->words, variants ? TR_WORDS("--variants", "--") : TR_WORDS("--"));
    return true;
}

void tr_local_harness_close(struct local_harness *harness)
{
    if (harness->state)
        unlink(harness->state);
    free(harness->state);
    tr_strings_free(&harness->words);
}

#define AT(member) offsetof(struct harness, member)

static const struct flag side_flags[] = {
    {"state", "FILE", tr_flag_text, AT(state), ""},
    {"copy", "DIR", tr_flag_text, AT(copy), ""},
    {"build", "DIR", tr_flag_text, AT(build), ""},
    {"variants", NULL, tr_flag_switch, AT(variants), ""},
    {0},
};

static int serve(void *given, const struct command_line *line)
{
    struct harness *harness = given;
    int socket = tr_runner_socket();

    if (socket < 0 || !line->rest.count || !harness->flags.commands.count)
        return TR_REPORT_ERROR(EXIT_USAGE, TR_HARNESS_FLAG " is for tare's own use");
    for (size_t i = 0; i + 1 < line->rest.count; i++)
        tr_strings_add(&harness->launcher, line->rest.items[i]);
    harness->file = line->rest.items[line->rest.count - 1];
    tr_harness_serve(harness, socket);
    return EXIT_PASSED;
}

int tr_harness_command(int argc, char **argv)
{
    struct harness harness = {.self = argv[0]};
    const struct flag_group groups[] = {
        {"", tr_command_flags, &harness.flags}, {"", side_flags, &harness}, {0}};

    if (tr_same(argv[1], TR_FEATURES_FLAG)) {
        TR_AUTOFREE char *features = tr_features_beyond(NULL);

        puts(features ? features : "");
        return EXIT_PASSED;
    }

    int code = tr_run_command(&(struct command_spec){"", "", groups, serve, false, NULL}, &harness,
                              argc - 1, argv + 1);

    tr_strings_free(&harness.launcher);
    tr_command_flags_free(&harness.flags);
    return code;
}
