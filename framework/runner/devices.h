/* What the runner does for cases that hand their work to a device. */
#ifndef TR_RUNNER_DEVICES_H
#define TR_RUNNER_DEVICES_H

#include "runner/worker.h"

/* Whether a worker is to open the devices' instruments. */
bool tr_may_use_device(const struct worker *worker);

/* Records that the case uses a device. Called when a clock that drains a device reports a value. */
void tr_note_device(struct case_state *the_case, const char *instrument);

/* Adds an instrument's description of itself to the context, unless `text` is NULL. */
void tr_note_fact(struct program *program, const char *instrument, const char *text);

/* Whether a metric is a device's; and whether the case's loop never gave that device any work. */
bool tr_is_device(const struct case_state *the_case, const struct metric *metric);
bool tr_is_of_idle_device(const struct case_state *the_case, const struct metric *metric);

/* Has the result gate on the time of each device that had work, beside the wall time; unless
 * the case gives its own time. */
void tr_gate_on_devices(struct case_state *the_case);

/* Between workers: keeps the devices that have been used open, so that they start quickly. */
void tr_hold_devices(struct program *program);

#endif
