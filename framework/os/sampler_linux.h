/* The two sources of samples on Linux. */
#ifndef TR_OS_SAMPLER_LINUX_H
#define TR_OS_SAMPLER_LINUX_H

#include "os/sampler.h"

/* For a source to call, from a signal handler too. */
void tr_sampler_add(struct sample sample, bool driving_thread);

/* sampler_perf.c. `kernel` says whether time in the kernel is sampled. */
bool tr_clock_event_open(uint32_t period, bool *kernel);
void tr_clock_event_enable(void);
void tr_clock_event_drain(void);
void tr_clock_event_close(void);

/* sampler_timer.c. `fast` is for a driving thread that doesn't sleep. */
bool tr_timer_open(uint32_t period, struct error *error);
void tr_timer_begin(bool fast);
void tr_timer_end(void);
void tr_timer_close(void);

#endif
