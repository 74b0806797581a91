/* The samples of a worker that is being profiled, as lines for its runner. */
#ifndef TR_WORKER_SAMPLES_H
#define TR_WORKER_SAMPLES_H

#include "os/sampler.h"
#include "protocol/channel.h"

/* Puts `samples` lines, with each address as its file's linker gave it. It reorders the samples. */
void tr_samples_put(struct channel *channel, const struct sample_batch *batch);

#endif
