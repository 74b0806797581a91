/* Turns the regions' ledgers into results. */
#include "base/memory.h"
#include "counters/system.h"
#include "regions/regions.h"
#include "results/derive.h"

#include <inttypes.h>

#define COUNTER_ID (tr_system_counters->instrument->id)

/* A metric from a sample for each slice. Each is a group of its own, to give an interval. */
static struct metric *add_metric(struct result *result, const char *instrument,
                                 struct tare_metric about, const double *samples, size_t count)
{
    struct metric *metric =
        tr_result_add_metric(result, instrument, about.name, about.unit,
                             tr_same(instrument, "total") ? TARE_NEITHER : TARE_LOWER,
                             tr_kind_of(about.kind, about.name, about.unit));

    for (size_t i = 0; i < count; i++)
        tr_series_add(&metric->samples, &samples[i], 1);
    metric->summary = tr_summarise(&metric->samples);
    return metric;
}

static struct tare_measurement measure(const uint64_t *row, size_t event)
{
    const uint64_t *words = row + ROW_EVENTS + 3 * event;
    struct tare_measurement out = {.size = sizeof out};

    if (row[ROW_COUNTED_CALLS] < row[ROW_CALLS])
        out.unavailable = "a thread couldn't open or read its counters\n  check ulimit -n";
    else
        tr_system_counters->measure(tr_regions.settings.supervisor, event,
                                    (struct count){words[0], words[1], words[2]}, &out);
    return out;
}

static void add_event(struct result *result, const struct slices *slices, const uint64_t *total,
                      size_t event)
{
    const struct tare_metric *about = tr_system_metric(tr_regions.settings.supervisor, event);
    struct tare_measurement sum = measure(total, event);
    double samples[LEDGER_MARKS + 1];
    const char *reason = sum.unavailable;

    for (size_t i = 0; !reason && i < slices->count; i++) {
        struct tare_measurement slice = measure(slices->rows[i], event);

        samples[i] = slice.value / (double)slices->rows[i][ROW_CALLS];
        reason = slice.unavailable;
    }
    if (reason) {
        add_metric(result, COUNTER_ID, *about, NULL, 0)->reason = tr_copy(reason);
        return;
    }
    add_metric(result, COUNTER_ID, *about, samples, slices->count);
    add_metric(result, "total", *about, &sum.value, 1);
    for (size_t i = result->metric_count - 2; i < result->metric_count; i++) {
        result->metrics[i].time_enabled = (double)sum.time_enabled;
        result->metrics[i].time_running = (double)sum.time_running;
    }
}

static void add_metrics(struct result *result, const struct slices *slices)
{
    const struct tare_metric time = {.name = "time", .unit = "ns", .kind = TARE_TIME};
    const struct tare_metric calls = {.name = "calls", .unit = "count", .kind = TARE_EXACT_COUNT};
    uint64_t total[ROW_LIMIT] = {0};
    double times[LEDGER_MARKS + 1];

    for (size_t i = 0; i < slices->count; i++) {
        times[i] = (double)slices->rows[i][ROW_NANOSECONDS] / (double)slices->rows[i][ROW_CALLS];
        for (size_t j = 0; j < ROW_EVENTS + 3 * tr_regions.settings.event_count; j++)
            total[j] += slices->rows[i][j];
    }
    add_metric(result, "wall", time, times, slices->count)->clock = true;
    add_metric(result, "total", calls, &(double){(double)total[ROW_CALLS]}, 1);
    add_metric(result, "total", time, &(double){(double)total[ROW_NANOSECONDS]}, 1);
    for (size_t i = 0; i < tr_system_count(tr_regions.settings.supervisor, false); i++)
        add_event(result, slices, total, i);

    /* Ratios of the totals would only repeat those of the calls. */
    size_t counted = result->metric_count, kept = counted;

    tr_derive_metrics(result, 0, 0);
    for (size_t i = counted; i < result->metric_count; i++) {
        if (tr_same(result->metrics[i].instrument, "total"))
            tr_metric_free(&result->metrics[i]);
        else
            result->metrics[kept++] = result->metrics[i];
    }
    result->metric_count = kept;
}

static void describe(struct result *result, struct region *region, const struct slices *slices)
{
    uint64_t stray = region->stray_ends, unended = region->unended;
    const char *why_no_warm_up = tr_regions.settings.why_no_warm_up.text;

    if (stray || unended) {
        TR_AUTOFREE char *message = tr_format("unbalanced: ends without a begin: %" PRIu64
                                              "; begins without an end: %" PRIu64,
                                              stray, unended);

        tr_result_warn(result, "unbalanced", message,
                       "end each region on the thread that began it, innermost first");
    }
    if (*why_no_warm_up)
        tr_result_warn(result, "bad-setting", why_no_warm_up, "give a whole number, such as 100");
    if (slices->count) {
        add_metrics(result, slices);
    } else if (stray || unended) {
        result->status = STATUS_FAILED;
        result->reason = tr_copy(result->warnings[0].message);
    } else {
        result->status = STATUS_SKIPPED;
        result->reason =
            tr_copy(region->warm_up_calls ? "every call was warm-up" : "no call has ended yet");
    }
}

/* All that outlives a failed allocation, so that it can be freed. */
struct collection {
    struct results *results;
    struct slices *slices;
    struct sum {
        struct region *region;
        struct ledger *ledger;
    } * sums; /* in order of first use */
    size_t count;
};

static void add_context(void *data)
{
    struct results *results = data;
    uint64_t dropped = tr_regions.dropped;

    results->complete = dropped == 0;
    results->source = tr_copy("regions");
    results->context = tr_machine_context();
    tr_json_put_number(results->context, "warm_up_calls", (double)tr_regions.settings.warm_up);
    tr_json_put_number(results->context, "dropped_calls", (double)dropped);
}

static void add_up(struct collection *all)
{
    all->slices = tr_alloc(1, sizeof *all->slices);
    all->sums = tr_alloc(tr_regions.count, sizeof *all->sums);
    all->count = tr_regions.count;
    for (size_t bucket = 0; bucket < NAME_BUCKETS; bucket++) {
        for (struct region *region = tr_regions.buckets[bucket]; region; region = region->next) {
            struct ledger *ledger = tr_ledger_new(tr_regions.settings.event_count);

            if (!ledger)
                tr_out_of_memory();
            all->sums[region->number] = (struct sum){region, ledger};
            tr_ledger_pour(region->ended, ledger, all->slices);
        }
        for (struct recorder *recorder = tr_regions.recorders; recorder; recorder = recorder->next)
            for (struct share *share = recorder->buckets[bucket]; share; share = share->next)
                tr_ledger_pour(share->ledger, all->sums[share->region->number].ledger, all->slices);
    }
}

/* Under the lock. */
static void add_cases(void *data)
{
    const struct region_settings *settings = &tr_regions.settings;
    struct collection *all = data;

    tr_results_add_instrument(all->results, "wall", NULL);
    tr_results_add_instrument(all->results, "total", NULL);
    if (settings->event_count || *settings->why_no_events.text)
        tr_results_add_instrument(all->results, COUNTER_ID,
                                  settings->event_count ? NULL : settings->why_no_events.text);
    add_up(all);
    for (struct sum *sum = all->sums; sum < all->sums + all->count && sum->region; sum++) {
        tr_ledger_slice(sum->ledger, all->slices);
        describe(tr_results_add(all->results, sum->region->name), sum->region, all->slices);
    }
}

bool tr_collect_regions(struct results *results)
{
    struct collection all = {.results = results};

    if (!tr_try(add_context, results))
        return false;
    pthread_mutex_lock(&tr_regions.lock);

    bool ok = tr_try(add_cases, &all);

    pthread_mutex_unlock(&tr_regions.lock);
    for (size_t i = 0; i < all.count; i++)
        free(all.sums[i].ledger);
    free(all.sums);
    free(all.slices);
    return ok;
}
