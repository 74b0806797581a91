/* Follows a run: keeps its file up to date, and shows on standard error that work is going on, in
 * one changing line or, in a log, a few plain ones. */
#ifndef TR_MAIN_PROGRESS_H
#define TR_MAIN_PROGRESS_H

#include "main/checkpoint.h"
#include "runner/options.h"

struct progress {
    struct checkpoint *checkpoint;
    bool terminal, showing;
    double last;
};

/* Sets the callback in `options`, and takes it away again. */
void tr_progress_begin(struct progress *progress, struct checkpoint *checkpoint,
                       struct run_options *options);
void tr_progress_end(const struct progress *progress, struct run_options *options);

#endif
