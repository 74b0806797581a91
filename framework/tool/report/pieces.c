/* Fits pieces by least squares in which a value's cost is capped, so that a stray counts the same
 * however far off it is. */
#include "tool/report/pieces.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_ON_A_SLOPE = 6, SLOPE_COST = 12 };

double tr_noise_of(const double *values, size_t count)
{
    double *differences = tr_alloc(count, sizeof *differences), squares = 0, kept = 0;

    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(values[i] - values[i - 1]);

    /* The median alone is too unsteady, so it only says which differences to leave out. */
    double *sorted = tr_sorted(differences, count - 1), most = 5 * sorted[(count - 2) / 2];

    for (; kept + 1 < (double)count && sorted[(size_t)kept] <= most; kept++)
        squares += sorted[(size_t)kept] * sorted[(size_t)kept];
    free(sorted);
    free(differences);
    return sqrt(squares / kept / 2);
}

static double cost_of(const struct track *track, double residual)
{
    double deviations = residual / track->noise;

    return fmin(deviations * deviations, TR_STRAY * TR_STRAY);
}

double tr_piece_at(const struct piece *piece, double position)
{
    return piece->level + piece->slope * (position - piece->centre);
}

static double residual(const struct track *track, const struct piece *piece, size_t position)
{
    return track->values[position] - tr_piece_at(piece, (double)position);
}

bool tr_is_stray(const struct track *track, const struct piece *piece, size_t position)
{
    return fabs(residual(track, piece, position)) > TR_STRAY * track->noise;
}

/* Fits again, to the values that are no strays from `guess`. There is at least one. */
static struct piece refit(const struct track *track, const struct piece *guess, bool sloping)
{
    struct piece piece = *guess;
    double n = 0, x = 0, y = 0, xx = 0, xy = 0, before = 0;

    for (size_t i = piece.start; i < piece.end; i++) {
        double along = (double)i - guess->centre, off = residual(track, guess, i);

        if (tr_is_stray(track, guess, i))
            continue;
        n++;
        x += along;
        y += off;
        xx += along * along;
        xy += along * off;
    }
    piece.centre += x / n;
    piece.level = tr_piece_at(guess, piece.centre) + y / n;
    piece.spread = sloping ? xx - x * x / n : 0;
    piece.slope += piece.spread > 0 ? (xy - x * y / n) / piece.spread : 0;
    piece.kept = piece.squares = piece.products = 0;
    piece.cost = sloping ? SLOPE_COST : 0;
    for (size_t i = piece.start; i < piece.end; i++) {
        double off = residual(track, &piece, i);

        piece.cost += cost_of(track, off);
        if (tr_is_stray(track, &piece, i))
            continue;
        piece.kept++;
        piece.squares += off * off;
        piece.products += off * before;
        before = off;
    }
    return piece;
}

static struct piece fit_about(const struct track *track, size_t start, size_t end, double slope)
{
    size_t count = end - start;
    double *levels = tr_alloc(count, sizeof *levels);

    for (size_t i = 0; i < count; i++)
        levels[i] = track->values[start + i] - slope * (double)i;

    double *sorted = tr_sorted(levels, count);
    struct piece piece = {start, end, (double)start, sorted[(count - 1) / 2], .slope = slope};

    free(sorted);
    free(levels);
    piece = refit(track, &piece, slope != 0);
    return refit(track, &piece, slope != 0);
}

struct piece tr_fit_piece(const struct track *track, size_t start, size_t end)
{
    struct piece flat = fit_about(track, start, end, 0);
    size_t half = (end - start) / 2, pairs = end - start - half;

    if (end - start < FEWEST_ON_A_SLOPE || flat.cost <= SLOPE_COST)
        return flat;

    double *slopes = tr_alloc(pairs, sizeof *slopes);

    for (size_t i = 0; i < pairs; i++)
        slopes[i] = (track->values[start + half + i] - track->values[start + i]) / (double)half;

    struct piece line = fit_about(track, start, end, tr_median(slopes, pairs));

    free(slopes);
    return line.cost < flat.cost && line.kept >= FEWEST_ON_A_SLOPE ? line : flat;
}

/* The cheapest way through the values so far that ends at this level. */
struct route {
    double level, cost;
    size_t start; /* of its last piece */
};

/* For each value, where the last piece starts on the cheapest way up to it: Viterbi's algorithm. */
static size_t *cheapest_starts(const struct track *track)
{
    double *sorted = tr_sorted(track->values, track->count), least = 0;
    size_t *starts = tr_alloc(track->count, sizeof *starts), count = 0;
    struct route *routes = tr_alloc(track->count, sizeof *routes);

    for (size_t i = 0; i < track->count; i++)
        if (!count || sorted[i] > routes[count - 1].level + track->noise / 3)
            routes[count++].level = sorted[i];
    for (size_t i = 0; i < track->count; i++) {
        double with_step = least + TR_STEP_COST;

        least = INFINITY;
        for (struct route *route = routes; route < routes + count; route++) {
            if (with_step < route->cost)
                *route = (struct route){route->level, with_step, i};
            route->cost += cost_of(track, track->values[i] - route->level);
            if (route->cost < least) {
                least = route->cost;
                starts[i] = route->start;
            }
        }
    }
    free(routes);
    free(sorted);
    return starts;
}

struct piece *tr_first_pieces(const struct track *track, size_t *count)
{
    size_t *starts = cheapest_starts(track), start = 0;
    bool *cuts = tr_alloc(track->count, sizeof *cuts);
    struct piece *pieces = NULL;

    for (size_t end = track->count; end; end = starts[end - 1])
        cuts[starts[end - 1]] = true;
    *count = 0;
    for (size_t end = 1; end <= track->count; end++) {
        if (end == track->count || (cuts[end] && end >= start + 2 && end + 2 <= track->count)) {
            *TR_PUSH(pieces, *count) = tr_fit_piece(track, start, end);
            start = end;
        }
    }
    free(cuts);
    free(starts);
    return pieces;
}

struct places tr_places_between(const struct track *track, const struct piece *before,
                                const struct piece *after, size_t fewest, double margin)
{
    size_t first = before->start + fewest, count = after->end - fewest - first + 1;
    double *costs = tr_alloc(count, sizeof *costs), least = 0;
    struct places places = {first, first};

    for (size_t i = 1; i < count; i++) {
        costs[i] = costs[i - 1] + (cost_of(track, residual(track, before, first + i - 1)) -
                                   cost_of(track, residual(track, after, first + i - 1)));
        least = fmin(least, costs[i]);
    }
    while (costs[places.first - first] > least + margin)
        places.first++;
    for (size_t i = 0; i < count; i++)
        places.last = costs[i] <= least + margin ? first + i : places.last;
    free(costs);
    return places;
}
