/* Takes the machine out of a history's values, as a stored comparison does for two runs. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "stats/order.h"
#include "stats/runs.h"

#include <math.h>

/* The first few quiet runs are references, and so is any later one that is like none of them. */
enum { ENOUGH_REFERENCES = 3, MOST_REFERENCES = 16 };

/* The typical cost in cycles, by way of each reference that met the same states; or NaN. */
static double match_references(const struct history_case *entry, struct burst_series run)
{
    double costs[MOST_REFERENCES];
    size_t count = 0;

    for (size_t i = 0; i < entry->reference_count; i++) {
        const struct reference_run *reference = &entry->references[i];
        struct interval change =
            tr_matched_change((struct burst_series){&reference->bursts, &reference->states}, run,
                              tr_clock_power(entry->kind), 0, 0.05);

        if (isfinite(change.low))
            costs[count++] = reference->in_cycles * exp(change.estimate);
    }
    return tr_median(costs, count);
}

static void add_reference(struct history_case *entry, struct burst_series run, double in_cycles)
{
    struct reference_run *reference = TR_PUSH(entry->references, entry->reference_count);

    tr_series_copy(run.values, &reference->bursts);
    tr_series_copy(run.states, &reference->states);
    reference->in_cycles = in_cycles;
}

void tr_history_measure(struct history_case *entry, struct history_point *point,
                        const struct result *result, const struct metric *metric)
{
    const struct metric *time = tr_result_measured(result, "wall.time");
    const struct metric *cycles = tr_result_metric(result, "wall", "cycles");
    struct burst_series run = {&metric->bursts, &result->states};
    bool can_match = tr_can_match(result, metric) && metric->summary.median > 0;
    double matched = can_match ? match_references(entry, run) : NAN;

    point->value = tr_metric_cost_interval(metric);
    point->clock = time && cycles && cycles->summary.median > 0
                       ? time->summary.median / cycles->summary.median
                       : NAN;
    point->probe = tr_median(result->probe.values, result->probe.count);
    point->idle = tr_is_noisy(entry->kind) && result->quiet ? result->idle : NAN;
    point->disturbed = tr_is_noisy(entry->kind) && cycles && !result->quiet && isnan(matched);
    point->ran_long = tr_had_long_run(metric);
    entry->rare |= tr_has_rare_cost(metric);

    double typical = isnan(matched)
                         ? metric->summary.median / pow(point->clock, tr_clock_power(entry->kind))
                         : matched;

    point->in_cycles = isfinite(metric->amortised) && metric->summary.median > 0
                           ? typical * metric->amortised / metric->summary.median
                       : isfinite(metric->amortised) ? metric->amortised
                                                     : typical;
    if (can_match && result->quiet && typical > 0 &&
        entry->reference_count < (isnan(matched) ? MOST_REFERENCES : ENOUGH_REFERENCES))
        add_reference(entry, run, typical);
}

static bool is_fine(const struct history_point *point)
{
    return !point->rough && isfinite(point->value.estimate);
}

static const char *cpu_of(const struct history *history, const struct history_point *point)
{
    const char *cpu = tr_json_text(history->runs[point->run].context, "cpu");

    return cpu ? cpu : "";
}

/* A run can take a steadily busy sibling for an idle one. The other runs on its CPU show that. */
static void find_false_quiet(const struct history *history, struct history_case *entry)
{
    struct history_point *last = entry->points + entry->point_count, *end;
    TR_AUTOFREE double *idles = tr_alloc(entry->point_count, sizeof *idles);

    for (struct history_point *point = entry->points; point < last;) {
        size_t count = 0;

        for (end = point; end < last && tr_same(cpu_of(history, end), cpu_of(history, point));
             end++)
            if (end->idle > 0)
                idles[count++] = end->idle;
        for (double usual = tr_median(idles, count); point < end; point++)
            point->disturbed |= point->idle > usual && !tr_same_idle(point->idle, usual);
    }
}

/* A disturbed point that is too far from the last fine one for that to explain, counts. */
static void mark_rough(struct history_case *entry)
{
    double last = NAN;

    for (struct history_point *point = entry->points; point < entry->points + entry->point_count;
         point++) {
        bool far = fabs(log(point->value.estimate / last)) > log(TR_MOST_SLOWDOWN);

        point->rough = (point->disturbed && !far) || (entry->rare && !point->ran_long);
        last = is_fine(point) && !point->disturbed ? point->value.estimate : last;
    }
    for (size_t i = 0; isnan(last) && i < entry->point_count; i++)
        entry->points[i].rough = entry->rare && !entry->points[i].ran_long;
}

/* Most cases follow the clock rate, but one that waits for memory doesn't. So a case is searched in
 * cycles if those move less from run to run than its time does. */
void tr_history_set_levels(const struct history *history, struct history_case *entry)
{
    TR_AUTOFREE double *clocks = tr_alloc(entry->point_count, sizeof *clocks);
    double in_time = 0, in_cycles = 0;
    const struct history_point *last = NULL;
    size_t count = 0;

    find_false_quiet(history, entry);
    mark_rough(entry);
    for (struct history_point *point = entry->points; point < entry->points + entry->point_count;
         point++) {
        if (!is_fine(point) || !(point->in_cycles > 0))
            continue;
        if (point->clock > 0)
            clocks[count++] = point->clock;
        in_time += last ? fabs(log(point->value.estimate / last->value.estimate)) : 0;
        in_cycles += last ? fabs(log(point->in_cycles / last->in_cycles)) : 0;
        last = point;
    }

    double usual = pow(tr_median(clocks, count), tr_clock_power(entry->kind));

    entry->by_cycles = in_cycles < in_time && usual > 0;
    for (struct history_point *point = entry->points; point < entry->points + entry->point_count;
         point++)
        point->level = entry->by_cycles && point->in_cycles > 0 ? point->in_cycles * usual
                                                                : point->value.estimate;
}
