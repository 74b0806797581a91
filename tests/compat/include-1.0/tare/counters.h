/* Event counters inside any program, without the runner: perf on Linux, kperf on macOS.
 *
 *     tare_counters *counters = tare_counters_open("cycles,page-faults", TARE_THREAD, NULL, 0);
 *     struct tare_reading reading;
 *     tare_counters_start(counters);
 *     work();
 *     tare_counters_stop(counters);
 *     tare_counters_read(counters, &reading);
 *     double cycles = tare_counters_value(counters, &reading, 0);
 *     tare_counters_close(counters);
 *
 * A set is for the thread that opened it. NULL serves as a set with no events. */
#ifndef TARE_COUNTERS_H
#define TARE_COUNTERS_H

#include "instrument.h"

typedef struct tare_counters tare_counters;

/* A set's totals at one moment. It can be copied; its members are not for programs to use. */
struct tare_reading {
    uint64_t reads_, failures_;
    uint64_t words_[3 * 64];
};

/* `events` is a list as --events takes it, or "@FILE", or NULL for cycles and instructions. The set
 * starts stopped, at zero. Returns NULL, with the reason in `why`, if the list is wrong or none of
 * its events can be counted. */
TARE_API tare_counters *tare_counters_open(const char *events, enum tare_scope scope, char *why,
                                           size_t why_size);
TARE_API void tare_counters_close(tare_counters *counters);

/* The events in the order listed, with presets spelled out and repeats dropped; then NULL. */
TARE_API const char *tare_counters_name(const tare_counters *counters, size_t index);

/* The totals grow only between these. Starting or stopping twice does nothing more. */
TARE_API void tare_counters_start(tare_counters *counters);
TARE_API void tare_counters_stop(tare_counters *counters);

/* Takes the totals, whether the set is started or stopped. */
TARE_API void tare_counters_read(tare_counters *counters, struct tare_reading *reading);

/* Makes `later` what was counted since `earlier`, a reading of the same set. */
TARE_API void tare_reading_subtract(struct tare_reading *later, const struct tare_reading *earlier);

/* An event's count, or NaN if it was not measured. */
TARE_API double tare_counters_value(const tare_counters *counters,
                                    const struct tare_reading *reading, size_t index);

/* NULL if that value is exact. Otherwise why it is NaN, or that it is an estimate because the event
 * had to share a counter. The text lasts until the set is closed. */
TARE_API const char *tare_counters_note(const tare_counters *counters,
                                        const struct tare_reading *reading, size_t index);

#endif
