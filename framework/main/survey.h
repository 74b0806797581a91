/* What every command says when a benchmark executable can't be used. */
#ifndef TR_MAIN_SURVEY_H
#define TR_MAIN_SURVEY_H

#include "main/status.h"
#include "os/interrupt.h"
#include "runner/program.h"

/* Surveys the program, and returns the exit code if it has no cases to offer. `label` may be NULL.
 */
static inline int tr_survey_or_explain(struct program *program, const char *label)
{
    struct error error;

    if (tr_program_survey(program, &error)) {
        if (program->results.case_count)
            return EXIT_PASSED;
        tr_error_set(
            &error,
            "nothing registered: no BENCHMARK is linked in\n"
            "  cases in a static archive are dropped by the linker: use meson's link_whole,\n"
            "  a CMake OBJECT library, or -Wl,--whole-archive");
    } else if (tr_interrupted()) {
        return tr_report_error(EXIT_INTERRUPTED, "interrupted");
    }

    const struct connection *connection = &program->supervisor;
    bool unusable = connection->refused || (label && !connection->greeted);

    return tr_report_error(unusable ? EXIT_USAGE : EXIT_UNPROVEN, "%s%s%s", label ? label : "",
                           label ? ": " : "", error.text);
}

#endif
