/* Drives instruments, and takes the harness's own cost off their readings. */
#include "worker/meter.h"

#include "stats/order.h"
#include "support/memory.h"
#include "support/sized.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static const char *add_gauges(struct meter *meter, size_t device)
{
    const struct tare_instrument *instrument = meter->devices[device].instrument;
    size_t first = meter->gauge_count, index = 0;

    for (const struct tare_metric *given;
         (given = instrument->get_metric(meter->devices[device].self, index)); index++) {
        struct gauge gauge = {.device = device, .index = index};

        if (!tr_copy_sized(&gauge.metric, sizeof gauge.metric, given))
            return "a metric uses a member that this release of tare lacks";
        if (!gauge.metric.name || !*gauge.metric.name)
            return "a metric lacks a name, or .size = sizeof(struct tare_metric)";
        if (meter->gauge_count == TR_MOST_METRICS || gauge.metric.pass >= TR_MOST_PASSES)
            return "it has too many metrics or passes: get_metric must end with NULL";
        for (size_t i = first; i < meter->gauge_count; i++)
            if (tr_same(meter->gauges[i].metric.name, gauge.metric.name))
                return "two of its metrics have one name: get_metric must end with NULL";
        *TR_PUSH(meter->gauges, meter->gauge_count) = gauge;
    }
    return index ? NULL : "it has no metrics";
}

void tr_meter_add(struct meter *meter, const struct tare_instrument *instrument,
                  const struct tare_instrument_options *options)
{
    struct device *device = TR_PUSH(meter->devices, meter->device_count);
    size_t before = meter->gauge_count;

    *device = (struct device){.instrument = instrument, .self = instrument->context};
    if (instrument->open)
        device->unavailable = instrument->open(&device->self, options);
    if (!device->unavailable)
        device->unavailable = add_gauges(meter, meter->device_count - 1);
    if (device->unavailable)
        meter->gauge_count = before;
    for (size_t i = before; i < meter->gauge_count; i++)
        if (!meter->gauges[i].metric.unavailable && meter->gauges[i].metric.pass > meter->last_pass)
            meter->last_pass = meter->gauges[i].metric.pass;
}

void tr_meter_close(struct meter *meter)
{
    for (size_t i = meter->device_count; i-- > 0;)
        if (meter->devices[i].instrument->close)
            meter->devices[i].instrument->close(meter->devices[i].self);
    free(meter->devices);
    free(meter->gauges);
    *meter = (struct meter){0};
}

static bool in_pass(const struct meter *meter, const struct gauge *gauge)
{
    return gauge->metric.pass == meter->pass && !gauge->metric.unavailable;
}

void tr_meter_set_pass(struct meter *meter, size_t pass)
{
    meter->pass = pass;
    for (size_t i = 0; i < meter->device_count; i++)
        meter->devices[i].in_pass = false;
    for (size_t i = 0; i < meter->gauge_count; i++)
        meter->devices[meter->gauges[i].device].in_pass |= in_pass(meter, &meter->gauges[i]);
    for (size_t i = 0; i < meter->device_count; i++)
        if (meter->devices[i].in_pass && meter->devices[i].instrument->set_pass)
            meter->devices[i].instrument->set_pass(meter->devices[i].self, pass);
}

void tr_meter_start(struct meter *meter)
{
    for (size_t i = 1; i < meter->device_count; i++)
        if (meter->devices[i].in_pass)
            meter->devices[i].instrument->start(meter->devices[i].self);
    meter->devices[0].instrument->start(meter->devices[0].self);
}

void tr_meter_stop(struct meter *meter)
{
    meter->devices[0].instrument->stop(meter->devices[0].self);
    for (size_t i = meter->device_count; i-- > 1;)
        if (meter->devices[i].in_pass)
            meter->devices[i].instrument->stop(meter->devices[i].self);
}

/* An instrument that fills in nothing has measured nothing, so the value starts as NaN. */
static struct tare_measurement read_gauge(const struct meter *meter, const struct gauge *gauge)
{
    const struct device *device = &meter->devices[gauge->device];
    struct tare_measurement measurement = {.size = sizeof measurement, .value = NAN};

    device->instrument->get_measurement(device->self, gauge->index, &measurement);
    if (!measurement.unavailable && !isfinite(measurement.value))
        measurement.unavailable = "the instrument gave no finite value";
    return measurement;
}

void tr_meter_add_span(struct meter *meter)
{
    for (size_t i = 0; i < meter->gauge_count; i++) {
        struct gauge *gauge = &meter->gauges[i];

        if (!in_pass(meter, gauge))
            continue;

        struct tare_measurement span = read_gauge(meter, gauge);

        if (span.unavailable)
            snprintf(gauge->missing, sizeof gauge->missing, "%s",
                     *span.unavailable ? span.unavailable : "unavailable");
        gauge->total = span.value + (gauge->metric.kind == TARE_LEVEL ? 0 : gauge->total);
        gauge->time_enabled += span.time_enabled;
        gauge->time_running += span.time_running;
        gauge->spans++;
    }
}

/* A median would be off by up to half a tick of the clock, in every span. */
static double middle_mean(const double *values, size_t count)
{
    double *sorted = tr_sorted(values, count);
    double mean = tr_mean(sorted + count / 4, count - count / 4 * 2);

    free(sorted);
    return mean;
}

void tr_meter_add_empty_span(struct meter *meter)
{
    for (size_t i = 0; i < meter->gauge_count; i++) {
        struct gauge *gauge = &meter->gauges[i];

        if (!in_pass(meter, gauge) || gauge->empty_count == TR_EMPTY_SPANS)
            continue;

        struct tare_measurement span = read_gauge(meter, gauge);

        if (!span.unavailable) {
            gauge->empty[gauge->empty_count++] = span.value;
            gauge->overhead = middle_mean(gauge->empty, gauge->empty_count);
        }
    }
}

static double time_a_wait(struct meter *meter, long nanoseconds)
{
    const struct device *wall = &meter->devices[0];

    wall->instrument->start(wall->self);
    if (nanoseconds)
        nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
    wall->instrument->stop(wall->self);
    return read_gauge(meter, &meter->gauges[0]).value;
}

double tr_meter_tick(struct meter *meter)
{
    /* A clock that sees an empty span is at least that fine, and one reading could be a stall. */
    double tick = meter->gauges[0].overhead;

    for (int i = 0; i < 1000 && !(tick > 0); i++)
        tick = time_a_wait(meter, 0);
    for (long wait = 10000; wait < 200000000 && !(tick > 0); wait *= 2)
        tick = time_a_wait(meter, wait);
    return tick > 0 ? tick : 0;
}

void tr_meter_put_metrics(const struct meter *meter, size_t device, struct channel *channel)
{
    for (size_t i = 0; i < meter->gauge_count; i++) {
        const struct tare_metric *metric = &meter->gauges[i].metric;

        if (meter->gauges[i].device != device)
            continue;
        tr_put(channel, "metric");
        tr_put_text(channel, "instrument", meter->devices[device].instrument->id);
        tr_put_text(channel, "name", metric->name);
        tr_put_text(channel, "unit", metric->unit);
        tr_put_count(channel, "better", metric->better);
        tr_put_text(channel, "reason", metric->unavailable);
    }
}

static double per_iteration(const struct gauge *gauge, uint64_t iterations)
{
    double net = gauge->total - gauge->overhead * (double)gauge->spans;

    if (gauge->metric.kind == TARE_LEVEL)
        return gauge->total;
    return net < 0 && gauge->total >= 0 ? 0 : net / (double)iterations;
}

void tr_meter_put_values(struct meter *meter, uint64_t iterations, struct channel *channel)
{
    for (size_t i = 0; i < meter->gauge_count; i++) {
        struct gauge *gauge = &meter->gauges[i];

        if (!gauge->spans)
            continue;
        tr_put(channel, "value");
        tr_put_count(channel, "metric", i);
        if (*gauge->missing)
            tr_put_text(channel, "reason", gauge->missing);
        else
            tr_put_number(channel, "value", per_iteration(gauge, iterations));
        tr_put_count(channel, "enabled", gauge->time_enabled);
        tr_put_count(channel, "running", gauge->time_running);
        gauge->total = 0;
        gauge->spans = gauge->time_enabled = gauge->time_running = 0;
        *gauge->missing = '\0';
    }
}
