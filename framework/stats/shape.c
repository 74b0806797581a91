/* Finds two modes and trends, and fits growth curves. */
#include "stats/shape.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

/* Otsu's threshold: the cut that leaves the most variance between the groups. Each keeps at least
 * a fifth of the values, and the extremes are clipped so that outliers can't draw it. */
static size_t best_cut(const double *sorted, size_t count)
{
    size_t least = count / 5, best = least;
    double low = sorted[count / 10], high = sorted[count - 1 - count / 10];
    double total = 0, below = 0, most = -1;

    for (size_t i = 0; i < count; i++)
        total += fmin(fmax(sorted[i], low), high);
    for (size_t cut = 1; cut <= count - least; cut++) {
        below += fmin(fmax(sorted[cut - 1], low), high);

        double gap = (total - below) / (double)(count - cut) - below / (double)cut;
        double between = gap * gap * (double)cut * (double)(count - cut);

        if (cut >= least && between > most) {
            most = between;
            best = cut;
        }
    }
    return best;
}

/* Cutting one mode in two leaves medians at most about twice the sum of the halves' deviations
 * apart (exactly that for uniform values), so twice as much again is asked. */
bool tr_two_modes(const double *values, size_t count, double modes[2])
{
    if (count < 30)
        return false;

    double *sorted = tr_sorted(values, count);
    size_t cut = best_cut(sorted, count);
    double spread = tr_mad(sorted, cut) + tr_mad(sorted + cut, count - cut);

    modes[0] = tr_quantile(sorted, cut, 0.5);
    modes[1] = tr_quantile(sorted + cut, count - cut, 0.5);
    free(sorted);
    return modes[1] > 1.2 * modes[0] && modes[1] - modes[0] > 4 * spread;
}

static double least_of(const double *values, size_t count)
{
    double least = INFINITY;

    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return least;
}

/* By the least of each third, which no spike can raise. */
int tr_trend_of(const double *values, size_t count)
{
    const double clear = 1.1;
    size_t third = count / 3;
    double ratio = least_of(values + count - third, third) / least_of(values, third);

    return third < 2 ? 0 : (ratio > clear) - (ratio < 1 / clear);
}

size_t tr_falling_start(const double *values, size_t count)
{
    const double clear = 1.01;
    size_t falls = 0;

    while (falls + 1 < count && values[falls] > clear * values[falls + 1])
        falls++;
    return falls >= 3 ? falls : 0;
}

static const struct curve {
    const char *name;
    double power, log_power;
} curves[] = {{"1", 0, 0},       {"log n", 0, 1}, {"n", 1, 0},
              {"n log n", 1, 1}, {"n^2", 2, 0},   {"n^3", 3, 0}};

static double curve_at(const struct curve *curve, double n)
{
    return pow(n, curve->power) * pow(log2(fmax(n, 2)), curve->log_power);
}

/* Fitted on logarithms: on the times themselves, the largest size alone would decide. */
struct growth tr_fit_growth(const double *sizes, const double *times, size_t count)
{
    struct growth best = {NULL, NAN, INFINITY};

    for (const struct curve *curve = curves; curve < curves + TR_COUNT(curves); curve++) {
        double logs = 0, squares = 0;

        for (size_t i = 0; i < count; i++)
            logs += log(times[i] / curve_at(curve, sizes[i]));

        double coefficient = exp(logs / (double)count);

        for (size_t i = 0; i < count; i++)
            squares += pow(times[i] / (coefficient * curve_at(curve, sizes[i])) - 1, 2);

        double error = sqrt(squares / (double)count);

        if (error < best.error)
            best = (struct growth){curve->name, coefficient, error};
    }
    return best;
}
