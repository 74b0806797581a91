/* Looks for shifts in a history, first among the points that were measured best. */
#include "tool/report/history_levels.h"

#include "base/memory.h"
#include "tool/compare/allowance.h"

#include <math.h>

/* How often a whole history of noise may get a mark. Its cases share that. */
static const double false_marks = 0.005;

/* That for a time is far enough under 5% to pass nearly every estimate of such a step. */
static const double time_threshold = 0.035;

/* The slowest run on a busy core can be more than TR_MOST_SLOWDOWN times a quiet one. */
static const double most_fluke = 4;

/* Of all cases, as factors. */
struct flukes {
    double largest, second;
};

static void note_fluke(struct flukes *flukes, double factor)
{
    flukes->second = fmax(flukes->second, fmin(factor, flukes->largest));
    flukes->largest = fmax(flukes->largest, factor);
}

static struct trend_rules rules_for(const struct history_case *entry, double chance)
{
    return (struct trend_rules){entry->timed ? time_threshold : tr_default_threshold(false, false),
                                chance, entry->exact ? 1 : most_fluke};
}

static struct trend trend_of(const struct level *level, struct trend_rules rules)
{
    struct trend trend = tr_find_trend(level->values, level->count, rules);

    for (size_t i = 0; i < trend.shift_count; i++) {
        struct shift *shift = &trend.shifts[i];

        shift->from = level->points[shift->from]->run;
        shift->to = level->points[shift->to]->run;
        shift->earliest = level->points[shift->earliest]->run;
        shift->latest = level->points[shift->latest]->run;
    }
    return trend;
}

static bool is_marked(const struct history_case *entry, const struct shift *shift)
{
    for (size_t i = 0; i < entry->shift_count; i++)
        if (entry->shifts[i].earliest < shift->latest && shift->earliest < entry->shifts[i].latest)
            return true;
    return false;
}

static void add_fine(struct history_case *entry, const struct level *fine, struct trend_rules rules,
                     struct flukes *flukes)
{
    struct trend trend = trend_of(fine, rules);

    for (size_t i = 0; i < trend.shift_count; i++)
        if (!tr_machine_explains(entry, fine, &trend.shifts[i]))
            *TR_PUSH(entry->shifts, entry->shift_count) = trend.shifts[i];
    for (size_t i = 0; i < trend.fluke_count; i++)
        note_fluke(flukes, trend.flukes[i]);
    tr_trend_free(&trend);
}

/* Whether the two fine points up to `previous` and the two from `next` on lie over half the shift
 * apart. If so, the shift is taken to be anywhere between the nearest. */
static bool bear_out(const struct level *fine, size_t previous, size_t next, struct shift *shift)
{
    double size = log(shift->after / shift->before);

    for (size_t i = previous - (previous > 0); i <= previous; i++)
        for (size_t j = next; j <= next + 1 && j < fine->count; j++)
            if (!(log(fine->values[j] / fine->values[i]) / size > 0.5))
                return false;
    shift->from = fine->points[previous]->run;
    shift->to = fine->points[next]->run;
    shift->earliest = shift->from < shift->earliest ? shift->from : shift->earliest;
    shift->latest = shift->to > shift->latest ? shift->to : shift->latest;
    return true;
}

/* Fine points that are too few to show a shift still have the last word on it. Where they are all
 * on one side, a step among both kinds may be just the change of kind, unless probes say not. */
static void add_rough(struct history_case *entry, const struct level *level,
                      const struct level *fine, struct trend_rules rules)
{
    struct trend trend = trend_of(level, rules);
    bool mixed = level->count + fine->count > entry->value_count;

    for (size_t i = 0; i < trend.shift_count; i++) {
        struct shift shift = trend.shifts[i];
        size_t before = tr_points_before(fine, shift.from + 1);
        size_t next = tr_points_before(fine, shift.to);
        bool believed = before && next < fine->count
                            ? bear_out(fine, before - 1, next, &shift)
                            : (!mixed || (!entry->rare && tr_is_probed(level))) &&
                                  !tr_machine_explains(entry, level, &shift);

        if (believed && shift.kind != SHIFT_LAST_RUN && !is_marked(entry, &shift))
            *TR_PUSH(entry->shifts, entry->shift_count) = shift;
    }
    tr_trend_free(&trend);
}

/* Whether a gap of over `factor` lies between the two values before `at` and the two from it on. */
static bool is_leap(const struct level *all, size_t at, double factor)
{
    const double *v = all->values;
    size_t earlier = at > 1 ? at - 2 : 0, later = at + 1 < all->count ? at + 1 : at;

    return fmin(v[at], v[later]) > factor * fmax(v[at - 1], v[earlier]) ||
           factor * fmax(v[at], v[later]) < fmin(v[at - 1], v[earlier]);
}

/* A regression can itself end a case's quiet, by making it long or asleep. So between the two kinds
 * of point, a step is marked if no neighbour could explain it. */
static void add_leaps(struct history_case *entry, const struct level *all)
{
    for (size_t i = 1; all->count >= TR_FEWEST_FOR_A_SHIFT && i < all->count; i++) {
        const struct history_point *before = all->points[i - 1], *after = all->points[i];
        bool last = i + 1 == all->count;
        struct shift shift = {last ? SHIFT_LAST_RUN : SHIFT_STEP,
                              before->run,
                              after->run,
                              before->run,
                              after->run,
                              before->level,
                              after->level};

        if (before->rough != after->rough && (!entry->rare || before->looked == after->looked) &&
            is_leap(all, i, last || i == 1 ? most_fluke : TR_MOST_SLOWDOWN) &&
            !is_marked(entry, &shift))
            *TR_PUSH(entry->shifts, entry->shift_count) = shift;
    }
}

static int by_start(const void *first, const void *second)
{
    const struct shift *a = first, *b = second;

    return (a->from > b->from) - (a->from < b->from);
}

static void find_shifts(struct history_case *entry, double chance, struct flukes *flukes)
{
    struct level fine = tr_level_of(entry, true, false);

    add_fine(entry, &fine, rules_for(entry, chance), flukes);
    if (fine.count < entry->value_count) {
        struct level all = tr_level_of(entry, true, true), rough = tr_level_of(entry, false, true);

        add_rough(entry, &all, &fine, rules_for(entry, chance / 2));
        add_rough(entry, &rough, &fine, rules_for(entry, chance / 2));
        add_leaps(entry, &all);
        for (size_t i = 0; i < entry->shift_count; i++)
            tr_narrow_shift(entry, &entry->shifts[i]);
        tr_level_free(&rough);
        tr_level_free(&all);
    }
    if (entry->shifts)
        qsort(entry->shifts, entry->shift_count, sizeof *entry->shifts, by_start);
    tr_level_free(&fine);
}

/* One case has too few runs to show what flukes the machine has, but the others show that too. */
static void drop_likely_flukes(struct history_case *entry, const struct flukes *flukes)
{
    double common = fmin(flukes->second * flukes->second, most_fluke);
    size_t kept = 0;

    for (size_t i = 0; i < entry->shift_count; i++) {
        struct shift shift = entry->shifts[i];
        double ratio = shift.after / shift.before;

        if (entry->exact || shift.kind != SHIFT_LAST_RUN || !(ratio < common && ratio * common > 1))
            entry->shifts[kept++] = shift;
    }
    entry->shift_count = kept;
}

void tr_history_find_shifts(struct history *history)
{
    struct flukes flukes = {1, 1};
    double searched = 0;

    tr_history_set_levels(history);
    for (size_t i = 0; i < history->case_count; i++)
        searched += history->cases[i].value_count >= TR_FEWEST_FOR_A_SHIFT;
    for (size_t i = 0; i < history->case_count; i++)
        find_shifts(&history->cases[i], false_marks / fmax(searched, 1), &flukes);
    for (size_t i = 0; i < history->case_count; i++)
        drop_likely_flukes(&history->cases[i], &flukes);
}
