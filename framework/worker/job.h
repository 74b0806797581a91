/* Runs one case in this process. */
#ifndef TR_WORKER_JOB_H
#define TR_WORKER_JOB_H

#include "protocol/channel.h"
#include "worker/meter.h"

/* A worker's meter has the wall clock first, and then the manual instrument. */
enum { TR_MANUAL = 1 };

/* Carries out an `open` request, up to its `done`. It takes over the meter, which is open already
 * so that counters are inherited by whatever the set-up starts. */
void tr_job_run(struct channel *channel, const struct message *request, struct meter *meter,
                bool own_process);

#endif
