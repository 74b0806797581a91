/* Checkpoints and the final write. */
#include "main/checkpoint.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <unistd.h>

/* Drafts take at most so many seconds, and this share of the run. */
static const double free_seconds = 0.01, draft_share = 1 / 40.0;

void tr_checkpoint_draft(struct checkpoint *checkpoint)
{
    double start = tr_unstopped_seconds();

    if (!checkpoint->path || !tr_output_is_replaceable(checkpoint->path))
        return;
    if (checkpoint->refresh)
        checkpoint->refresh(checkpoint->context);
    tr_output_draft(checkpoint->path, checkpoint->writer, checkpoint->data);
    checkpoint->spent += tr_unstopped_seconds() - start;
}

void tr_checkpoint_changed(struct checkpoint *checkpoint)
{
    double now = tr_unstopped_seconds();

    checkpoint->start = checkpoint->start > 0 ? checkpoint->start : now;
    if (checkpoint->spent <= free_seconds + draft_share * (now - checkpoint->start))
        tr_checkpoint_draft(checkpoint);
}

static void rescue(const struct checkpoint *checkpoint)
{
    TR_AUTOFREE char *path = tr_temporary_file();
    struct error error;

    if (path && tr_output_write(path, checkpoint->writer, checkpoint->data, &error))
        tr_say("it was saved as %s instead", path);
    else if (path)
        unlink(path);
}

bool tr_checkpoint_finish(struct checkpoint *checkpoint)
{
    struct error error;

    if (checkpoint->refresh)
        checkpoint->refresh(checkpoint->context);
    if (!checkpoint->path ||
        tr_output_write(checkpoint->path, checkpoint->writer, checkpoint->data, &error))
        return true;
    tr_say("%s", error.text);
    rescue(checkpoint);
    return false;
}
