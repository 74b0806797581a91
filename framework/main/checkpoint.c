/* Checkpoints and the final write. */
#include "main/checkpoint.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/clock.h"

#include <unistd.h>

/* Drafts take at most one part in this many of the run, so their cost grows as the run's does. */
static const double run_per_draft = 40;

void tr_checkpoint_catch_up(struct checkpoint *checkpoint)
{
    double start = tr_seconds();

    if (!checkpoint->stale || !checkpoint->path || !tr_output_is_replaceable(checkpoint->path))
        return;
    if (checkpoint->refresh)
        checkpoint->refresh(checkpoint->context);
    tr_output_draft(checkpoint->path, checkpoint->writer, checkpoint->data);
    checkpoint->stale = false;
    checkpoint->next = start + run_per_draft * (tr_seconds() - start);
}

void tr_checkpoint_changed(struct checkpoint *checkpoint)
{
    checkpoint->stale = true;
    if (checkpoint->path && tr_seconds() >= checkpoint->next)
        tr_checkpoint_catch_up(checkpoint);
}

static void rescue(const struct checkpoint *checkpoint)
{
    const char *folder = getenv("TMPDIR");
    char *path = tr_format("%s/tare-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);
    struct error error;

    if (fd >= 0 && close(fd) == 0 &&
        tr_output_write(path, checkpoint->writer, checkpoint->data, &error))
        tr_say("it was saved as %s instead", path);
    else if (fd >= 0)
        unlink(path);
    free(path);
}

bool tr_checkpoint_finish(struct checkpoint *checkpoint)
{
    struct error error;

    if (checkpoint->refresh)
        checkpoint->refresh(checkpoint->context);
    checkpoint->stale = false;
    if (!checkpoint->path ||
        tr_output_write(checkpoint->path, checkpoint->writer, checkpoint->data, &error))
        return true;
    tr_say("%s", error.text);
    rescue(checkpoint);
    return false;
}
