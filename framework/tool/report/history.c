/* Gathers runs into a history, puts them in order and looks for shifts. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "stats/order.h"
#include "tool/compare/allowance.h"
#include "tool/report/headline.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Reads "2026-01-31T12:00:00+01:00", and the same with a space, a fraction or no zone. */
static double seconds_of(const char *date)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = date ? strptime(date, "%Y-%m-%d", &parts) : NULL;

    if (rest && *rest)
        rest = strptime(rest + 1, "%H:%M:%S", &parts);
    if (!rest)
        return NAN;

    double seconds = (double)timegm(&parts);

    rest += strspn(rest, ".0123456789");
    if ((*rest == '+' || *rest == '-') && strptime(rest + 1, "%H:%M", &zone))
        seconds -= (*rest == '+' ? 60 : -60) * (60 * zone.tm_hour + zone.tm_min);
    return seconds;
}

static void add_point(struct history *history, const struct result *result)
{
    const struct metric *metric =
        history->metric ? tr_result_measured(result, history->metric) : tr_result_time(result);
    size_t position = tr_index_find(&history->names, result->name);

    if (position == TR_ABSENT) {
        position = history->case_count;
        TR_PUSH(history->cases, history->case_count)->name = tr_copy(result->name);
        tr_index_add(&history->names, history->cases[position].name, position);
    }

    struct history_case *entry = &history->cases[position];
    struct history_point *point = TR_PUSH(entry->points, entry->point_count);

    *point = (struct history_point){history->run_count - 1,
                                    result->status,
                                    {NAN, NAN, NAN},
                                    result->quiet ? result->idle : 0,
                                    .looked = result->reach > 0};
    if (metric && !entry->unit) {
        entry->unit = tr_copy(metric->unit);
        entry->better = metric->better;
        entry->timed = tr_is_timed(metric->unit) || metric->estimated;
    }
    if (metric && tr_same(metric->unit, entry->unit)) {
        point->value = tr_metric_cost_interval(metric);
        entry->rare |= isfinite(metric->amortised) != 0;
        history->measured++;
    }
}

void tr_history_add(struct history *history, const char *path, const struct results *results)
{
    struct history_run run = {.path = tr_copy(path),
                              .context = json_incref(results->context),
                              .basis = tr_results_basis(results),
                              .complete = results->complete,
                              .given = history->run_count,
                              .date = seconds_of(tr_json_text(results->context, "date")),
                              .idle = INFINITY};

    for (size_t i = 0; i < results->case_count; i++)
        if (results->cases[i].quiet && results->cases[i].idle > 0)
            run.idle = fmin(run.idle, results->cases[i].idle);
    *TR_PUSH(history->runs, history->run_count) = run;
    for (size_t i = 0; i < results->case_count; i++)
        add_point(history, &results->cases[i]);
}

static int by_date(const void *first, const void *second)
{
    const struct history_run *a = first, *b = second;

    if (a->date != b->date)
        return a->date < b->date ? -1 : 1;
    return (a->given > b->given) - (a->given < b->given);
}

static int by_run(const void *first, const void *second)
{
    const struct history_point *a = first, *b = second;

    return (a->run > b->run) - (a->run < b->run);
}

static void sort_runs(struct history *history)
{
    size_t *places = tr_alloc(history->run_count, sizeof *places);

    qsort(history->runs, history->run_count, sizeof *history->runs, by_date);
    for (size_t i = 0; i < history->run_count; i++)
        places[history->runs[i].given] = i;
    for (size_t i = 0; i < history->case_count; i++) {
        struct history_case *entry = &history->cases[i];

        for (size_t j = 0; j < entry->point_count; j++)
            entry->points[j].run = places[entry->points[j].run];
        qsort(entry->points, entry->point_count, sizeof *entry->points, by_run);
    }
    free(places);
}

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

void tr_history_finish(struct history *history, bool keep_order)
{
    history->by_date = !keep_order && history->run_count;
    for (size_t i = 0; i < history->run_count; i++)
        history->by_date &= !isnan(history->runs[i].date);
    if (history->by_date)
        sort_runs(history);
    share_idle(history);
    for (size_t i = 0; i < history->case_count; i++) {
        mark_rough(history, &history->cases[i]);
        find_shifts(&history->cases[i]);
    }
}

void tr_history_free(struct history *history)
{
    for (size_t i = 0; i < history->run_count; i++) {
        free(history->runs[i].path);
        json_decref(history->runs[i].context);
    }
    for (size_t i = 0; i < history->case_count; i++) {
        free(history->cases[i].name);
        free(history->cases[i].unit);
        free(history->cases[i].points);
        free(history->cases[i].shifts);
    }
    tr_index_free(&history->names);
    free(history->runs);
    free(history->cases);
    *history = (struct history){0};
}
