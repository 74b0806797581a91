/* How commands end: the exit codes, and messages on standard error. */
#ifndef TR_MAIN_STATUS_H
#define TR_MAIN_STATUS_H

#include "base/error.h"

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_REGRESSED = 1, /* or a verdict named in --fail-on */
    EXIT_USAGE = 2,     /* or input that can't be read, or output that can't be written */
    EXIT_UNPROVEN = 3,  /* a case failed, or evidence is missing */
    EXIT_INTERRUPTED = 130
};

/* Prints "tare: " and the message, with anything that could drive a terminal spelled out. */
void tr_say(const char *format, ...) TARE_PRINTF_(1, 2);

/* Says the message and returns `code`. */
int tr_report_error(enum exit_code code, const char *format, ...) TARE_PRINTF_(2, 3);

/* Says so, and exits with 3. */
void tr_exit_out_of_memory(void);

/* Makes running out of memory end that way, and closed standard streams harmless. */
void tr_command_begin(void);

/* Returns `code`; or 2, if that was 0 and what was printed to standard output didn't arrive. */
int tr_command_end(int code);

#endif
