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

/* If a single mode is cut in two, the halves' medians lie at most about twice the sum of their MADs
 * apart (exactly that for uniform values). So two modes must lie four times that sum apart. */
bool tr_two_modes(const double *values, size_t count, double modes[2])
{
    if (count < 30)
        return false;

    TR_AUTOFREE double *sorted = tr_sorted(values, count);
    size_t cut = best_cut(sorted, count);
    double spread = tr_mad(sorted, cut) + tr_mad(sorted + cut, count - cut);

    modes[0] = tr_quantile(sorted, cut, 0.5);
    modes[1] = tr_quantile(sorted + cut, count - cut, 0.5);
    return modes[1] > 1.2 * modes[0] && modes[1] - modes[0] > 4 * spread;
}

static double least_of(const double *values, size_t count)
{
    double least = INFINITY;

    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return least;
}

/* Compares the minima of the first and last thirds, since an interruption can't raise a minimum. */
int tr_trend_of(const double *values, size_t count)
{
    const double clear = 1.1;
    size_t third = count / 3;

    if (third < 2)
        return 0;

    double ratio = least_of(values + count - third, third) / least_of(values, third);

    return (ratio > clear) - (ratio < 1 / clear);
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

struct points {
    const double *sizes, *times;
    size_t count;
};

static struct growth with_error(const struct curve *curve, struct points points, double coefficient,
                                double constant)
{
    double squares = 0;

    for (size_t i = 0; i < points.count; i++)
        squares += pow(
            points.times[i] / (constant + coefficient * curve_at(curve, points.sizes[i])) - 1, 2);
    return (struct growth){curve->name, coefficient, sqrt(squares / (double)points.count),
                           constant};
}

/* Fits the logarithms, since in a fit of the raw times the largest size alone would decide. */
static struct growth fit_plain(const struct curve *curve, struct points points)
{
    double logs = 0;

    for (size_t i = 0; i < points.count; i++)
        logs += log(points.times[i] / curve_at(curve, points.sizes[i]));
    return with_error(curve, points, exp(logs / (double)points.count), 0);
}

/* Least squares on relative errors, so that the largest size doesn't decide alone. The fit is
 * refused if the curve's term is small beside the constant, since its shape can't then be told. */
static struct growth fit_with_constant(const struct curve *curve, struct points points)
{
    const double least_rise = 0.25;
    double a = 0, b = 0, aa = 0, ab = 0, bb = 0, most = 0;

    for (size_t i = 0; i < points.count; i++) {
        double value = curve_at(curve, points.sizes[i]), weight = 1 / points.times[i];

        a += weight;
        b += value * weight;
        aa += weight * weight;
        ab += value * weight * weight;
        bb += value * value * weight * weight;
        most = fmax(most, value);
    }

    double coefficient = (aa * b - ab * a) / (aa * bb - ab * ab),
           constant = (a - coefficient * ab) / aa;

    if (curve == curves || !(constant > 0 && coefficient * most >= least_rise * constant))
        return (struct growth){NULL, NAN, INFINITY, 0};
    return with_error(curve, points, coefficient, constant);
}

static struct growth best_fit(struct growth (*fit)(const struct curve *, struct points),
                              struct points points)
{
    struct growth best = {NULL, NAN, INFINITY, 0};

    for (const struct curve *curve = curves; curve < curves + TR_COUNT(curves); curve++) {
        struct growth next = fit(curve, points);

        best = next.error < best.error ? next : best;
    }
    return best;
}

/* Adding a constant always improves the fit, and more so with few points. So that fit must be far
 * better, after allowing for the degree of freedom that it uses. */
struct growth tr_fit_growth(const double *sizes, const double *times, size_t count)
{
    const double good_enough = 0.02, far_better = 2;
    struct points points = {sizes, times, count};
    struct growth plain = best_fit(fit_plain, points);

    if (count < 3 || plain.error <= good_enough)
        return plain;

    struct growth shifted = best_fit(fit_with_constant, points);
    double freedom = sqrt((double)(count - 1) / (double)(count - 2));

    return far_better * freedom * shifted.error < plain.error ? shifted : plain;
}
