/* Tells the runner what this program has. */
#ifndef TR_WORKER_SURVEY_H
#define TR_WORKER_SURVEY_H

#include "support/error.h"
#include "worker/meter.h"

/* Puts a `case` line for each case, or fails with the first fault in the declarations. */
bool tr_survey_put_cases(struct channel *channel, struct error *error);

/* Puts an `instrument` line for one open device, with its metrics and its launcher. */
void tr_survey_put_instrument(const struct meter *meter, size_t device, bool optional,
                              struct channel *channel);

#endif
