/* The public counters. The events run all the time; starting and stopping only take readings. */
#include <tare/counters.h>

#include "base/memory.h"
#include "counters/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(sizeof((struct tare_reading *)0)->words_ == TR_MAX_EVENTS * sizeof(struct count),
               "a reading holds a count for each event");

struct tare_counters {
    void *system;
    size_t count;
    bool started, start_failed;
    uint64_t reads; /* taken while started */
    struct count start[TR_MAX_EVENTS];
    struct tare_reading totals; /* up to the last stop */
};

static tare_counters *open_set(const char *events, enum tare_scope scope, struct error *error)
{
    /* Only a supervisor finds out that another program holds the counters. */
    void *supervisor = tr_system_open(events, scope, TARE_SUPERVISOR, error);
    void *system = supervisor ? tr_system_open(events, scope, TARE_WORKER, error) : NULL;
    tare_counters *counters = system ? calloc(1, sizeof *counters) : NULL;

    tr_system_close(supervisor);
    if (counters) {
        counters->system = system;
        counters->count = tr_system_count(system, false);
    } else if (system) {
        tr_error_set(error, "out of memory");
        tr_system_close(system);
    }
    return counters;
}

tare_counters *tare_counters_open(const char *events, enum tare_scope scope, char *why,
                                  size_t why_size)
{
    struct error error;
    TR_AUTOFREE char *expanded =
        tr_choose_events(events ? events : TR_DEFAULT_EVENTS, NULL, &error);
    tare_counters *counters = expanded ? open_set(expanded, scope, &error) : NULL;

    if (why)
        snprintf(why, why_size, "%s", counters ? "" : error.text);
    return counters;
}

void tare_counters_close(tare_counters *counters)
{
    if (counters)
        tr_system_close(counters->system);
    free(counters);
}

const char *tare_counters_name(const tare_counters *counters, size_t index)
{
    return counters && index < counters->count ? tr_system_metric(counters->system, index)->name
                                               : NULL;
}

void tare_counters_start(tare_counters *counters)
{
    if (!counters || counters->started)
        return;
    counters->started = true;
    counters->start_failed = !tr_system_counters->read(counters->system, counters->start);
}

void tare_counters_read(tare_counters *counters, struct tare_reading *reading)
{
    struct count now[TR_MAX_EVENTS];
    bool started = counters && counters->started;
    bool valid =
        started && !counters->start_failed && tr_system_counters->read(counters->system, now);

    *reading = counters ? counters->totals : (struct tare_reading){0};
    reading->reads_ = counters ? counters->reads += started : 0;
    reading->failures_ += started && !valid;
    for (size_t i = 0; valid && i < counters->count; i++) {
        struct count span = tr_count_since(now[i], counters->start[i]);

        reading->words_[3 * i] += span.value;
        reading->words_[3 * i + 1] += span.enabled;
        reading->words_[3 * i + 2] += span.running;
    }
}

void tare_counters_stop(tare_counters *counters)
{
    struct tare_reading totals;

    if (!counters)
        return;
    tare_counters_read(counters, &totals);
    counters->totals = totals;
    counters->started = false;
}

void tare_reading_subtract(struct tare_reading *later, const struct tare_reading *earlier)
{
    bool reversed = false;

    for (size_t i = 0; i < sizeof later->words_ / sizeof *later->words_; i++) {
        reversed |= later->words_[i] < earlier->words_[i];
        later->words_[i] -= earlier->words_[i];
    }
    later->reads_ -= earlier->reads_;
    later->failures_ += earlier->failures_ + reversed;
}

static struct tare_measurement measure(const tare_counters *counters,
                                       const struct tare_reading *reading, size_t index)
{
    struct tare_measurement out = {.size = sizeof out};

    if (!counters || index >= counters->count) {
        out.unavailable = "the set has no such event";
    } else if (reading->failures_) {
        out.unavailable = "a read failed, or a later reading was taken from an earlier one";
    } else {
        const uint64_t *words = reading->words_ + 3 * index;
        struct count span = {words[0], words[1], words[2]};

        /* A set that was stopped all along has rightly counted nothing. */
        if (reading->reads_ || tr_system_metric(counters->system, index)->unavailable)
            tr_system_counters->measure(counters->system, index, span, &out);
    }
    return out;
}

double tare_counters_value(const tare_counters *counters, const struct tare_reading *reading,
                           size_t index)
{
    struct tare_measurement out = measure(counters, reading, index);

    return out.unavailable ? NAN : out.value;
}

const char *tare_counters_note(const tare_counters *counters, const struct tare_reading *reading,
                               size_t index)
{
    struct tare_measurement out = measure(counters, reading, index);

    if (!out.unavailable && out.time_running < out.time_enabled)
        return "scaled: the event had a counter for only part of the time";
    return out.unavailable;
}
