/* Keeps a file up to date through a run, and makes sure that its last state is not lost. */
#ifndef TR_MAIN_CHECKPOINT_H
#define TR_MAIN_CHECKPOINT_H

#include "os/output.h"

struct checkpoint {
    const char *path; /* or NULL for none */
    tr_writer *writer;
    const void *data;
    void (*refresh)(void *context); /* brings the data up to date; may be NULL */
    void *context;

    double start, spent; /* seconds: when the first draft began, and what all have taken */
};

void tr_checkpoint_draft(struct checkpoint *checkpoint);

/* The data has changed: writes a draft if one is due. */
void tr_checkpoint_changed(struct checkpoint *checkpoint);

/* False, after saying why and where a copy went, if the file can't be written. */
bool tr_checkpoint_finish(struct checkpoint *checkpoint);

#endif
