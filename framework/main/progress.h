/* Follows a run: keeps its file up to date, and shows on standard error that work is going on, in
 * one changing line or, in a log, a few plain ones. */
#ifndef TR_MAIN_PROGRESS_H
#define TR_MAIN_PROGRESS_H

#include "base/number.h"
#include "main/checkpoint.h"
#include "runner/options.h"

/* Call it often while the work lasts, and then with NULL. */
void tr_show_status(const char *status);

struct label tr_show_duration(double seconds); /* roughly: "40 s", "3 min" */

struct progress {
    struct checkpoint *checkpoint;
    double start;
};

/* Sets the callback in `options`, and takes it away again. */
void tr_progress_begin(struct progress *progress, struct checkpoint *checkpoint,
                       struct run_options *options);
void tr_progress_end(struct run_options *options);

#endif
