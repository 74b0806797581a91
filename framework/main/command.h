/* What every command does alike: its help, its messages and its exit code. */
#ifndef TR_MAIN_COMMAND_H
#define TR_MAIN_COMMAND_H

#include "main/flags.h"
#include "os/output.h"
#include "results/outcome.h"

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_REGRESSED = 1, /* or a verdict named in --fail-on */
    EXIT_USAGE = 2,     /* or input that can't be read, or output that can't be written */
    EXIT_UNPROVEN = 3,  /* a case failed, or evidence is missing */
    EXIT_INTERRUPTED = 130
};

/* Says the message and returns the code. */
#define TR_REPORT_ERROR(code, ...) (tr_say(__VA_ARGS__), (code))

/* The same for a fault. After an interrupt every step fails, so it says only why that came. */
int tr_report_fault(enum fault fault, const struct error *error);

int tr_exit_code(enum outcome outcome);

void tr_say_all(const struct strings *messages);

struct command_spec {
    const char *usage, *closing; /* what the help says before and after the flags */
    const struct flag_group *groups;
    int (*run)(void *options, const struct command_line *line);
    bool takes_files; /* one or more, which may also follow "--" */
    /* Fills line->saved and applies it; or NULL. */
    bool (*add_saved)(const struct flag_group *groups, struct command_line *line,
                      struct error *error);
};

/* Parses the command line, then helps or runs. Returns the exit code. */
int tr_run_command(const struct command_spec *spec, void *options, int argc, char **argv);

/* Makes running out of memory exit with 3, and closed standard streams harmless. */
void tr_command_begin(void);

/* Returns `code`; or 2, if that was 0 and what was printed to standard output didn't arrive. */
int tr_command_end(int code);

#endif
