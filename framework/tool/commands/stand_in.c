/* What the script of a stand-in compiler calls. It prints the shell command that remains. */
#include "tool/sides/stand_in.h"

#include "os/interrupt.h"
#include "tool/commands/commands.h"
#include "tool/sides/tree.h"

#include <stdlib.h>

int tr_stand_in_command(int argc, char **argv)
{
    struct strings rest = {0};
    struct text messages = {0};
    struct error error;

    if (argc <= STAND_IN_WORDS)
        return TR_REPORT_ERROR(EXIT_USAGE, "%s is for the builds that tare runs", argv[0]);
    /* The compilers that it starts have groups of their own, and must end with it. */
    tr_catch_interrupts(false);

    bool ok = tr_stand_in(argv + 1, &rest, &messages, &error);
    char *command = tr_shell_words(TR_WORDS_OF(rest));

    fputs(messages.data ? messages.data : "", stderr);
    printf("%s%s\n", rest.count ? "exec " : "", command);
    free(command);
    tr_text_free(&messages);
    tr_strings_free(&rest);
    if (tr_interrupted())
        return EXIT_INTERRUPTED;
    return ok ? EXIT_PASSED : TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
}
