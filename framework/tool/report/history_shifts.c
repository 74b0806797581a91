/* Looks for shifts in a history, among points that were measured equally well. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "stats/order.h"
#include "tool/compare/allowance.h"

#include <math.h>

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

/* Some of a case's measured points. */
struct level {
    double *values, *errors;
    const struct history_point **points;
    size_t count;
};

static struct level level_of(const struct history_case *entry, bool fine, bool rough)
{
    struct level level = {tr_alloc(entry->point_count, sizeof(double)),
                          tr_alloc(entry->point_count, sizeof(double)),
                          tr_alloc(entry->point_count, sizeof(struct history_point *)), 0};

    for (size_t i = 0; i < entry->point_count; i++) {
        struct interval value = entry->points[i].value;

        if (!(value.estimate > 0) || !(entry->points[i].rough ? rough : fine))
            continue;
        /* A 95% interval is about four standard errors wide. */
        level.errors[level.count] = fmax(0, (value.high - value.low) / value.estimate / 4);
        level.points[level.count] = &entry->points[i];
        level.values[level.count++] = value.estimate;
    }
    return level;
}

/* The thresholds are those of a comparison of stored files. Where `finer` has runs on both sides of
 * a shift, it has the last word. */
static void add_shifts(struct history_case *entry, const struct level *level,
                       const struct level *finer)
{
    size_t count;
    struct shift *shifts =
        tr_find_shifts(level->values, level->count, tr_median(level->errors, level->count),
                       tr_default_threshold(entry->timed, false), &count);

    for (struct shift *shift = shifts; shift && shift < shifts + count; shift++) {
        if (shift->kind == SHIFT_LAST_RUN && finer && finer->count &&
            finer->points[finer->count - 1]->run > level->points[shift->to]->run)
            continue;
        shift->from = level->points[shift->from]->run;
        shift->to = level->points[shift->to]->run;
        if (!finer || finer->count < TR_FEWEST_FOR_A_SHIFT || shift->to < finer->points[0]->run ||
            shift->from > finer->points[finer->count - 1]->run)
            *TR_PUSH(entry->shifts, entry->shift_count) = *shift;
    }
    free(shifts);
}

/* Whether a gap of over `factor` lies between the two values before `at` and the two from it on. */
static bool is_leap(const struct level *all, size_t at, double factor)
{
    const double *v = all->values;
    size_t earlier = at > 1 ? at - 2 : 0, later = at + 1 < all->count ? at + 1 : at;

    return fmin(v[at], v[later]) > factor * fmax(v[at - 1], v[earlier]) ||
           factor * fmax(v[at], v[later]) < fmin(v[at - 1], v[earlier]);
}

static bool is_marked(const struct history_case *entry, size_t from, size_t to)
{
    for (size_t i = 0; i < entry->shift_count; i++)
        if (entry->shifts[i].from <= from && to <= entry->shifts[i].to)
            return true;
    return false;
}

/* A regression can itself end a case's quiet, by making it long or asleep. So between the two kinds
 * of point, a step is marked if no neighbour could explain it. */
static void add_leaps(struct history_case *entry, const struct level *all)
{
    for (size_t i = 1; all->count >= TR_FEWEST_FOR_A_SHIFT && i < all->count; i++) {
        const struct history_point *before = all->points[i - 1], *after = all->points[i];

        if (before->rough != after->rough && (!entry->rare || before->looked == after->looked) &&
            is_leap(all, i, TR_MOST_SLOWDOWN) && !is_marked(entry, before->run, after->run))
            *TR_PUSH(entry->shifts, entry->shift_count) =
                (struct shift){i + 1 == all->count ? SHIFT_LAST_RUN : SHIFT_STEP, before->run,
                               after->run, all->values[i] / all->values[i - 1]};
    }
}

static int by_start(const void *first, const void *second)
{
    const struct shift *a = first, *b = second;

    return (a->from > b->from) - (a->from < b->from);
}

/* A change in how well a case was measured is no step, so each kind of point is searched apart. */
static void find_shifts(struct history_case *entry)
{
    struct level levels[] = {level_of(entry, true, false), level_of(entry, false, true),
                             level_of(entry, true, true)};

    add_shifts(entry, &levels[0], NULL);
    add_shifts(entry, &levels[1], &levels[0]);
    add_leaps(entry, &levels[2]);
    if (entry->shifts)
        qsort(entry->shifts, entry->shift_count, sizeof *entry->shifts, by_start);
    for (size_t i = 0; i < TR_COUNT(levels); i++) {
        free(levels[i].values);
        free(levels[i].errors);
        free(levels[i].points);
    }
}

void tr_history_find_shifts(struct history *history)
{
    share_idle(history);
    for (size_t i = 0; i < history->case_count; i++) {
        mark_rough(history, &history->cases[i]);
        find_shifts(&history->cases[i]);
    }
}
