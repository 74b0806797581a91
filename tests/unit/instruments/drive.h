/* Drives an instrument through its vtable, as a worker does. */
#ifndef TR_DRIVE_H
#define TR_DRIVE_H

#include "../unit.h"

#include <string.h>
#include <tare/instrument.h>

#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        if (!text_ || !strstr(text_, part))                                                        \
            fail_msg("'%s' doesn't mention '%s'", text_ ? text_ : "(nothing)", part);              \
    } while (0)

struct driven {
    const struct tare_instrument *calls;
    void *self;
    const char *reason;
};

static inline struct driven drive_open(const struct tare_instrument *instrument, const char *events,
                                       enum tare_scope scope, enum tare_role role)
{
    struct tare_instrument_options options = {sizeof options, events, scope, .role = role};
    struct driven driven = {instrument, instrument->context, NULL};

    driven.reason = instrument->open(&driven.self, &options);
    return driven;
}

static inline const struct tare_metric *drive_metric(struct driven driven, size_t index)
{
    return driven.calls->get_metric(driven.self, index);
}

/* One metric over one call of `work`, in the metric's own pass. */
static inline struct tare_measurement drive(struct driven driven, size_t index, void (*work)(void))
{
    struct tare_measurement out = {.size = sizeof out};

    assert_null(driven.reason);
    driven.calls->set_pass(driven.self, drive_metric(driven, index)->pass);
    driven.calls->start(driven.self);
    work();
    driven.calls->stop(driven.self);
    driven.calls->get_measurement(driven.self, index, &out);
    return out;
}

static inline void drive_close(struct driven driven)
{
    driven.calls->close(driven.self);
}

#endif
