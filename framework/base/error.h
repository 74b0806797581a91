/* How library code hands a failure to the command line: false, and a message for a person. */
#ifndef TR_BASE_ERROR_H
#define TR_BASE_ERROR_H

#include <tare/base.h>

/* For an executable or a plugin that speaks another protocol, or has other structs. */
#define TR_OTHER_RELEASE                                                                           \
    "it was built with another release of tare than this one, " TARE_VERSION "\n"                  \
    "  rebuild it; or, where a commit carries an older tare, give it today's with --suite"

/* The thing and the cause on the first line; the cure, if there is one, indented below it. */
struct error {
    char text[4096];
};

/* The arguments may include error->text, to put a place in front of it. A function that only sets
 * its error, and never reads it, may be given NULL. */
void tr_error_set(struct error *error, const char *format, ...) TARE_PRINTF_(2, 3);

/* For `return TR_FAIL(error, ...)`. A macro, so that analysers see that it is false. */
#define TR_FAIL(...) (tr_error_set(__VA_ARGS__), false)

/* For work that can fail in two ways: what was asked for can't be used, or the work went wrong. */
enum fault { NO_FAULT, USAGE_FAULT, WORK_FAULT };
#define TR_FAULT(fault, ...) (tr_error_set(__VA_ARGS__), (fault))

#endif
