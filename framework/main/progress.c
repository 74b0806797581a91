/* The progress line. */
#include "main/progress.h"

#include "base/text.h"
#include "base/unicode.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct progress tr_progress_begin(void)
{
    return (struct progress){.terminal = isatty(STDERR_FILENO) && !tr_same(getenv("TERM"), "dumb"),
                             .last = tr_seconds()};
}

/* A line that wrapped could not be drawn over. */
static void cut_to_fit(char *name)
{
    struct winsize window = {0};
    size_t room =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    size_t at = 0;
    uint32_t code;

    for (size_t used = sizeof "100%  "; name[at] && used + 2 <= room; used += code < 0x80 ? 1 : 2)
        at += tr_utf8_next(name + at, &code);
    name[at] = '\0';
}

void tr_progress_show(struct progress *progress, const char *name, double fraction)
{
    double now = tr_seconds();

    if (now - progress->last < (progress->terminal ? 0.1 : 5))
        return;

    char *safe = tr_printable(name);

    if (progress->terminal) {
        cut_to_fit(safe);
        fprintf(stderr, "\r%3d%%  %s\033[K", (int)(100 * fraction), safe);
    } else {
        fprintf(stderr, "tare: %d%% done, at %s\n", (int)(100 * fraction), safe);
    }
    free(safe);
    progress->showing = progress->terminal;
    progress->last = now;
}

void tr_progress_clear(struct progress *progress)
{
    if (progress->showing)
        fputs("\r\033[K", stderr);
    progress->showing = false;
}
