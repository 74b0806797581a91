/* The perf instrument: Linux's hardware and software event counters. */
#include "perf.h"

#include "../usage.h"

#include <stdlib.h>
#include <string.h>

#define ALL_PASSES SIZE_MAX

/* Each kind of core is read at a slightly different moment, so their times never add up exactly. */
enum { HYBRID_SLACK_NS = 20000, HYBRID_SLACK_SHARE = 50 };

static void perf_set_pass(void *self, size_t pass)
{
    struct perf *perf = self;

    /* Off before on, or the new groups would find the counters taken. */
    for (int on = 0; on <= 1; on++)
        for (size_t i = 0; i < perf->group_count; i++)
            if (on == (pass == ALL_PASSES || perf->groups[i].pass == pass))
                tr_group_enable(&perf->groups[i], on);
}

static const char *perf_open(void **self, const struct tare_instrument_options *options)
{
    const char *list = options->events ? options->events : TR_DEFAULT_EVENTS;
    size_t room = 1;

    for (const char *c = list; *c; c++)
        room += *c == ',' && room < TR_MAX_EVENTS;

    struct perf *perf = *self = calloc(1, sizeof *perf + room * sizeof *perf->events);

    if (!perf)
        return "out of memory";
    perf->scope = options->scope;
    while (perf->event_count < room &&
           tr_events_next(&list, &perf->events[perf->event_count].request))
        perf->event_count++;

    /* A supervisor's events are off and not inherited, so they take no counter from the workers. */
    tr_perf_plan(perf, options->role == TARE_WORKER && options->scope == TARE_PROCESS);
    if (options->role == TARE_WORKER)
        perf_set_pass(perf, 0);
    for (size_t i = 0; i < perf->event_count; i++)
        if (!perf->events[i].request.metric.unavailable)
            return NULL;
    return perf->event_count ? perf->events[0].reason : "no event is named";
}

static void perf_close(void *self)
{
    struct perf *perf = self;

    if (!perf)
        return;
    for (size_t i = 0; i < perf->group_count; i++)
        while (perf->groups[i].count)
            tr_group_drop_last(&perf->groups[i]);
    free(perf->groups);
    free(perf);
}

static const struct tare_metric *perf_metric(void *self, size_t index)
{
    struct perf *perf = self;

    return perf && index < perf->event_count ? &perf->events[index].request.metric : NULL;
}

static bool perf_read(void *self, struct count *counts)
{
    const struct perf *perf = self;
    struct usage usage;

    for (size_t i = 0; i < perf->event_count; i++) {
        counts[i] = (struct count){0};
        if (!perf->events[i].from_rusage)
            continue;
        if (!tr_read_usage(perf->scope, &usage))
            return false;
        counts[i].value = usage.values[VOLUNTARY_SWITCHES] + usage.values[INVOLUNTARY_SWITCHES];
    }
    for (size_t i = 0; i < perf->group_count; i++) {
        const struct group *group = &perf->groups[i];
        struct count read[GROUP_SIZE];

        if (!group->enabled)
            continue;
        if (!tr_group_read(group, read))
            return false;
        for (size_t j = 0; j < group->count; j++) {
            struct count *count = &counts[group->members[j].event];

            count->value += read[j].value;
            count->enabled += read[j].enabled;
            count->running += read[j].running;
        }
    }
    return true;
}

/* A reset would keep the counts of children that have exited, so a batch is a difference. */
static void perf_start(void *self)
{
    struct perf *perf = self;

    perf->valid = perf_read(perf, perf->start);
}

static void perf_stop(void *self)
{
    struct perf *perf = self;

    perf->valid &= perf_read(perf, perf->stop);
}

static void perf_measure(void *self, size_t index, struct count span, struct tare_measurement *out)
{
    const struct perf *perf = self;
    const struct perf_event *event = &perf->events[index];

    out->unavailable = event->request.metric.unavailable;
    out->value = (double)span.value;
    if (out->unavailable || event->from_rusage)
        return;
    if (event->pmus > 1) {
        /* The event is enabled on every kind of core at once, and runs on one at a time. */
        span.enabled /= event->pmus;
        if (span.running + HYBRID_SLACK_NS + span.enabled / HYBRID_SLACK_SHARE >= span.enabled)
            span.enabled = span.running;
    }
    out->time_enabled = span.enabled;
    out->time_running = span.running;
    if (event->pmus && event->pmus < perf->pmu_count && span.running < span.enabled)
        out->unavailable = "the work ran on a kind of core that lacks this event\n"
                           "  keep it on one kind with --cpu or taskset";
    else if (span.running == 0)
        out->unavailable = "the event never got a counter\n"
                           "  stop other profilers, or count fewer events";
    else if (span.running < span.enabled)
        out->value *= (double)span.enabled / (double)span.running;
}

static void perf_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct perf *perf = self;

    if (perf->valid)
        perf_measure(self, index, tr_count_since(perf->stop[index], perf->start[index]), out);
    else
        out->unavailable = "the counters couldn't be read: was their descriptor closed?";
}

static void perf_count_all(void *self)
{
    perf_set_pass(self, ALL_PASSES);
}

const struct tare_instrument tr_perf_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "perf",
    .open = perf_open,
    .close = perf_close,
    .get_metric = perf_metric,
    .start = perf_start,
    .stop = perf_stop,
    .get_measurement = perf_measurement,
    .set_pass = perf_set_pass,
};

const struct counter_interface tr_perf_counters = {&tr_perf_instrument, perf_count_all, perf_read,
                                                   perf_measure};
