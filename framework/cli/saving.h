/* Keeps a file up to date through a run, and makes sure that its last state is not lost. */
#ifndef TR_SAVING_H
#define TR_SAVING_H

#include "support/output.h"

struct saving {
    const char *path; /* or NULL for none */
    tr_writer *writer;
    const void *subject;
    void (*refresh)(void *context); /* brings the subject up to date; may be NULL */
    void *context;

    bool stale;
    double next; /* the time before which no draft is written */
};

/* The subject has changed: writes a draft if one is due. And writes one that was put off. */
void tr_saving_changed(struct saving *saving);
void tr_saving_catch_up(struct saving *saving);

/* False, after saying why and where a copy went, if the file can't be written. */
bool tr_saving_finish(struct saving *saving);

#endif
