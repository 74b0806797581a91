/* Fits a multiple of one curve by least squares. It is not tare's own fit, which weighs sizes alike
 * and chooses the curve itself, because the rows must mean what Google Benchmark's do. */
#include "gbench/complexity.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>

struct curve_fit {
    enum tare_gbench_curve curve;
    double coefficient, error; /* the root mean square of the misses, over the mean time */
};

static double height(const struct tare_gbench_family *family, enum tare_gbench_curve curve,
                     double n)
{
    switch (curve) {
    case TARE_GBENCH_LINEAR:
        return n;
    case TARE_GBENCH_SQUARE:
        return n * n;
    case TARE_GBENCH_CUBE:
        return n * n * n;
    case TARE_GBENCH_LOG:
        return log2(n);
    case TARE_GBENCH_N_LOG_N:
        return n * log2(n);
    case TARE_GBENCH_OWN_CURVE:
        return family->own_curve((int64_t)n);
    default:
        return 1;
    }
}

static struct curve_fit fit_to(const struct tare_gbench_family *family,
                               enum tare_gbench_curve curve, const struct point *points,
                               size_t count, bool cpu)
{
    double products = 0, squares = 0, misses = 0, mean = 0;

    for (const struct point *at = points; at < points + count; at++) {
        products += height(family, curve, at->size) * (cpu ? at->cpu : at->real);
        squares += pow(height(family, curve, at->size), 2);
        mean += (cpu ? at->cpu : at->real) / (double)count;
    }
    for (const struct point *at = points; at < points + count; at++)
        misses += pow(
            (cpu ? at->cpu : at->real) - products / squares * height(family, curve, at->size), 2);
    return (struct curve_fit){curve, products / squares, sqrt(misses / (double)count) / mean};
}

static struct curve_fit best_fit(const struct tare_gbench_family *family,
                                 const struct point *points, size_t count)
{
    struct curve_fit best = fit_to(family, TARE_GBENCH_CONSTANT, points, count, false);

    for (int curve = TARE_GBENCH_LINEAR; curve < TARE_GBENCH_BEST_CURVE; curve++) {
        struct curve_fit fit = fit_to(family, curve, points, count, false);

        best = fit.error < best.error ? fit : best;
    }
    return best;
}

void tr_gb_add_fit(json_t *rows, const struct google_case *first, const struct point *points,
                   size_t count, FILE *table)
{
    static const char *const curves[] = {"", "(1)", "N", "N^2", "N^3", "lgN", "NlgN", "", "f(N)"};
    const struct tare_gbench_family *family = first->family;

    if (!family->curve || count < 2)
        return;

    struct curve_fit fit = family->curve == TARE_GBENCH_BEST_CURVE
                               ? best_fit(family, points, count)
                               : fit_to(family, family->curve, points, count, false);

    if (!isfinite(fit.error))
        return;

    TR_AUTOFREE char *name = tr_gb_join_name(first, ~ARGS_PART);
    json_t *row = tr_gb_add_row(rows, first, ~ARGS_PART, "BigO", false);

    tr_gb_put_number(row, "cpu_coefficient",
                     fit_to(family, fit.curve, points, count, true).coefficient);
    tr_gb_put_number(row, "real_coefficient", fit.coefficient);
    tr_json_put_number(json_object_get(row, REPORTERS_KEY), "curve", fit.curve);
    json_object_set_new(row, "big_o", json_string(curves[fit.curve]));
    tr_gb_put_number(tr_gb_add_row(rows, first, ~ARGS_PART, "RMS", true), "rms", fit.error);
    fprintf(table, "%s grows as O(%s): %.3g %s each, with an RMS error of %.0f%%\n", name,
            fit.curve == TARE_GBENCH_CONSTANT ? "1" : curves[fit.curve], fit.coefficient,
            tare_gbench_unit_name(tr_gb_unit_of(first)), 100 * fit.error);
}
