/* A worker's open instruments: nests them around each span, and adds spans up into batches. */
#ifndef TR_WORKER_METER_H
#define TR_WORKER_METER_H

#include "protocol/channel.h"

#include <tare/instrument.h>

enum { TR_EMPTY_SPANS = 9, TR_MOST_METRICS = 1024, TR_MOST_PASSES = 256, TR_MOST_PARTS = 4096 };

struct open_instrument {
    const struct tare_instrument *vtable;
    void *self;
    const char *unavailable;
    bool in_pass;
};

struct metric_part {
    char *name;
    double total;
};

struct open_metric {
    size_t instrument, index;
    struct tare_metric about;
    double empty[TR_EMPTY_SPANS], overhead; /* what a span with nothing in it reads */
    size_t empty_count;

    double total;
    uint64_t spans, time_enabled, time_running;
    char missing[256];         /* why this batch has no value, or empty */
    double below;              /* what that value is known to be less than, or 0 */
    struct metric_part *parts; /* of this batch */
    size_t part_count;
};

/* Starts zeroed. The first instrument added is the innermost, and must be the wall clock. */
struct meter {
    struct open_instrument *instruments;
    struct open_metric *metrics;
    size_t instrument_count, metric_count;
    size_t pass, last_pass;
    double shortest; /* ns: the longest that any metric needs of a span */
    bool drains;
    bool single; /* its worker runs one iteration at a time */
};

void tr_meter_add(struct meter *meter, const struct tare_instrument *instrument,
                  const struct tare_instrument_options *options);
void tr_meter_close(struct meter *meter);

void tr_meter_set_pass(struct meter *meter, size_t pass);
void tr_meter_evict(struct meter *meter);
void tr_meter_start(struct meter *meter);
void tr_meter_stop(struct meter *meter);

/* After a stop, one of these: add the span to the batch, or learn the overhead from it. */
void tr_meter_add_span(struct meter *meter);
void tr_meter_add_empty_span(struct meter *meter);

/* If it is `single`. The second leaves this batch without its single metrics of one kind. */
void tr_meter_end_iteration(struct meter *meter, double nanoseconds);
void tr_meter_withhold(struct meter *meter, enum tare_metric_kind kind, const char *reason);

/* At most how coarse the clock is, in ns, or 0 if it was not seen to move. */
double tr_meter_tick(struct meter *meter);

/* Puts the metrics of every instrument, or why it is unavailable. */
void tr_meter_put_instruments(const struct meter *meter, struct channel *channel);
void tr_meter_put_facts(const struct meter *meter, struct channel *channel);

/* Put a `metric` line for each metric of one instrument; a `value` line for each, ending the batch.
 */
void tr_meter_put_metrics(const struct meter *meter, size_t position, struct channel *channel);
void tr_meter_put_values(struct meter *meter, uint64_t iterations, struct channel *channel);

#endif
