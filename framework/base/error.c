/* Formats error messages. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void tr_error_set(struct error *error, const char *format, ...)
{
    struct error next;
    va_list args;

    va_start(args, format);
    vsnprintf(next.text, sizeof next.text, format, args);
    va_end(args);
    if (error)
        *error = next;
}
