/* The instruments that come with tare. */
#ifndef TR_BUILTIN_H
#define TR_BUILTIN_H

#include <tare/instrument.h>

/* Ended by NULL, with the wall clock first. */
extern const struct tare_instrument *const tr_builtin_instruments[];

/* The id of the one that counts hardware events on this system. A run tries it unasked. */
extern const char tr_counter_id[];

/* Each exists on every system, and says so where it does not apply. */
extern const struct tare_instrument tr_wall_instrument, tr_perf_instrument, tr_kperf_instrument,
    tr_callgrind_instrument, tr_rusage_instrument, tr_alloc_instrument;

#endif
