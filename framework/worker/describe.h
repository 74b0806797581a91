/* Tells the runner what this program has. */
#ifndef TR_WORKER_DESCRIBE_H
#define TR_WORKER_DESCRIBE_H

#include "base/error.h"
#include "worker/meter.h"

/* Puts a `case` line for each case, or fails with the first fault in the declarations. */
bool tr_describe_cases(struct channel *channel, struct error *error);

/* Puts an `instrument` line for one open instrument, with its metrics and its launcher. */
void tr_describe_instrument(const struct meter *meter, size_t position, bool optional,
                            struct channel *channel);

#endif
