/* What the script of a stand-in compiler calls. */
#include "tool/sides/stand_in.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/commands/commands.h"
#include "tool/sides/compilers.h"

#include <stdlib.h>

static bool adopt(char *const *given, struct error *error)
{
    const char *path = given[STAND_IN_WORDS], *words = path ? given[STAND_IN_WORDS + 1] : NULL;
    struct installation installation = {given[STAND_IN_SITE], given[STAND_IN_CASES], NULL};
    TR_AUTOFREE char *stand_in =
        words ? tr_compilers_adopt(&installation, path, words, error) : NULL;

    return stand_in && fputs(stand_in, stdout) >= 0;
}

int tr_stand_in_command(int argc, char **argv)
{
    struct error error = {""};

    if (argc <= STAND_IN_WORDS)
        return TR_REPORT_ERROR(EXIT_USAGE, "%s is for the builds that tare runs", argv[0]);
    /* The compilers that it starts have groups of their own, and must end with it. */
    tr_catch_interrupts(false);
    if ((tr_same(argv[1 + STAND_IN_NAME], TR_ADOPTER) ? adopt : tr_stand_in)(argv + 1, &error))
        return EXIT_PASSED;
    return *error.text ? TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text) : EXIT_FAILURE;
}
