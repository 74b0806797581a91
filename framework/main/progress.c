/* The progress line. */
#include "main/progress.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/unicode.h"
#include "os/clock.h"

#include <math.h>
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

    for (size_t used = 1; name[at] && used + 2 <= room; used += code < 0x80 ? 1 : 2)
        at += tr_utf8_next(name + at, &code);
    name[at] = '\0';
}

/* A log gets a line ever more rarely. */
void tr_show_status(const char *status)
{
    static double first, last;
    bool terminal = isatty(STDERR_FILENO) && !tr_same(getenv("TERM"), "dumb");
    double now = tr_seconds();

    if (!status && terminal && last > first)
        fputs("\r\033[K", stderr);
    if (!status || first == 0)
        first = last = status ? now : 0;
    if (!status || now - last < (terminal ? 0.1 : fmax(5, (last - first) / 4)))
        return;

    TR_AUTOFREE char *safe = tr_printable(status);

    if (terminal)
        cut_to_fit(safe);
    fprintf(stderr, terminal ? "\r%s\033[K" : "tare: %s\n", safe);
    last = now;
}

struct label tr_show_duration(double seconds)
{
    struct label label;

    snprintf(label.text, sizeof label.text, seconds < 100 ? "%.0f s" : "%.0f min",
             seconds < 100 ? ceil(seconds) : seconds / 60);
    return label;
}

static void after_step(void *given, const char *name, double fraction)
{
    struct progress *progress = given;
    double left = (tr_seconds() - progress->start) * (1 - fraction) / fraction;
    TR_AUTOFREE char *status =
        fraction > 0.1 && left > 2
            ? tr_format("%d%% done, about %s left, at %s", (int)(100 * fraction),
                        tr_show_duration(left).text, name)
            : tr_format("%d%% done, at %s", (int)(100 * fraction), name);

    tr_show_status(status);
    tr_checkpoint_changed(progress->checkpoint);
}

void tr_progress_begin(struct progress *progress, struct checkpoint *checkpoint,
                       struct run_options *options)
{
    *progress = (struct progress){checkpoint, tr_seconds()};
    options->after_step = after_step;
    options->context = progress;
}

void tr_progress_end(struct run_options *options)
{
    tr_show_status(NULL);
    options->after_step = NULL;
}
