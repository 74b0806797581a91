/* How library code hands a failure to the command line: false, and a message for a person. */
#ifndef TR_BASE_ERROR_H
#define TR_BASE_ERROR_H

#include <tare/base.h>

/* The thing and the cause on the first line; the cure, if there is one, indented below it. */
struct error {
    char text[2048];
};

/* The arguments may include error->text, to put a place in front of it. */
void tr_error_set(struct error *error, const char *format, ...) TARE_PRINTF_(2, 3);

/* For `return TR_FAIL(error, ...)`. A macro, so that analysers see that it is false. */
#define TR_FAIL(...) (tr_error_set(__VA_ARGS__), false)

#endif
