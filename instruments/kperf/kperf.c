/* The kperf instrument: macOS's hardware counters, through its private frameworks. */
#include "kperf.h"

#include "../usage.h"

#include <stdlib.h>
#include <string.h>

#define REFUSED "kperf refused to start the counters"
#define UNREADABLE "kperf refused to read the counters"
#define STILL "the counters stand still, as they do in a VM"

/* Other threads' CPU time, below which it is taken for the jitter of reading two clocks. */
enum { OTHERS_SLACK_NS = 50000, OTHERS_SLACK_SHARE = 20 };

static void list_events(struct kperf *kperf, const char *list)
{
    for (struct kperf_event *event = kperf->events;
         kperf->event_count < TR_MAX_EVENTS && tr_events_next(&list, &event->request); event++) {
        struct event_request *request = &event->request;

        kperf->event_count++;
        event->fixed = !strcmp(request->name, "cycles") || !strcmp(request->name, "instructions");
        if (request->event.kind == EVENT_SOFTWARE)
            request->metric.unavailable =
                "kperf has no software events\n  use --instruments rusage";
        else if (request->event.kind == EVENT_RAW || request->kernel)
            request->metric.unavailable = "kperf takes neither raw codes nor suffixes\n"
                                          "  use a name from /usr/share/kpep";
        else if (!event->fixed && kperf->selfcounts)
            request->metric.unavailable = kperf->reason;
    }
}

static const char *check_counting(struct kperf *kperf)
{
    uint64_t before[KPC_SLOTS] = {0}, after[KPC_SLOTS] = {0};
    const struct kperf_pass *pass = kperf->passes;

    if (!tr_kperf_program(kperf))
        return REFUSED;
    if (!tr_kperf_sample(kperf, before) || !tr_kperf_sample(kperf, after))
        return kperf->selfcounts ? kperf->reason : UNREADABLE;
    if (after[pass->cycles] == before[pass->cycles] ||
        after[pass->instructions] == before[pass->instructions])
        return STILL;
    return NULL;
}

static const char *kperf_open(void **self, const struct tare_instrument_options *options)
{
    const struct kperf_platform *platform = *self ? *self : tr_kperf_platform();
    struct kperf *kperf = *self = platform ? calloc(1, sizeof *kperf) : NULL;

    if (!platform)
        return "kperf is part of macOS\n  on Linux use --instruments perf";
    if (!kperf)
        return "out of memory";
    kperf->scope = options->scope;

    const char *reason = tr_kperf_connect(kperf, platform, options->role);

    if (!reason)
        reason = check_counting(kperf);
    if (reason)
        return reason;
    list_events(kperf, options->events ? options->events : TR_DEFAULT_EVENTS);
    tr_kperf_plan(kperf, platform->kperfdata);
    for (size_t i = 0; i < kperf->event_count; i++)
        if (!kperf->events[i].request.metric.unavailable)
            return NULL;
    return kperf->event_count ? kperf->events[0].request.metric.unavailable : "no event is named";
}

static void kperf_close(void *self)
{
    if (self)
        tr_kperf_disconnect(self);
    free(self);
}

static const struct tare_metric *kperf_metric(void *self, size_t index)
{
    struct kperf *kperf = self;

    return kperf && index < kperf->event_count ? &kperf->events[index].request.metric : NULL;
}

static void kperf_set_pass(void *self, size_t pass)
{
    struct kperf *kperf = self;

    kperf->pass = pass < TR_MAX_EVENTS && kperf->passes[pass].classes ? pass : 0;
}

/* kperf has no clock, so cycles say how long an event was wanted, and how long it was counted. */
static bool kperf_read(void *self, struct count *counts)
{
    const struct kperf *kperf = self;
    const struct kperf_pass *pass = &kperf->passes[kperf->pass];
    uint64_t slots[KPC_SLOTS] = {0};

    if (kperf->fault || !tr_kperf_sample(kperf, slots))
        return false;
    for (size_t i = 0; i < kperf->event_count; i++) {
        const struct kperf_event *event = &kperf->events[i];
        size_t fixed_slot = event->request.event.config == 0 ? pass->cycles : pass->instructions;
        bool counted = event->fixed || event->request.metric.pass == kperf->pass;

        counts[i] = (struct count){slots[event->fixed ? fixed_slot : event->slot],
                                   slots[pass->cycles], counted ? slots[pass->cycles] : 0};
    }
    return true;
}

/* The setting is the system's, and another worker may have changed it since the last batch. */
static void kperf_program(void *self)
{
    struct kperf *kperf = self;

    kperf->fault = tr_kperf_program(kperf) ? NULL : REFUSED;
}

static void kperf_start(void *self)
{
    struct kperf *kperf = self;

    kperf_program(kperf);
    kperf->own_time = tr_cpu_time(TARE_THREAD);
    kperf->process_time = tr_cpu_time(TARE_PROCESS);
    if (!kperf->fault && !kperf_read(kperf, kperf->start))
        kperf->fault = UNREADABLE;
}

static void kperf_stop(void *self)
{
    struct kperf *kperf = self;

    if (!kperf->fault && !kperf_read(kperf, kperf->stop))
        kperf->fault = UNREADABLE;

    uint64_t all = tr_cpu_time(TARE_PROCESS) - kperf->process_time;
    uint64_t own = tr_cpu_time(TARE_THREAD) - kperf->own_time;

    if (!kperf->fault && kperf->scope == TARE_PROCESS &&
        all > own + own / OTHERS_SLACK_SHARE + OTHERS_SLACK_NS)
        kperf->fault = "other threads did part of the work, and kperf counts only one\n"
                       "  to count that one alone: --scope thread";
}

static void kperf_measure(void *self, size_t index, struct count span, struct tare_measurement *out)
{
    const struct kperf *kperf = self;

    out->value = (double)span.value;
    if (kperf->events[index].request.metric.unavailable)
        out->unavailable = kperf->events[index].request.metric.unavailable;
    else if (span.enabled == 0)
        out->unavailable = STILL;
    else if (span.running == 0)
        out->unavailable = "the event doesn't fit beside the others\n  count fewer events";
}

static void kperf_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct kperf *kperf = self;

    if (kperf->fault)
        out->unavailable = kperf->fault;
    else
        kperf_measure(self, index, tr_count_since(kperf->stop[index], kperf->start[index]), out);
}

const struct tare_instrument tr_kperf_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "kperf",
    .open = kperf_open,
    .close = kperf_close,
    .get_metric = kperf_metric,
    .start = kperf_start,
    .stop = kperf_stop,
    .get_measurement = kperf_measurement,
    .set_pass = kperf_set_pass,
};

const struct counter_interface tr_kperf_counters = {&tr_kperf_instrument, kperf_program, kperf_read,
                                                    kperf_measure};
