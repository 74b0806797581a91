/* Drives instruments, and takes the harness's own cost off their readings. */
#include "worker/meter.h"

#include "base/memory.h"
#include "os/code.h"
#include "stats/order.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

static const char *add_metrics(struct meter *meter, size_t position)
{
    const struct tare_instrument *instrument = meter->instruments[position].vtable;
    size_t first = meter->metric_count, index = 0;

    for (const struct tare_metric *given;
         (given = instrument->get_metric(meter->instruments[position].self, index)); index++) {
        if (given->size != sizeof *given || !given->name || !*given->name)
            return "a metric lacks a name, or .size = sizeof(struct tare_metric)";

        struct open_metric metric = {.instrument = position, .index = index, .about = *given};

        if (given->kind > TARE_EXACT_COUNT || (given->clock && given->kind != TARE_TIME) ||
            (given->kind == TARE_TIME && !tr_same(given->unit, "ns")))
            return "a metric has no valid .kind: a clock is a TARE_TIME, whose unit is \"ns\"";
        if (given->single && !instrument->end_iteration)
            return "a metric is .single, and it has no end_iteration";
        if (meter->metric_count == TR_MOST_METRICS || metric.about.pass >= TR_MOST_PASSES)
            return "it has too many metrics or passes: get_metric must end with NULL";
        for (size_t i = first; i < meter->metric_count; i++)
            if (tr_same(meter->metrics[i].about.name, metric.about.name))
                return "two of its metrics have one name: get_metric must end with NULL";
        *TR_PUSH(meter->metrics, meter->metric_count) = metric;
    }
    return index ? NULL : "it has no metrics";
}

/* Such a metric is read after a batch, and not after each span. */
static bool is_read_late(const struct meter *meter, const struct open_metric *metric)
{
    return meter->single && meter->instruments[metric->instrument].vtable->end_iteration;
}

void tr_meter_add(struct meter *meter, const struct tare_instrument *instrument,
                  const struct tare_instrument_options *options)
{
    struct open_instrument *open = TR_PUSH(meter->instruments, meter->instrument_count);
    size_t before = meter->metric_count;

    *open = (struct open_instrument){.vtable = instrument, .self = instrument->context};
    if (instrument->open)
        open->unavailable = instrument->open(&open->self, options);
    if (!open->unavailable)
        open->unavailable = add_metrics(meter, meter->instrument_count - 1);
    if (open->unavailable)
        meter->metric_count = before;
    meter->drains |= !open->unavailable && instrument->drain;
    for (size_t i = before; i < meter->metric_count; i++) {
        const struct tare_metric *about = &meter->metrics[i].about;

        if (!about->unavailable && !about->single && !is_read_late(meter, &meter->metrics[i])) {
            meter->last_pass = about->pass > meter->last_pass ? about->pass : meter->last_pass;
            meter->shortest = fmax(meter->shortest, about->shortest);
        }
    }
}

static void clear_batch(struct open_metric *metric)
{
    while (metric->part_count)
        free(metric->parts[--metric->part_count].name);
    free(metric->parts);
    metric->parts = NULL;
    metric->total = metric->below = 0;
    metric->spans = metric->time_enabled = metric->time_running = 0;
    *metric->missing = '\0';
}

void tr_meter_close(struct meter *meter)
{
    for (size_t i = meter->instrument_count; i-- > 0;)
        if (meter->instruments[i].vtable->close)
            meter->instruments[i].vtable->close(meter->instruments[i].self);
    for (size_t i = 0; i < meter->metric_count; i++)
        clear_batch(&meter->metrics[i]);
    free(meter->instruments);
    free(meter->metrics);
    *meter = (struct meter){0};
}

static bool in_pass(const struct meter *meter, const struct open_metric *metric)
{
    return metric->about.pass == meter->pass && !metric->about.unavailable &&
           !metric->about.single && !is_read_late(meter, metric);
}

void tr_meter_set_pass(struct meter *meter, size_t pass)
{
    meter->pass = pass;
    for (size_t i = 0; i < meter->instrument_count; i++)
        meter->instruments[i].in_pass = false;
    for (size_t i = 0; i < meter->metric_count; i++)
        meter->instruments[meter->metrics[i].instrument].in_pass |=
            in_pass(meter, &meter->metrics[i]) || is_read_late(meter, &meter->metrics[i]);
    for (size_t i = 0; i < meter->instrument_count; i++)
        if (meter->instruments[i].in_pass && meter->instruments[i].vtable->set_pass)
            meter->instruments[i].vtable->set_pass(meter->instruments[i].self, pass);
}

void tr_meter_evict(struct meter *meter)
{
    for (size_t i = 0; i < meter->instrument_count; i++)
        if (!meter->instruments[i].unavailable && meter->instruments[i].vtable->evict)
            meter->instruments[i].vtable->evict(meter->instruments[i].self);
}

void tr_meter_start(struct meter *meter)
{
    for (size_t i = 1; i < meter->instrument_count; i++)
        if (meter->instruments[i].in_pass)
            meter->instruments[i].vtable->start(meter->instruments[i].self);
    meter->instruments[0].vtable->start(meter->instruments[0].self);
}

void tr_meter_stop(struct meter *meter)
{
    for (size_t i = 1; meter->drains && i < meter->instrument_count; i++)
        if (!meter->instruments[i].unavailable && meter->instruments[i].vtable->drain)
            meter->instruments[i].vtable->drain(meter->instruments[i].self);
    meter->instruments[0].vtable->stop(meter->instruments[0].self);
    for (size_t i = meter->instrument_count; i-- > 1;)
        if (meter->instruments[i].in_pass)
            meter->instruments[i].vtable->stop(meter->instruments[i].self);
}

/* An instrument that fills in nothing has measured nothing, so the value starts as NaN. */
static struct tare_measurement read_metric(const struct meter *meter,
                                           const struct open_metric *metric)
{
    const struct open_instrument *open = &meter->instruments[metric->instrument];
    struct tare_measurement measurement = {.size = sizeof measurement, .value = NAN};

    open->vtable->get_measurement(open->self, metric->index, &measurement);
    if (!measurement.unavailable && !isfinite(measurement.value))
        measurement.unavailable = "the instrument gave no finite value";
    return measurement;
}

static void add_parts(const struct open_instrument *open, struct open_metric *metric)
{
    for (size_t i = 0; open->vtable->get_part && i < TR_MOST_PARTS; i++) {
        double value = NAN;
        const char *name = open->vtable->get_part(open->self, metric->index, i, &value);
        size_t at = 0;

        if (!name)
            return;
        while (at < metric->part_count && !tr_same(metric->parts[at].name, name))
            at++;
        if (at == metric->part_count)
            TR_PUSH(metric->parts, metric->part_count)->name = tr_copy(name);
        metric->parts[at].total =
            value + (metric->about.kind == TARE_LEVEL ? 0 : metric->parts[at].total);
    }
}

static void add_reading(struct meter *meter, struct open_metric *metric)
{
    struct tare_measurement span = read_metric(meter, metric);

    if (span.unused)
        return;
    add_parts(&meter->instruments[metric->instrument], metric);
    if (span.unavailable && !(metric->about.single && *metric->missing)) {
        snprintf(metric->missing, sizeof metric->missing, "%s",
                 *span.unavailable ? span.unavailable : "unavailable");
        metric->below = metric->about.single ? span.below : 0;
    }
    metric->total = span.value + (metric->about.kind == TARE_LEVEL ? 0 : metric->total);
    metric->time_enabled += span.time_enabled;
    metric->time_running += span.time_running;
    metric->spans++;
}

void tr_meter_add_span(struct meter *meter)
{
    for (size_t i = 0; i < meter->metric_count; i++)
        if (in_pass(meter, &meter->metrics[i]))
            add_reading(meter, &meter->metrics[i]);
}

void tr_meter_end_iteration(struct meter *meter, double nanoseconds)
{
    for (size_t i = 0; i < meter->instrument_count; i++)
        if (meter->instruments[i].in_pass && meter->instruments[i].vtable->end_iteration)
            meter->instruments[i].vtable->end_iteration(meter->instruments[i].self, nanoseconds);
}

void tr_meter_withhold(struct meter *meter, enum tare_metric_kind kind, const char *reason)
{
    for (struct open_metric *metric = meter->metrics; metric < meter->metrics + meter->metric_count;
         metric++)
        if (metric->about.single && metric->about.kind == kind)
            snprintf(metric->missing, sizeof metric->missing, "%s", reason);
}

/* A median would be off by up to half a tick of the clock, in every span. */
static double middle_mean(const double *values, size_t count)
{
    TR_AUTOFREE double *sorted = tr_sorted(values, count);

    return tr_mean(sorted + count / 4, count - count / 4 * 2);
}

void tr_meter_add_empty_span(struct meter *meter)
{
    for (size_t i = 0; i < meter->metric_count; i++) {
        struct open_metric *metric = &meter->metrics[i];

        if (!in_pass(meter, metric) || metric->empty_count == TR_EMPTY_SPANS)
            continue;

        struct tare_measurement span = read_metric(meter, metric);

        if (!span.unavailable && !span.unused) {
            metric->empty[metric->empty_count++] = span.value;
            metric->overhead = middle_mean(metric->empty, metric->empty_count);
        }
    }
}

static double time_a_wait(struct meter *meter, long nanoseconds)
{
    const struct open_instrument *wall = &meter->instruments[0];

    wall->vtable->start(wall->self);
    if (nanoseconds)
        nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
    wall->vtable->stop(wall->self);
    return read_metric(meter, &meter->metrics[0]).value;
}

double tr_meter_tick(struct meter *meter)
{
    /* A clock that sees an empty span is at least that fine, and one reading could be a stall. */
    double tick = meter->metrics[0].overhead;

    for (int i = 0; i < 1000 && !(tick > 0); i++)
        tick = time_a_wait(meter, 0);
    for (long wait = 10000; wait < 200000000 && !(tick > 0); wait *= 2)
        tick = time_a_wait(meter, wait);
    return tick > 0 ? tick : 0;
}

void tr_meter_put_metrics(const struct meter *meter, size_t position, struct channel *channel)
{
    for (size_t i = 0; i < meter->metric_count; i++) {
        const struct tare_metric *metric = &meter->metrics[i].about;

        if (meter->metrics[i].instrument != position)
            continue;
        tr_put(channel, "metric");
        tr_put_text(channel, "instrument", meter->instruments[position].vtable->id);
        tr_put_text(channel, "name", metric->name);
        tr_put_text(channel, "unit", metric->unit);
        tr_put_count(channel, "better", metric->better);
        tr_put_count(channel, "kind", metric->kind);
        tr_put_count(channel, "clock", metric->clock);
        tr_put_count(channel, "single", metric->single);
        tr_put_count(channel, "drains", meter->instruments[position].vtable->drain != NULL);
        tr_put_text(channel, "reason", metric->unavailable);
    }
}

void tr_meter_put_instruments(const struct meter *meter, struct channel *channel)
{
    for (size_t i = 0; i < meter->instrument_count; i++) {
        if (meter->instruments[i].unavailable) {
            tr_put(channel, "unavailable");
            tr_put_text(channel, "instrument", meter->instruments[i].vtable->id);
            tr_put_text(channel, "reason", meter->instruments[i].unavailable);
        }
        tr_meter_put_metrics(meter, i, channel);
    }
}

void tr_meter_put_facts(const struct meter *meter, struct channel *channel)
{
    for (size_t i = 0; i < meter->instrument_count; i++) {
        const struct open_instrument *open = &meter->instruments[i];
        const char *text = open->vtable->describe && !open->unavailable
                               ? open->vtable->describe(open->self)
                               : NULL;

        if (text) {
            tr_put(channel, "fact");
            tr_put_text(channel, "instrument", open->vtable->id);
            tr_put_text(channel, "text", text);
        }
    }
}

static double per_iteration(const struct open_metric *metric, uint64_t iterations)
{
    double net = metric->total - metric->overhead * (double)metric->spans;

    if (metric->about.kind == TARE_LEVEL ||
        (metric->about.single && metric->about.kind == TARE_TIME))
        return metric->total;
    return net < 0 && metric->total >= 0 ? 0 : net / (double)iterations;
}

/* An address is given as its file's linker had it, with that file's path. */
static void put_parts(const struct meter *meter, size_t index, uint64_t iterations,
                      struct channel *channel)
{
    const struct open_metric *metric = &meter->metrics[index];
    double divisor = metric->about.kind == TARE_LEVEL ? 1 : (double)iterations;
    size_t count = 0;
    TR_AUTOFREE struct mapping *mappings =
        meter->single && metric->part_count ? tr_code_mappings(&count) : NULL;

    for (size_t i = 0; i < metric->part_count; i++) {
        const char *name = metric->parts[i].name;
        uintptr_t address = tr_starts_with(name, "0x") ? strtoull(name, NULL, 16) : 0;
        const struct mapping *at = tr_mapping_of(mappings, count, address);
        TR_AUTOFREE char *place =
            at->path ? tr_format("0x%" PRIxPTR " %s", address - at->bias, at->path) : NULL;

        tr_put(channel, "part");
        tr_put_count(channel, "metric", index);
        tr_put_text(channel, "name", place ? place : name);
        tr_put_number(channel, "value", metric->parts[i].total / divisor);
    }
}

void tr_meter_put_values(struct meter *meter, uint64_t iterations, struct channel *channel)
{
    for (size_t i = 0; i < meter->metric_count; i++) {
        struct open_metric *metric = &meter->metrics[i];

        if (is_read_late(meter, metric) && !metric->about.unavailable)
            add_reading(meter, metric);
        if (!metric->spans)
            continue;
        tr_put(channel, "value");
        tr_put_count(channel, "metric", i);
        if (*metric->missing)
            tr_put_text(channel, "reason", metric->missing);
        else
            tr_put_number(channel, "value", per_iteration(metric, iterations));
        if (metric->below > 0)
            tr_put_number(channel, "below", metric->below);
        tr_put_count(channel, "enabled", metric->time_enabled);
        tr_put_count(channel, "running", metric->time_running);
        put_parts(meter, i, iterations, channel);
        clear_batch(metric);
    }
}
