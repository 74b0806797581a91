/* Adds what a worker measured to its case. */
#ifndef TR_RUNNER_RECORD_H
#define TR_RUNNER_RECORD_H

#include "runner/worker.h"

/* A finished worker adds one process, or one long run, to each metric; its values are used up. One
 * that went wrong ends the case; or, if it was for a launcher instrument, only gives that
 * instrument's metrics a reason. */
void tr_record(struct worker *worker);

#endif
