/* Looks for shifts among the points of a history that were measured well. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "tool/compare/judge.h"

#include <math.h>

/* How often a whole history of noise may get a mark. Its cases share that. */
static const double false_marks = 0.005;

/* That for a time is far enough under 5% to pass nearly every estimate of such a step. */
static const double time_threshold = 0.035;

/* The factor by which one run of anything but an exact count may be off. */
static const double most_fluke = 4;

/* As in a stored comparison, runs that were not quiet may differ by as much as their probes do. */
static bool machine_explains(const struct history_case *entry, const struct history_point *before,
                             const struct history_point *after, const struct shift *shift)
{
    double drift = tr_clock_power(entry->kind) * log(after->probe / before->probe);

    return !entry->by_cycles && !(before->clock > 0 && after->clock > 0) &&
           drift / log(shift->after / shift->before) > 0.5;
}

/* Returns the case's largest fluke. */
static double find_shifts(const struct history *history, struct history_case *entry, double chance)
{
    TR_AUTOFREE double *levels = tr_alloc(entry->point_count, sizeof *levels);
    TR_AUTOFREE const struct history_point **points =
        tr_alloc(entry->point_count, sizeof(struct history_point *));
    size_t count = 0;

    tr_history_set_levels(history, entry);
    for (const struct history_point *point = entry->points;
         point < entry->points + entry->point_count; point++) {
        if (!point->rough && isfinite(point->level)) {
            points[count] = point;
            levels[count++] = point->level;
        }
    }

    struct trend trend = tr_find_trend(
        levels, count,
        (struct trend_rules){tr_is_noisy(entry->kind) ? time_threshold
                                                      : tr_default_threshold(entry->kind, false),
                             chance, entry->kind == KIND_EXACT_COUNT ? 1 : most_fluke});

    for (const struct shift *shift = trend.shifts;
         shift && shift < trend.shifts + trend.shift_count; shift++)
        if (!machine_explains(entry, points[shift->from], points[shift->to], shift))
            *TR_PUSH(entry->shifts, entry->shift_count) =
                (struct shift){shift->kind,
                               points[shift->from]->run,
                               points[shift->to]->run,
                               points[shift->earliest]->run,
                               points[shift->latest]->run,
                               shift->before,
                               shift->after};
    free(trend.shifts);
    return trend.fluke;
}

/* A last run can't show whether it is a fluke. One case has too few runs to show what flukes the
 * machine has, but the others show that too. An exact count has none, so its last run is as sure as
 * any. */
static void weigh_last_run(struct history_case *entry, double fluke)
{
    const struct shift *last = entry->shift_count ? &entry->shifts[entry->shift_count - 1] : NULL;

    if (last && last->kind == SHIFT_LAST_RUN && entry->kind != KIND_EXACT_COUNT &&
        fabs(log(last->after / last->before)) < fmin(2 * log(fluke), log(most_fluke)))
        entry->shift_count--;
}

void tr_history_find_shifts(struct history *history)
{
    double searched = 0, largest = 1, second = 1;

    for (size_t i = 0; i < history->case_count; i++)
        searched += history->cases[i].value_count >= TR_FEWEST_FOR_A_SHIFT;
    for (size_t i = 0; i < history->case_count; i++) {
        double fluke = find_shifts(history, &history->cases[i], false_marks / fmax(searched, 1));

        second = fmax(second, fmin(fluke, largest));
        largest = fmax(largest, fluke);
    }
    for (size_t i = 0; i < history->case_count; i++)
        weigh_last_run(&history->cases[i], second);
}
