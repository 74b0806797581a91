/* Partitions a series' logarithms, and reads steps, drift and flukes off the segments. */
#include "stats/trend.h"

#include "base/memory.h"
#include "base/number.h"
#include "stats/interval.h"
#include "stats/order.h"
#include "stats/partition.h"

#include <math.h>

/* One value's loss is capped at this share of the penalty for a step. So a step needs at least
 * three values at the new level. */
static const double cap_per_penalty = 0.4;

/* Extra costs, in variances. A position for a step that costs less than `tie_margin` more than the
 * best is as likely as the best, and one within `doubt_margin` is still possible. */
static const double tie_margin = 0.5, doubt_margin = 5;

enum { SHORTEST_DRIFT = 6 };

struct search {
    struct trend_rules rules;
    double *values; /* logarithms */
    size_t count;
    double scale; /* 0 for logarithms; if a value is 0 or less, asinh(value / scale) is used */
    double least; /* the threshold, as a difference between two of `values` */
    double variance;
    struct loss loss;
    struct level_segment *segments;
    size_t segment_count;
    struct trend trend;
};

static void take_logs(struct search *search, const double *values)
{
    double smallest = INFINITY;
    bool positive = true;

    for (size_t i = 0; i < search->count; i++) {
        positive &= values[i] > 0;
        smallest = fabs(values[i]) > 0 ? fmin(smallest, fabs(values[i])) : smallest;
    }
    search->scale = positive ? 0 : isfinite(smallest) ? fmax(smallest / 8, 1e-100) : 1;
    search->values = tr_alloc(search->count, sizeof(double));
    for (size_t i = 0; i < search->count; i++)
        search->values[i] =
            positive ? log(values[i]) : asinh(fmax(fmin(values[i] / search->scale, 1e300), -1e300));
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

/* The penalty for a step is set so that noise alone exceeds it, anywhere in the series, only with
 * the rules' chance. The noise is taken to be at least a fifth of the threshold. */
static void partition(struct search *search, double variance, double freedom)
{
    double chance = search->rules.chance / (double)search->count, floor = pow(search->least / 5, 2);
    double penalty = fmax(pow(tr_student_t(fmax(freedom, 1), chance), 2) * variance,
                          pow(tr_student_t(TR_NORMAL, chance), 2) * floor);

    search->variance = fmax(variance, floor);
    search->loss =
        (struct loss){search->rules.fluke > 1 ? cap_per_penalty * penalty : INFINITY, penalty};
    free(search->segments);
    search->segments =
        tr_partition(search->values, search->count, search->loss, &search->segment_count);
}

/* The noise is first taken from differences between neighbours, of which a step or an outlier
 * spoils only one or two; and then from what is left about the segments. */
static void fit(struct search *search)
{
    const double normal_median = 0.6745 * M_SQRT2; /* of the size of such a difference */
    TR_AUTOFREE double *gaps = tr_alloc(search->count, sizeof *gaps);
    double squares = 0, kept = 0;

    for (size_t i = 1; i < search->count; i++)
        gaps[i - 1] = fabs(search->values[i] - search->values[i - 1]);
    partition(search, pow(tr_median(gaps, search->count - 1) / normal_median, 2), TR_NORMAL);
    for (size_t at = 0, i = 0; i < search->count; i++) {
        at += i == search->segments[at].end;

        double cost = tr_loss(search->loss, search->values[i] - search->segments[at].level);

        squares += cost < search->loss.cap ? cost : 0;
        kept += cost < search->loss.cap;
    }
    kept = fmax(kept - (double)search->segment_count, 1);
    partition(search, squares / kept, kept);
}

static struct shift *add_shift(struct search *search, enum shift_kind kind, size_t from, size_t to,
                               double before, double after)
{
    struct shift *shift = TR_PUSH(search->trend.shifts, search->trend.shift_count);

    *shift =
        (struct shift){kind, from, to, from, to, restore(search, before), restore(search, after)};
    return shift;
}

/* Widens the step to wherever the later level could take over at nearly the same cost. The loss is
 * capped higher for that, as a fluke seldom lands on the other level. */
static void add_step(struct search *search, const struct level_segment *after)
{
    const struct level_segment *before = after - 1;
    struct shift *shift =
        add_shift(search, after->start + 1 == search->count ? SHIFT_LAST_RUN : SHIFT_STEP,
                  after->start - 1, after->start, before->level, after->level);
    struct loss loss = {.cap = fmax(search->loss.cap, 2 * doubt_margin * search->variance)};
    double extra = 0;

    for (size_t i = after->start - 1; i > before->start; i--) {
        extra += tr_loss(loss, search->values[i] - after->level) -
                 tr_loss(loss, search->values[i] - before->level);
        shift->from = extra < tie_margin * search->variance ? i - 1 : shift->from;
        shift->earliest = extra < doubt_margin * search->variance ? i - 1 : shift->earliest;
    }
    extra = 0;
    for (size_t i = after->start; i + 1 < after->end; i++) {
        extra += tr_loss(loss, search->values[i] - before->level) -
                 tr_loss(loss, search->values[i] - after->level);
        shift->to = extra < tie_margin * search->variance ? i + 1 : shift->to;
        shift->latest = extra < doubt_margin * search->variance ? i + 1 : shift->latest;
    }
}

/* Level up to one value, a straight line to another, and level from there on. */
struct ramp {
    size_t from, to;
    double before, after, cost;
};

static double height(struct ramp ramp, size_t at)
{
    return fmin(fmax(((double)at - (double)ramp.from) / (double)(ramp.to - ramp.from), 0), 1);
}

/* By least squares over some segments, without their outliers. */
static struct ramp fit_ramp(const struct search *search, const struct level_segment *first,
                            const struct level_segment *last, struct ramp ramp)
{
    double n = 0, x = 0, y = 0, xx = 0, xy = 0;

    for (const struct level_segment *segment = first; segment <= last; segment++) {
        for (size_t i = segment->start; i < segment->end; i++) {
            double kept =
                tr_loss(search->loss, search->values[i] - segment->level) < search->loss.cap;

            n += kept;
            x += kept * height(ramp, i);
            y += kept * search->values[i];
            xx += kept * height(ramp, i) * height(ramp, i);
            xy += kept * height(ramp, i) * search->values[i];
        }
    }

    double rise = (n * xy - x * y) / (n * xx - x * x);

    ramp.before = (y - rise * x) / n;
    ramp.after = ramp.before + rise;
    ramp.cost = 0;
    for (size_t i = first->start; i < last->end; i++)
        ramp.cost +=
            tr_loss(search->loss, search->values[i] - ramp.before - rise * height(ramp, i));
    return ramp;
}

/* The ramp first spans all the segments. Each end moves inwards only if that fits clearly
 * better. */
static struct ramp best_ramp(const struct search *search, const struct level_segment *first,
                             const struct level_segment *last)
{
    struct ramp best =
        fit_ramp(search, first, last, (struct ramp){.from = first->start, .to = last->end - 1});

    for (int end = 0; end < 2; end++) {
        struct ramp edge = best;

        for (size_t i = end ? last->start : first->start; i < (end ? last->end : first->end); i++) {
            struct ramp next = {.from = end ? edge.from : i, .to = end ? i : edge.to};

            next = next.to + 1 >= next.from + SHORTEST_DRIFT ? fit_ramp(search, first, last, next)
                                                             : best;
            if (next.cost < fmin(best.cost, edge.cost - 2 * doubt_margin * search->variance))
                best = next;
        }
    }
    return best;
}

/* Some segments whose steps all go one way. They are drift if a ramp explains them clearly better,
 * or if the steps are each too small to mark. */
static void add_staircase(struct search *search, const struct level_segment *first,
                          const struct level_segment *last)
{
    struct ramp ramp = best_ramp(search, first, last);
    double stairs = search->loss.penalty * ((double)(last - first) - 1 - cap_per_penalty / 2),
           largest = 0;

    for (const struct level_segment *segment = first; segment <= last; segment++) {
        largest = fmax(largest, segment > first ? fabs(segment->level - segment[-1].level) : 0);
        for (size_t i = segment->start; i < segment->end; i++)
            stairs += tr_loss(search->loss, search->values[i] - segment->level);
    }
    if (ramp.to + 1 < ramp.from + SHORTEST_DRIFT || !(ramp.cost < stairs)) {
        for (const struct level_segment *segment = first + 1; segment <= last; segment++)
            if (fabs(segment->level - segment[-1].level) >= search->least)
                add_step(search, segment);
        ramp = (struct ramp){first->end - 1, last->start, first->level,
                             largest < search->least ? last->level : first->level, 0};
    }
    if (fabs(ramp.after - ramp.before) >= search->least)
        add_shift(search, SHIFT_DRIFT, ramp.from, ramp.to, ramp.before, ramp.after);
}

/* How far a value lies from its segment, if it is an outlier; or else 0. */
static double outlier_at(const struct search *search, size_t at)
{
    const struct level_segment *segment = search->segments;

    while (at >= segment->end)
        segment++;

    double off = search->values[at] - segment->level;

    return off * off >= search->loss.cap && fabs(off) >= search->least ? off : 0;
}

/* The outliers at one end of the series: the last, and the one beside it if that is off as much. */
static size_t end_length(const struct search *search, size_t last, size_t beside)
{
    double ratio = outlier_at(search, beside) / outlier_at(search, last);

    return outlier_at(search, last) == 0 ? 0 : ratio > 0.5 && ratio < 2 ? 2 : 1;
}

/* Outliers at either end are too few to form a segment, but count as a shift if they are twice as
 * far off as any outlier between. Those at the start can never be confirmed by further runs, so
 * they must also exceed the rules' `fluke`. */
static void add_shifts(struct search *search)
{
    const struct level_segment *first = search->segments, *last = first + search->segment_count - 1;
    size_t head = end_length(search, 0, 1),
           tail = search->count - end_length(search, search->count - 1, search->count - 2);
    double furthest = 0, opening = head ? outlier_at(search, head - 1) : 0;

    for (size_t i = head; i < tail; i++)
        furthest = fmax(furthest, fabs(outlier_at(search, i)));
    if (head && fabs(opening) >= fmax(2 * furthest, log(search->rules.fluke)))
        add_shift(search, SHIFT_STEP, head - 1, head, first->level + opening, first->level);
    else
        furthest = fmax(furthest, fabs(opening));
    for (const struct level_segment *end = first + 1; end <= last; first = end++) {
        while (end < last && (end[1].level > end->level) == (end->level > end[-1].level))
            end++;
        add_staircase(search, first, end);
    }
    if (tail < search->count && fabs(outlier_at(search, tail)) >= 2 * furthest)
        add_shift(search, SHIFT_LAST_RUN, tail - 1, tail, last->level, search->values[tail]);
    search->trend.fluke = exp(furthest);
}

struct trend tr_find_trend(const double *values, size_t count, struct trend_rules rules)
{
    struct search search = {rules, .count = count, .least = log1p(rules.threshold) - 1e-9,
                            .trend.fluke = 1};

    if (count < TR_FEWEST_FOR_A_SHIFT)
        return search.trend;
    take_logs(&search, values);
    fit(&search);
    add_shifts(&search);
    free(search.segments);
    free(search.values);
    return search.trend;
}
