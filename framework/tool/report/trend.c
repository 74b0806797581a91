/* Splits the logarithms into flat or sloping pieces, for as long as a split pays its penalty. */
#include "tool/report/trend.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_ON_A_SLOPE = 6 };

/* Running sums, so that any piece is fitted in constant time. */
struct sums {
    double y, yy, xy;
};

struct piece {
    size_t start, end;
    double first, last; /* the fitted level at each end */
    double cost;
};

struct search {
    struct sums *sums;
    size_t count;
    double penalty; /* in squared residuals, for each step or slope */
    struct piece *pieces;
    size_t piece_count;
};

static struct piece fit(const struct search *search, size_t start, size_t end)
{
    const struct sums *a = &search->sums[start], *b = &search->sums[end];
    double n = (double)(end - start), mean = (b->y - a->y) / n;
    struct piece piece = {start, end, mean, mean, b->yy - a->yy - n * mean * mean};

    if (end - start < FEWEST_ON_A_SLOPE)
        return piece;

    double spread = n * (n * n - 1) / 12;
    double slope = (b->xy - a->xy - n * mean * (double)(start + end - 1) / 2) / spread;
    double gain = slope * slope * spread - search->penalty;

    if (gain > 0) {
        piece.first -= slope * (n - 1) / 2;
        piece.last += slope * (n - 1) / 2;
        piece.cost -= gain;
    }
    return piece;
}

/* A piece has two values or more, except that the last may have one. */
static void split(struct search *search, size_t start, size_t end)
{
    struct piece whole = fit(search, start, end);
    double least = whole.cost;
    size_t best = 0;

    for (size_t at = start + 2; at + (end < search->count) < end; at++) {
        double cost = fit(search, start, at).cost + fit(search, at, end).cost + search->penalty;

        if (cost < least) {
            least = cost;
            best = at;
        }
    }
    if (!best) {
        *TR_PUSH(search->pieces, search->piece_count) = whole;
        return;
    }
    split(search, start, best);
    split(search, best, end);
}

/* From differences between neighbours, of which a step or a spike disturbs only one or two. */
static double noise_of(const double *logs, size_t count)
{
    double *differences = tr_alloc(count, sizeof *differences);

    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(logs[i] - logs[i - 1]);

    double noise = tr_median(differences, count - 1) / (0.6745 * sqrt(2));

    free(differences);
    return noise;
}

/* A median of three removes one slow run and keeps steps and slopes. The last value stays. */
static void add_up(struct search *search, const double *logs)
{
    for (size_t i = 0; i < search->count; i++) {
        const double *three = &logs[i ? i - 1 : 0];
        double y = i + 1 == search->count
                       ? logs[i]
                       : fmax(fmin(three[0], three[1]), fmin(fmax(three[0], three[1]), three[2]));
        struct sums before = search->sums[i];

        search->sums[i + 1] =
            (struct sums){before.y + y, before.yy + y * y, before.xy + (double)i * y};
    }
}

struct shift *tr_find_shifts(const double *values, size_t count, double noise, double threshold,
                             size_t *found)
{
    struct shift *shifts = NULL;

    *found = 0;
    if (count < TR_FEWEST_FOR_A_SHIFT)
        return NULL;

    double *logs = tr_alloc(count, sizeof *logs), least = log1p(threshold);
    struct search search = {.sums = tr_alloc(count + 1, sizeof *search.sums), .count = count};

    for (size_t i = 0; i < count; i++)
        logs[i] = log(values[i]) - log(values[0]);
    noise = fmax(fmax(noise, least / 8), noise_of(logs, count));
    /* The last term allows for the error of a noise that is estimated from few values. */
    search.penalty = noise * noise * (4 * log((double)count) + 60 / (double)count);
    add_up(&search, logs);
    split(&search, 0, count);
    for (size_t i = 0; i < search.piece_count; i++) {
        const struct piece *piece = &search.pieces[i];
        double jump = i ? piece->first - search.pieces[i - 1].last : 0;

        if (fabs(jump) >= least)
            *TR_PUSH(shifts, *found) =
                (struct shift){piece->start + 1 == count ? SHIFT_LAST_RUN : SHIFT_STEP,
                               piece->start - 1, piece->start, exp(jump)};
        if (fabs(piece->last - piece->first) >= least)
            *TR_PUSH(shifts, *found) = (struct shift){SHIFT_DRIFT, piece->start, piece->end - 1,
                                                      exp(piece->last - piece->first)};
    }
    free(search.pieces);
    free(search.sums);
    free(logs);
    return shifts;
}
