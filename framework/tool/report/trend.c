/* Reads steps, drift and flukes off the pieces of a series' logarithms. */
#include "tool/report/trend.h"

#include "base/memory.h"
#include "base/number.h"
#include "tool/report/cutting.h"

#include <math.h>

/* Of costs: places within the first are as likely as the best, and within the second, possible. */
static const double tie_margin = 0.5, doubt_margin = 5;

struct search {
    struct cutting cut;
    struct trend_rules rules;
    double least; /* the threshold, as a difference of the track's values */
    double scale; /* 0 if those are logarithms */
};

/* Where there is a 0 or less, the inverse hyperbolic sine stands in for the logarithm. */
static double *flatten(struct search *search, const double *values, size_t count)
{
    double *flat = tr_alloc(count, sizeof *flat), smallest = INFINITY;
    bool positive = true;

    for (size_t i = 0; i < count; i++) {
        positive &= values[i] > 0;
        smallest = fabs(values[i]) > 0 ? fmin(smallest, fabs(values[i])) : smallest;
    }
    search->scale = positive ? 0 : isfinite(smallest) ? fmax(smallest / 8, 1e-100) : 1;
    for (size_t i = 0; i < count; i++)
        flat[i] =
            positive ? log(values[i]) : asinh(fmax(fmin(values[i] / search->scale, 1e300), -1e300));
    return flat;
}

/* Rounded, so that a level of exactly 7 comes back as that. */
static double restore(const struct search *search, double value)
{
    double size = search->scale ? search->scale * sinh(fabs(value)) : exp(value);

    if (search->scale && fabs(value) < 1e-9)
        return 0;
    size = tr_shorten(fmin(fmax(size, 1e-300), 1e300));
    return search->scale ? copysign(size, value) : size;
}

static void add_shift(const struct search *search, struct trend *trend, enum shift_kind kind,
                      struct places places, double before, double after)
{
    *TR_PUSH(trend->shifts, trend->shift_count) = (struct shift){
        kind,        places.first - 1,        places.last,           places.first - 1,
        places.last, restore(search, before), restore(search, after)};
}

static void add_step(const struct search *search, struct trend *trend, const struct piece *after)
{
    struct track track = search->cut.track;
    double level = tr_piece_at(after - 1, (double)after->start - 0.5);

    track.noise = fmax(sqrt(search->cut.variance), search->least / 4);
    add_shift(search, trend, SHIFT_STEP, tr_places_between(&track, after - 1, after, 1, tie_margin),
              level, level + tr_jump_into(after));

    struct places possible = tr_places_between(&track, after - 1, after, 1, doubt_margin);

    trend->shifts[trend->shift_count - 1].earliest = possible.first - 1;
    trend->shifts[trend->shift_count - 1].latest = possible.last;
}

static double rise_of(const struct search *search, const struct piece *piece)
{
    bool clear =
        piece->spread > 0 && tr_chance_of_size(&search->cut, piece->slope, 1 / piece->spread) <
                                 log(search->rules.chance);

    return clear ? piece->slope * (double)(piece->end - 1 - piece->start) : 0;
}

/* Drift is a slope, or steps that are each too small to mark. This takes the pieces from `first`
 * that go one way with no step to mark between them, and returns the next. */
static const struct piece *add_drift(const struct search *search, struct trend *trend,
                                     const struct piece *first)
{
    const struct piece *last = first;
    double total = rise_of(search, first), largest = 0;

    while (last + 1 < search->cut.pieces + search->cut.count) {
        double jump = tr_jump_into(last + 1), rise = rise_of(search, last + 1);

        if (fabs(jump) >= search->least || (jump + rise) * total < 0)
            break;
        total += jump + rise;
        largest = fmax(largest, fabs(jump));
        last++;
    }
    if (fabs(total) - largest >= search->least) {
        const struct piece *second = first + 1;
        size_t from = last == first || rise_of(search, first) ? first->start : second->start - 1;
        size_t to = last == first || rise_of(search, last) ? last->end - 1 : last->start;
        double level = tr_piece_at(first, (double)from);

        add_shift(search, trend, SHIFT_DRIFT, (struct places){from + 1, to}, level, level + total);
    }
    return last + 1;
}

/* The strays in a row at one end of the series that are off by about as much. */
struct streak {
    size_t length;
    double off; /* of the one nearest to the piece */
};

static struct streak streak_of(const struct search *search, bool at_end)
{
    const struct track *track = &search->cut.track;
    const struct piece *piece = &search->cut.pieces[at_end ? search->cut.count - 1 : 0];
    struct streak streak = {0, 0};

    for (; streak.length + 2 < piece->end - piece->start; streak.length++) {
        size_t i = at_end ? piece->end - 1 - streak.length : streak.length;
        double off = track->values[i] - tr_piece_at(piece, (double)i);

        if (!tr_is_stray(track, piece, i) ||
            (streak.length && !(off / streak.off > 0.5 && off / streak.off < 2)))
            break;
        streak.off = streak.length && fabs(streak.off) < fabs(off) ? streak.off : off;
    }
    return streak;
}

/* Returns the furthest that any is off. */
static double add_flukes(const struct search *search, struct trend *trend, size_t start, size_t end)
{
    double furthest = 0;

    for (const struct piece *piece = search->cut.pieces;
         piece < search->cut.pieces + search->cut.count; piece++) {
        for (size_t i = piece->start; i < piece->end; i++) {
            double off = fabs(search->cut.track.values[i] - tr_piece_at(piece, (double)i));

            if (i >= start && i < end && tr_is_stray(&search->cut.track, piece, i)) {
                *TR_PUSH(trend->flukes, trend->fluke_count) = exp(off);
                furthest = fmax(furthest, off);
            }
        }
    }
    return furthest;
}

static bool stands_out(const struct search *search, struct streak streak, double least)
{
    return streak.length && fabs(streak.off) >= fmax(least, search->least) &&
           tr_chance_of_size(&search->cut, streak.off, 1) < log(search->rules.chance);
}

/* An end that is too short for a step is marked if it is twice as far off as any run between. */
static void add_shifts(const struct search *search, struct trend *trend)
{
    const struct piece *first = search->cut.pieces, *last = first + search->cut.count - 1;
    struct streak head = streak_of(search, false), tail = streak_of(search, true);
    size_t at = search->cut.track.count - tail.length;
    double least = 2 * add_flukes(search, trend, head.length, at);
    double opening = tr_piece_at(first, (double)head.length),
           closing = tr_piece_at(last, (double)at);

    if (stands_out(search, head, fmax(least, log(search->rules.fluke))))
        add_shift(search, trend, SHIFT_STEP, (struct places){head.length, head.length},
                  opening + head.off, opening);
    else
        least = fmax(least, 2 * add_flukes(search, trend, 0, head.length));
    for (const struct piece *piece = first; piece <= last; piece = add_drift(search, trend, piece))
        if (piece > first && fabs(tr_jump_into(piece)) >= search->least)
            add_step(search, trend, piece);
    if (stands_out(search, tail, least))
        add_shift(search, trend, SHIFT_LAST_RUN, (struct places){at, at}, closing,
                  closing + tail.off);
}

struct trend tr_find_trend(const double *values, size_t count, struct trend_rules rules)
{
    struct trend trend = {0};
    struct search search = {.rules = rules, .least = log1p(rules.threshold) - 1e-9};

    if (count < TR_FEWEST_FOR_A_SHIFT)
        return trend;

    double *flat = flatten(&search, values, count);
    double noise = fmax(tr_noise_of(flat, count), search.least / 4);

    search.cut = tr_cut((struct track){flat, count, noise}, rules.chance);
    add_shifts(&search, &trend);
    free(search.cut.pieces);
    free(flat);
    return trend;
}

void tr_trend_free(struct trend *trend)
{
    free(trend->shifts);
    free(trend->flukes);
    *trend = (struct trend){0};
}
