/* How library code hands a failure to the command line: false, and a message for a person. */
#ifndef TR_BASE_ERROR_H
#define TR_BASE_ERROR_H

#include <tare/base.h>

/* The thing and the cause on the first line; the cure, if there is one, indented below it. */
struct error {
    char text[4096];
};

/* The arguments may include error->text, to put a place in front of it. */
void tr_error_set(struct error *error, const char *format, ...) TARE_PRINTF_(2, 3);

/* For `return TR_FAIL(error, ...)`. A macro, so that analysers see that it is false. */
#define TR_FAIL(...) (tr_error_set(__VA_ARGS__), false)

/* For work that can fail in two ways: what was asked for can't be used, or the work went wrong. */
enum fault { NO_FAULT, USAGE_FAULT, WORK_FAULT };
#define TR_FAULT(fault, ...) (tr_error_set(__VA_ARGS__), (fault))

#endif
