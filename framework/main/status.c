/* Messages and exit codes. */
#include "main/status.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

TARE_PRINTF_(1, 0) static void say(const char *format, va_list args)
{
    char *message = tr_vformat(format, args), *safe = tr_printable_lines(message);

    fflush(stdout);
    fprintf(stderr, "tare: %s\n", safe);
    free(safe);
    free(message);
}

void tr_say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
}

int tr_report_error(enum exit_code code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
    return (int)code;
}

void tr_exit_out_of_memory(void)
{
    fputs("tare: out of memory\n", stderr);
    _exit(EXIT_UNPROVEN);
}

void tr_command_begin(void)
{
    tr_on_out_of_memory(tr_exit_out_of_memory);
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
    return tr_report_error(EXIT_USAGE, "can't write standard output: %s",
                           errno ? strerror(errno) : "it is closed or full");
}
