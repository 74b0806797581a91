/* The progress line. */
#include "main/progress.h"

#include "base/text.h"
#include "base/unicode.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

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

static void show(struct progress *progress, const char *name, double fraction)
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

static void after_step(void *progress, const char *name, double fraction)
{
    show(progress, name, fraction);
    tr_checkpoint_changed(((struct progress *)progress)->checkpoint);
}

void tr_progress_begin(struct progress *progress, struct checkpoint *checkpoint,
                       struct run_options *options)
{
    bool terminal = isatty(STDERR_FILENO) && !tr_same(getenv("TERM"), "dumb");

    *progress = (struct progress){checkpoint, terminal, false, tr_seconds()};
    options->after_step = after_step;
    options->context = progress;
}

void tr_progress_end(const struct progress *progress, struct run_options *options)
{
    if (progress->showing)
        fputs("\r\033[K", stderr);
    options->after_step = NULL;
}
