/* What the runner does for cases that hand their work to a device. */
#ifndef TR_RUNNER_DEVICES_H
#define TR_RUNNER_DEVICES_H

#include "runner/worker.h"

/* Whether a worker is to open the devices' instruments. */
bool tr_may_use_device(const struct worker *worker);

/* When a case has used a clock whose instrument drains. */
void tr_note_device(struct case_state *the_case, const char *instrument);

/* Adds what an instrument says of itself to the context, unless that is NULL. */
void tr_note_fact(struct program *program, const char *instrument, const char *text);

/* Between workers: keeps the devices that have been used open, so that they start quickly. */
void tr_hold_devices(struct program *program);

#endif
