/* Starts and ends commands. */
#include "main/command.h"

#include "base/memory.h"
#include "os/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int tr_report_fault(enum fault fault, const struct error *error)
{
    if (tr_why_abandoned())
        return TR_REPORT_ERROR(EXIT_UNPROVEN, "%s", tr_why_abandoned());
    if (tr_interrupted())
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted");
    return TR_REPORT_ERROR(fault == USAGE_FAULT ? EXIT_USAGE : EXIT_UNPROVEN, "%s", error->text);
}

int tr_exit_code(enum outcome outcome)
{
    return outcome == OUTCOME_PASSED      ? EXIT_PASSED
           : outcome == OUTCOME_REGRESSED ? EXIT_REGRESSED
                                          : EXIT_UNPROVEN;
}

void tr_say_all(const struct strings *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        tr_say("%s", messages->items[i]);
}

int tr_run_command(const struct command_spec *spec, void *options, int argc, char **argv)
{
    struct command_line line;
    struct error error;
    bool parsed = tr_flags_read(spec->groups, argc, argv, &line, &error) &&
                  (line.help || !spec->add_saved || spec->add_saved(spec->groups, &line, &error)) &&
                  tr_flags_apply(spec->groups, &line, &error);
    int code = EXIT_PASSED;

    if (spec->takes_files)
        tr_strings_add_all(&line.words, TR_WORDS_OF(line.rest));
    if (!parsed) {
        code = TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    } else if (line.help) {
        fputs(spec->usage, stdout);
        tr_flags_help(stdout, spec->groups);
        fputs(spec->closing, stdout);
    } else if (spec->takes_files && !line.words.count) {
        code = TR_REPORT_ERROR(EXIT_USAGE, "no file was given\n  `tare %s --help` has examples",
                               argv[0]);
    } else {
        code = spec->run(options, &line);
    }
    tr_command_line_free(&line);
    return code;
}

void tr_command_begin(void)
{
    tr_on_out_of_memory(EXIT_UNPROVEN);
    /* Otherwise the next file opened would take the stream's place. Writes to this one fail. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            break;
}

int tr_command_end(int code)
{
    errno = 0;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || code != EXIT_PASSED)
        return code;
    return TR_REPORT_ERROR(EXIT_USAGE, "can't write standard output: %s",
                           errno ? strerror(errno) : "it is closed or full");
}
