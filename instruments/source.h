/* Running totals from an instrument that counts events, for programs that have no runner. */
#ifndef TR_SOURCE_H
#define TR_SOURCE_H

#include <tare/instrument.h>

/* An event's raw total, or the difference of two. */
struct count {
    uint64_t value, enabled, running;
};

static inline struct count tr_count_since(struct count now, struct count before)
{
    return (struct count){now.value - before.value, now.enabled - before.enabled,
                          now.running - before.running};
}

/* `self` is what the instrument's open gave. */
struct counter_interface {
    const struct tare_instrument *instrument;
    /* Counts as many of the events at once as the system allows, instead of in passes. */
    void (*count_all)(void *self);
    /* Fills a count for each metric. */
    bool (*read)(void *self, struct count *counts);
    /* What a difference, or a sum of them, amounts to. */
    void (*measure)(void *self, size_t index, struct count span, struct tare_measurement *out);
};

/* That of tr_counter_instrument. */
extern const struct counter_interface *const tr_system_counters;

#endif
