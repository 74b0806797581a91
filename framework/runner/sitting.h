/* One worker on one case: opens it, runs batches, and collects what it reports. */
#ifndef TR_SITTING_H
#define TR_SITTING_H

#include "runner/outputs.h"
#include "runner/program.h"

struct column {
    char *instrument, *name, *unit, *reason;
    enum tare_better better;
    bool is_rate; /* its one value is the amount in an iteration */
    double *values;
    size_t count;
    double time_enabled, time_running;
};

struct batch {
    double elapsed; /* ns on the worker's clock, overhead included */
    double real;    /* seconds that the runner waited */
    uint64_t spans;
    bool untimed, paused;
};

struct sitting {
    /* The caller fills these. */
    struct subject *subject;
    size_t layout;
    enum { FOR_TIMING, FOR_DIGEST, FOR_OUTPUT } purpose; /* the last two run guarded */
    const struct offer *alone; /* the launcher instrument that it is for, or NULL */

    struct link link;
    bool live;              /* it can take a batch */
    double overhead, tick;  /* of its clock, in ns; a tick of 0 was not seen */
    double setup;           /* the seconds of CPU time before its loop */
    struct column *columns; /* the worker's metrics, then those that the runner adds */
    size_t column_count, metric_count;
    struct column manual;
    struct strings unavailable; /* instruments that failed to open here, each followed by why */
    double bytes, items;
    struct outputs outputs;
    bool checkable, threaded;

    /* How it ended. After an interrupt, it is not finished and the status is ok. */
    bool finished;
    enum status status;
    char *reason;
};

/* Each returns whether the worker is still live. A batch that isn't kept leaves no sample. */
bool tr_sitting_open(struct sitting *sitting);
bool tr_sitting_run(struct sitting *sitting, uint64_t iterations, bool keep, struct batch *batch);
void tr_sitting_forget(struct sitting *sitting); /* the samples so far */
void tr_sitting_fail(struct sitting *sitting, const char *reason);

/* Lets a live worker tear down and exit. True if all went well. */
bool tr_sitting_finish(struct sitting *sitting);
void tr_sitting_free(struct sitting *sitting);

#endif
