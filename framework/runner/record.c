/* Moves samples from a worker to its case, and turns amounts of work into rates. */
#include "runner/record.h"

#include "base/memory.h"
#include "base/number.h"
#include "runner/commands.h"
#include "stats/order.h"
#include "stats/shape.h"

#include <math.h>

/* Inserts a summary at the front of each part's list: the part's share of the metric, as a median
 * over the batches, or as a ratio of sums if some batches lack the part. A level's part gets its
 * mean value. */
static void sum_up_parts(struct worker_metric *metric)
{
    const char *name;
    json_t *list;

    json_object_foreach(metric->parts, name, list) {
        size_t count = json_array_size(list), known = 0;
        TR_AUTOFREE double *values = tr_alloc(count, sizeof *values);
        double part = 0, whole = 0;

        for (size_t i = 0; i < count; i++)
            part += values[i] = json_number_value(json_array_get(list, i));
        for (size_t i = 0; i < metric->count; i++) {
            whole += fmax(metric->values[i], 0);
            if (count == metric->count && metric->values[i] > 0)
                values[known++] = values[i] / metric->values[i];
        }
        json_array_insert_new(list, 0,
                              json_real(metric->kind == KIND_LEVEL ? part / (double)count
                                        : known                    ? tr_median(values, known)
                                        : whole > 0                ? part / whole
                                                                   : 0));
    }
}

/* Leaves one value, for all the worker's iterations. */
static void add_up(const struct worker *worker, struct worker_metric *metric)
{
    double total = metric->count == worker->batch_count ? 0 : NAN;

    if (metric->count < 2)
        return;
    for (size_t i = 0; i < metric->count && i < worker->batch_count; i++)
        total += metric->values[i] * (double)worker->batches[i].iterations;
    metric->values[0] = metric->kind == KIND_LEVEL ? metric->values[metric->count - 1]
                                                   : total / (double)worker->iterations;
    metric->count = 1;
}

/* Adds a worker's values to its case's metric. A long run adds only to metrics that short processes
 * have reported, and never to a level, which has no total. */
static void add_values(const struct worker *worker, const struct worker_metric *from)
{
    struct result *all = &worker->the_case->measured.all;
    struct metric *metric = tr_result_metric(all, from->instrument, from->name);
    const char *name;
    json_t *list;

    if (worker->task.long_run) {
        if (metric && metric->kind != KIND_LEVEL)
            tr_series_add(&metric->wholes, from->values, from->count);
        return;
    }
    if (!metric)
        metric = tr_result_add_metric(all, from->instrument, from->name, from->unit, from->better,
                                      from->kind);
    metric->clock |= from->clock;
    metric->single |= from->single;
    metric->below = fmax(metric->below, from->below);
    metric->time_enabled += from->time_enabled;
    metric->time_running += from->time_running;
    if (from->single || !worker->task.single)
        tr_series_add(&metric->samples, from->values, from->count);
    /* A metric of single iterations keeps its reason even if it has values, since only some batches
     * may have resolved it. */
    if (from->single && from->reason)
        tr_replace(&metric->reason, from->reason);
    else if (!from->single)
        tr_replace(&metric->reason, metric->samples.count ? NULL
                                    : from->reason        ? from->reason
                                                          : "no sample had a value");
    metric->parted += json_object_size(from->parts) > 0;
    json_object_foreach(from->parts, name, list) {
        metric->parts = metric->parts ? metric->parts : json_object();
        tr_json_append_number(metric->parts, name, json_number_value(json_array_get(list, 0)));
    }
}

/* Fills in the values of `rate`, as `amount` per second of `clock`, and adds it to the case. If its
 * kind is a time, the values are the ns per unit of `amount`. */
static void add_rate(const struct worker *worker, struct worker_metric rate, double amount,
                     const struct worker_metric *clock)
{
    rate.values = tr_alloc(clock->count, sizeof(double));
    rate.count = clock->count;
    for (size_t i = 0; i < clock->count; i++)
        rate.values[i] = tr_shorten(rate.kind == KIND_TIME ? clock->values[i] / amount
                                                           : 1e9 * amount / clock->values[i]);
    add_values(worker, &rate);
    free(rate.values);
}

static void add_throughput(const struct worker *worker, const char *what, double amount,
                           const struct worker_metric *clock)
{
    struct worker_metric rate = {clock->instrument, tr_format("%s-per-second", what),
                                 tr_format("%s/s", what), .better = TARE_HIGHER, .kind = KIND_RATE};

    if (amount > 0)
        add_rate(worker, rate, amount, clock);
    free(rate.name);
    free(rate.unit);
}

/* A counter is a figure of the case's own making, and has no total. */
static void add_case_metric(const struct worker *worker, struct worker_metric metric,
                            const struct worker_metric *clock)
{
    bool is_rate = metric.form == AS_RATE;

    metric.unit =
        tr_format("%s%s", is_rate && !*metric.unit ? "items" : metric.unit, is_rate ? "/s" : "");
    if (metric.form != AS_GIVEN)
        add_rate(worker, metric, metric.values[0], clock);
    else if (!worker->task.long_run)
        add_values(worker, &metric);
    free(metric.unit);
}

static void explain(const struct worker *worker, char *id, char *reason)
{
    const struct program *program = worker->the_case->program;

    for (size_t i = 0; i < program->instrument_count; i++) {
        const struct result *known = &program->instruments[i].metrics;

        for (size_t j = 0; tr_same(program->instruments[i].id, id) && j < known->metric_count; j++)
            add_values(worker,
                       &(struct worker_metric){id, known->metrics[j].name, .reason = reason});
    }
}

/* The clock that times the case: the wall clock, unless the case used another. A device's clock
 * doesn't count if it read 0 in half of the batches or more. */
static const struct worker_metric *clock_of(const struct worker_report *report)
{
    for (size_t i = 1; i < report->instrument_metrics; i++) {
        const struct worker_metric *metric = &report->metrics[i];
        size_t idle = 0;

        for (size_t at = 0; metric->drains && at < metric->count; at++)
            idle += metric->values[at] == 0;
        if (metric->clock && 2 * idle < metric->count)
            return metric;
    }
    return report->metrics;
}

static void add_metrics(struct worker *worker)
{
    struct worker_report *report = &worker->report;
    const struct instrument_info *alone = worker->task.alone;
    const struct worker_metric *clock = clock_of(report);

    for (size_t i = 0; i < report->instrument_metrics; i++) {
        struct worker_metric *metric = &report->metrics[i];

        sum_up_parts(metric);
        if (worker->task.long_run || tr_runs_once(worker->the_case))
            add_up(worker, metric);
        for (size_t j = 0; metric->kind == KIND_TIME && j < metric->count; j++)
            metric->values[j] = tr_shorten(metric->values[j]);
        if ((metric->count || metric->reason) && (!alone || tr_same(metric->instrument, alone->id)))
            add_values(worker, metric);
    }
    for (size_t i = 0; i + 1 < report->unavailable.count; i += 2)
        explain(worker, report->unavailable.items[i], report->unavailable.items[i + 1]);
    if (alone)
        return;
    for (size_t i = report->instrument_metrics; i < report->metric_count; i++)
        add_case_metric(worker, report->metrics[i], clock);
    add_throughput(worker, "bytes", report->bytes, clock);
    add_throughput(worker, "items", report->items, clock);
}

/* A case that runs once has its batch cut into parts, which together make one sample. */
static void add_burst(const struct worker *worker, size_t first, size_t count)
{
    struct case_state *the_case = worker->the_case;
    struct measurements *measured = &the_case->measured;
    struct burst *burst = TR_PUSH(measured->bursts, measured->burst_count);
    TR_AUTOFREE struct probes *probes = tr_alloc(count, sizeof *probes);
    size_t asleep = 0;

    *burst = (struct burst){measured->processes, measured->batches,
                            .count = tr_runs_once(the_case) ? 1 : count};
    for (size_t i = 0; i < count; i++) {
        const struct batch *batch = &worker->batches[first + i];

        probes[i] = batch->probes;
        asleep += batch->running < (batch->elapsed - batch->lost) / 2;
        if (measured->cycle == 0 || probes[i].ns[PROBE_ADD] < measured->cycle)
            measured->cycle = fmax(probes[i].ns[PROBE_ADD], 0);
    }
    tr_learn_state(&the_case->program->options->machine->quiet, probes, count, burst->state);
    for (size_t i = 0; i < burst->count; i++)
        *TR_PUSH(measured->ratios, measured->batches) =
            fmax(tr_wide_ratio(probes[i ? i - 1 : 0]), tr_wide_ratio(probes[i]));
    if (2 * asleep > count || clock_of(&worker->report) != worker->report.metrics)
        measured->off_core += burst->count;
}

/* Adds the worker's signs of unwritten memory and learned branches to its case. Returns whether
 * most of its batches computed on subnormals. */
static bool add_signs(const struct worker *worker)
{
    struct measurements *measured = &worker->the_case->measured;
    size_t subnormal = 0;

    for (size_t i = 0; i < worker->batch_count; i++)
        subnormal += worker->batches[i].subnormal;
    if (worker->report.unwritten > measured->unwritten)
        measured->unwritten = worker->report.unwritten;
    measured->learned = fmax(measured->learned, worker->report.learned);
    return 2 * subnormal > worker->batch_count;
}

static void add_process(struct worker *worker)
{
    struct case_state *the_case = worker->the_case;
    struct result *result = the_case->result;
    const struct worker_metric *clock = clock_of(&worker->report);

    for (size_t first = 0, end = 1; end <= worker->batch_count; end++) {
        if (end == worker->batch_count || worker->batches[end - 1].ends_burst) {
            add_burst(worker, first, end - first);
            first = end;
        }
    }
    add_metrics(worker);

    int trend = tr_trend_of(clock->values, clock->count);

    the_case->measured.rising += trend > 0;
    the_case->measured.falling += trend < 0;
    the_case->measured.subnormal += add_signs(worker);
    the_case->measured.processes++;
    if (the_case->declared.command)
        tr_note_output(worker);
    the_case->checkable |= worker->report.checkable;
    result->bytes = worker->report.bytes;
    result->items = worker->report.items;
    result->iterations = tr_runs_once(the_case)
                             ? worker->iterations
                             : worker->batches[worker->batch_count - 1].iterations;
    result->status = STATUS_OK;
    tr_replace(&result->reason, NULL);
}

/* The first segments are short while their size is found. They miss rare costs that every later one
 * has, and would make a steady run seem to rise. */
static bool is_rising(const struct worker *worker, const struct worker_metric *clock)
{
    size_t first = 0;

    while (first + 1 < clock->count && first + 1 < worker->batch_count &&
           worker->batches[first + 1].iterations > 2 * worker->batches[first].iterations)
        first++;
    return tr_trend_of(clock->values + first, clock->count - first) > 0;
}

/* Time lost to other processes is taken off only the wall time of a case with one thread. For any
 * other case, the share that may have been lost is kept as `doubt`. */
static void add_long_run(struct worker *worker)
{
    struct measurements *measured = &worker->the_case->measured;
    const struct worker_metric *clock = clock_of(&worker->report);
    struct long_run run = {tr_alloc(worker->batch_count, sizeof *run.segments),
                           worker->batch_count,
                           worker->iterations,
                           .rising = is_rising(worker, clock),
                           .subnormal = add_signs(worker),
                           .busy = worker->report.busy};
    double elapsed = 0, lost = 0;

    for (size_t i = 0; i < run.count; i++) {
        /* An interruption can spoil any one probe. */
        struct probes around[] = {worker->batches[i ? i - 1 : run.count - 1].probes,
                                  worker->batches[i].probes,
                                  worker->batches[(i + 1) % run.count].probes};

        run.segments[i].iterations = (double)worker->batches[i].iterations;
        tr_state_of(tr_median_probes(around, TR_COUNT(around)), run.segments[i].state);
        elapsed += worker->batches[i].elapsed;
        lost += worker->batches[i].lost;
    }
    if (worker->report.threaded || clock != worker->report.metrics)
        run.doubt = fmin(fmax(lost, worker->waited) / elapsed, 1);
    *TR_PUSH(measured->long_runs, measured->long_run_count) = run;
    add_metrics(worker);
}

/* If a device can't be timed, the wall time may be only that of handing it the work. */
static const char *why_untimed(const struct worker_report *report)
{
    if (clock_of(report) != report->metrics && !clock_of(report)->drains)
        return NULL; /* the case gives its own time */
    for (size_t i = 0; i < report->instrument_metrics; i++) {
        const struct worker_metric *metric = &report->metrics[i];
        bool any = false;

        for (size_t at = 0; at < metric->count; at++)
            any |= isfinite(metric->values[at]) != 0;
        if (metric->clock && metric->drains && metric->count && !any)
            return metric->reason;
    }
    return NULL;
}

void tr_record(struct worker *worker)
{
    const struct instrument_info *alone = worker->task.alone;

    if (!worker->finished && worker->status == STATUS_OK)
        return;
    /* Work that nothing waited for may also crash the process as it exits. */
    if ((worker->finished || worker->status == STATUS_CRASHED) && !alone &&
        why_untimed(&worker->report)) {
        tr_case_end(worker->the_case, STATUS_FAILED, why_untimed(&worker->report));
    } else if (worker->finished) {
        (alone ? add_metrics : worker->task.long_run ? add_long_run : add_process)(worker);
    } else if (alone) {
        TR_AUTOFREE char *reason =
            tr_format("under %s the case %s: %s", alone->id,
                      worker->status == STATUS_SKIPPED ? "was skipped" : "didn't finish",
                      worker->reason ? worker->reason : "no reason was given");

        explain(worker, alone->id, reason);
    } else {
        tr_case_end(worker->the_case, worker->status, worker->reason);
    }
    worker->the_case->changed = true;
}
