/* Allows for drift. A case follows the probe by a slope from 0 (it waits on a chain of results) to
 * 1 (it fills the core, as the probe does). The processes within each run show that slope as far as
 * the probe varied among them; for drift beyond that, any slope is possible. */
#include "stats/drift.h"

#include "stats/order.h"
#include "support/memory.h"

#include <math.h>

struct slope {
    double best, least, most;
};

struct sums {
    double xx, xy, yy, reach;
};

static void add_run(struct sums *sums, struct run run)
{
    double x_mean = tr_mean(run.probes, run.count), y_mean = tr_mean(run.values, run.count);
    double low = 0, high = 0;

    for (size_t i = 0; i < run.count; i++) {
        double x = run.probes[i] - x_mean, y = run.values[i] - y_mean;

        sums->xx += x * x;
        sums->xy += x * y;
        sums->yy += y * y;
        low = fmin(low, x);
        high = fmax(high, x);
    }
    sums->reach = fmax(sums->reach, high - low);
}

static double within_unit(double value)
{
    return fmin(fmax(value, 0), 1);
}

/* Least squares within the runs, give or take two standard errors. */
static struct slope fit_slope(struct run a, struct run b, double drift)
{
    struct sums sums = {0};

    add_run(&sums, a);
    add_run(&sums, b);
    if (sums.xx == 0 || a.count + b.count < 6)
        return (struct slope){0, 0, 1};

    double slope = sums.xy / sums.xx, residual = fmax(sums.yy - slope * sums.xy, 0);
    double doubt = 2 * sqrt(residual / (double)(a.count + b.count - 3) / sums.xx);
    double known = fabs(drift) > sums.reach ? sums.reach / fabs(drift) : 1;

    return (struct slope){within_unit(slope), known * within_unit(slope - doubt),
                          known * within_unit(slope + doubt) + 1 - known};
}

static double *adjust(struct run run, double slope)
{
    double *values = tr_alloc(run.count, sizeof *values);

    for (size_t i = 0; i < run.count; i++)
        values[i] = run.values[i] - (run.probes ? slope * run.probes[i] : 0);
    return values;
}

struct interval tr_drifting_difference(struct run a, struct run b, double alpha)
{
    const double mad_to_sigma = 1.4826;
    bool probed = a.probes && b.probes;
    double measured = tr_difference_interval(a.values, a.count, b.values, b.count, alpha).estimate;
    double drift =
        probed ? tr_difference_interval(a.probes, a.count, b.probes, b.count, alpha).estimate : 0;
    struct slope slope = probed ? fit_slope(a, b, drift) : (struct slope){0};
    double *x = adjust(a, slope.best), *y = adjust(b, slope.best);
    struct interval adjusted = tr_difference_interval(x, a.count, y, b.count, alpha);

    /* Not all drift shows in the probe. A run's processes share a few moments, so two runs may
     * differ by as much as those processes do, however many there are. */
    double unseen = mad_to_sigma * fmin(tr_mad(x, a.count), tr_mad(y, b.count));
    double if_least = (slope.best - slope.least) * drift,
           if_most = (slope.best - slope.most) * drift;

    free(x);
    free(y);
    if (isnan(adjusted.low))
        return (struct interval){measured, NAN, NAN};
    return (struct interval){measured,
                             fmin(adjusted.low + fmin(-unseen, fmin(if_least, if_most)), measured),
                             fmax(adjusted.high + fmax(unseen, fmax(if_least, if_most)), measured)};
}
