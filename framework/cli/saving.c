/* Checkpoints and the final write. */
#include "cli/saving.h"

#include "cli/status.h"
#include "support/clock.h"
#include "support/memory.h"
#include "support/text.h"

#include <unistd.h>

/* Drafts take at most one part in this many of the run, so their cost grows as the run's does. */
static const double run_per_draft = 40;

void tr_saving_catch_up(struct saving *saving)
{
    double start = tr_seconds();
    struct error ignored; /* the final write will meet the same fault, and report it */

    if (!saving->stale || !saving->path || !tr_output_is_replaceable(saving->path))
        return;
    if (saving->refresh)
        saving->refresh(saving->context);
    tr_output_draft(saving->path, saving->writer, saving->subject, &ignored);
    saving->stale = false;
    saving->next = start + run_per_draft * (tr_seconds() - start);
}

void tr_saving_changed(struct saving *saving)
{
    saving->stale = true;
    if (saving->path && tr_seconds() >= saving->next)
        tr_saving_catch_up(saving);
}

static void rescue(const struct saving *saving)
{
    const char *folder = getenv("TMPDIR");
    char *path = tr_format("%s/tare-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);
    struct error error;

    if (fd >= 0 && close(fd) == 0 && tr_output_write(path, saving->writer, saving->subject, &error))
        tr_say("it was saved as %s instead", path);
    else if (fd >= 0)
        unlink(path);
    free(path);
}

bool tr_saving_finish(struct saving *saving)
{
    struct error error;

    if (saving->refresh)
        saving->refresh(saving->context);
    saving->stale = false;
    if (!saving->path || tr_output_write(saving->path, saving->writer, saving->subject, &error))
        return true;
    tr_say("%s", error.text);
    rescue(saving);
    return false;
}
