/* Uses what runs know of their machine: its quiet, its clock rate and its probes. */
#include "tool/report/history_levels.h"

#include "base/memory.h"
#include "stats/order.h"
#include "tool/compare/allowance.h"

#include <math.h>

/* A sibling slows some code far more than it slows the probe: up to this power of it. */
static const double slowdown_power = 4;

/* How near to a level a rough point must lie to be taken for one that nothing disturbed. */
static const double same_level = 0.02;

enum { NEAREST = 6 }; /* the runs on each side of a shift that say what the machine did there */

/* A run that only ever saw a steadily busy sibling took too high a ratio for idle. */
static void share_idle(struct history *history)
{
    for (struct history_run *run = history->runs; run < history->runs + history->run_count; run++)
        for (size_t i = 0; i < history->run_count; i++)
            if (tr_same(tr_json_text(run->context, "cpu"),
                        tr_json_text(history->runs[i].context, "cpu")))
                run->idle = fmin(run->idle, history->runs[i].idle);
}

static void mark_rough(const struct history *history, struct history_case *entry)
{
    bool any_fine = false;

    for (size_t i = 0; i < entry->point_count; i++) {
        struct history_point *point = &entry->points[i];
        bool quiet = tr_same_idle(point->idle, history->runs[point->run].idle);

        point->rough = (entry->timed && !quiet) || (entry->rare && !point->looked);
        any_fine |= !point->rough && isfinite(point->value.estimate);
    }
    for (size_t i = 0; i < entry->point_count; i++)
        entry->points[i].rough &= any_fine;
}

static double at_clock(const struct history_case *entry, const struct history_point *point,
                       double clock)
{
    double slower = point->clock / clock;

    return point->value.estimate * (tr_is_rate(entry->unit) ? slower : 1 / slower);
}

/* Most cases follow the clock rate, but one that waits for memory doesn't. So a case is searched in
 * cycles if those move less from run to run than its time does. */
static void choose_cycles(struct history_case *entry)
{
    struct level fine = tr_level_of(entry, true, false);
    double *clocks = tr_alloc(fine.count, sizeof *clocks), in_time = 0, in_cycles = 0;

    for (size_t i = 0; i < fine.count; i++)
        clocks[i] = fine.points[i]->clock;
    for (size_t i = 1; i < fine.count; i++) {
        in_time += fabs(log(fine.values[i] / fine.values[i - 1]));
        in_cycles +=
            fabs(log(at_clock(entry, fine.points[i], 1) / at_clock(entry, fine.points[i - 1], 1)));
    }
    entry->by_cycles = tr_is_timed(entry->unit) && in_cycles < 0.9 * in_time;

    double usual = entry->by_cycles ? tr_median(clocks, fine.count) : NAN;

    for (size_t i = 0; entry->by_cycles && i < entry->point_count; i++)
        if (!entry->points[i].rough)
            entry->points[i].level = at_clock(entry, &entry->points[i], usual);
    free(clocks);
    tr_level_free(&fine);
}

void tr_history_set_levels(struct history *history)
{
    share_idle(history);
    for (size_t i = 0; i < history->case_count; i++) {
        struct history_case *entry = &history->cases[i];

        for (size_t j = 0; j < entry->point_count; j++)
            entry->points[j].level = entry->points[j].value.estimate;
        mark_rough(history, entry);
        choose_cycles(entry);
    }
}

struct level tr_level_of(const struct history_case *entry, bool fine, bool rough)
{
    struct level level = {tr_alloc(entry->point_count, sizeof(double)),
                          tr_alloc(entry->point_count, sizeof(struct history_point *)), 0};

    for (size_t i = 0; i < entry->point_count; i++) {
        const struct history_point *point = &entry->points[i];

        if (isfinite(point->level) && (point->rough ? rough : fine)) {
            level.points[level.count] = point;
            level.values[level.count++] = point->level;
        }
    }
    return level;
}

void tr_level_free(struct level *level)
{
    free(level->values);
    free(level->points);
}

size_t tr_points_before(const struct level *level, size_t run)
{
    size_t count = 0;

    while (count < level->count && level->points[count]->run < run)
        count++;
    return count;
}

bool tr_is_probed(const struct level *level)
{
    for (size_t i = 0; i < level->count; i++)
        if (!(level->points[i]->probe > 0))
            return false;
    return true;
}

/* How slow the machine was in some runs, as logarithms: the quartiles of its probes or cycles. */
struct pace {
    double low, high;
    bool quiet;
};

static struct pace pace_of(const struct level *level, size_t start, size_t end)
{
    double paces[NEAREST];
    size_t count = 0;
    bool probed = tr_is_probed(level), quiet = true;

    for (size_t i = start; i < end; i++) {
        const struct history_point *point = level->points[i];
        double pace = probed ? point->probe : point->clock;

        quiet &= point->idle > 0 && !point->rough;
        if (pace > 0)
            paces[count++] = log(pace);
    }

    double *sorted = tr_sorted(paces, count);
    struct pace pace = {tr_quantile(sorted, count, 0.25), tr_quantile(sorted, count, 0.75), quiet};

    free(sorted);
    return pace;
}

/* How far the case followed the clock rate in other runs where that moved by `least`: 0 to 1. */
static double following(const struct level *level, size_t except, double least)
{
    double levels = 0, clocks = 0;

    for (size_t i = 1; i < level->count; i++) {
        double clock = fabs(log(level->points[i]->clock / level->points[i - 1]->clock));

        if (i != except && clock > least) {
            levels += fabs(log(level->values[i] / level->values[i - 1]));
            clocks += clock;
        }
    }
    return clocks > 0 ? fmin(levels / clocks, 1) : 1;
}

static bool got_slower(const struct history_case *entry, const struct shift *shift)
{
    return (shift->after > shift->before) != tr_is_rate(entry->unit);
}

bool tr_machine_explains(const struct history_case *entry, const struct level *level,
                         const struct shift *shift)
{
    size_t end = tr_points_before(level, shift->from + 1),
           next = tr_points_before(level, shift->to);
    struct pace before = pace_of(level, end > NEAREST ? end - NEAREST : 0, end);
    struct pace after =
        pace_of(level, next, next + NEAREST < level->count ? next + NEAREST : level->count);
    bool quiet = before.quiet && after.quiet;

    /* A faster clock gives more cycles to a case that waits for memory. */
    bool in_cycles = quiet && (entry->by_cycles || !tr_is_timed(entry->unit));
    double moved =
        got_slower(entry, shift) != in_cycles ? after.low - before.high : before.low - after.high;
    double size = fabs(log(shift->after / shift->before));

    return entry->timed && size < log(TR_MOST_SLOWDOWN) &&
           moved * (quiet ? following(level, next, size / 2) : slowdown_power) > size / 2;
}

static void take_side(size_t *from, size_t *to, size_t run, bool is_after)
{
    if (run > *from && run < *to)
        *(is_after ? to : from) = run;
}

void tr_narrow_shift(const struct history_case *entry, struct shift *shift)
{
    bool slower = got_slower(entry, shift);
    double fast = slower ? shift->before : shift->after;
    double slow = slower ? shift->after : shift->before;

    if (shift->kind == SHIFT_DRIFT || entry->by_cycles || entry->rare)
        return;

    /* A disturbed run is never faster for it, so one at the faster level is on that side. */
    for (size_t i = 0; i < entry->point_count; i++) {
        const struct history_point *point = &entry->points[i];

        if (point->rough && point->run > shift->from && point->run < shift->to &&
            log(point->level / fast) / log(slow / fast) < 1.0 / 3) {
            if (slower ? shift->earliest == shift->from : shift->latest == shift->to)
                take_side(&shift->earliest, &shift->latest, point->run, !slower);
            take_side(&shift->from, &shift->to, point->run, !slower);
        }
    }
    for (size_t i = 0; i < entry->point_count; i++)
        if (entry->points[i].rough && fabs(log(entry->points[i].level / slow)) < same_level)
            take_side(&shift->from, &shift->to, entry->points[i].run, slower);
}
