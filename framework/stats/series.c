/* Grouped samples and their summary. */
#include "stats/series.h"

#include "base/memory.h"
#include "stats/interval.h"
#include "stats/order.h"

#include <math.h>

const char *const tr_statistic_names[TR_STATISTICS] = {
    "median", "ci_low", "ci_high", "mean", "stddev", "mad", "min", "max", "p05", "p95"};

void tr_series_add(struct series *series, const double *values, size_t count)
{
    size_t before = series->count;

    series->values = tr_resize(series->values, before + count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            series->values[series->count++] = values[i];
    if (series->count > before)
        *TR_PUSH(series->ends, series->processes) = series->count;
}

const double *tr_series_process(const struct series *series, size_t process, size_t *count)
{
    size_t start = process ? series->ends[process - 1] : 0;

    *count = series->ends[process] - start;
    return series->values + start;
}

double *tr_series_medians(const struct series *series)
{
    double *medians = tr_alloc(series->processes, sizeof *medians);

    for (size_t i = 0; i < series->processes; i++) {
        size_t count;
        const double *values = tr_series_process(series, i, &count);

        medians[i] = tr_median(values, count);
    }
    return medians;
}

void tr_series_copy(const struct series *from, struct series *to)
{
    for (size_t i = 0, count; i < from->processes; i++) {
        const double *values = tr_series_process(from, i, &count);

        tr_series_add(to, values, count);
    }
}

void tr_series_cut(struct series *series, size_t processes)
{
    if (processes < series->processes) {
        series->processes = processes;
        series->count = processes ? series->ends[processes - 1] : 0;
    }
}

bool tr_series_is_positive(const struct series *series)
{
    for (size_t i = 0; i < series->count; i++)
        if (!(series->values[i] > 0))
            return false;
    return true;
}

void tr_series_best_of_two(struct series *series)
{
    for (size_t i = 0, at = 0; i < series->processes; i++) {
        double first = series->values[at];

        for (size_t end = series->ends[i]; at < end; at++)
            series->values[at] =
                fmin(series->values[at], at + 1 < end ? series->values[at + 1] : first);
    }
}

void tr_series_free(struct series *series)
{
    free(series->values);
    free(series->ends);
    *series = (struct series){0};
}

double tr_positive_bound(double estimate, double low)
{
    return low <= 0 ? estimate * exp(low / estimate - 1) : low;
}

struct summary tr_summarise(const struct series *series)
{
    size_t count = series->count;

    if (count == 0)
        return (struct summary){.statistics = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};

    TR_AUTOFREE double *medians = tr_series_medians(series);
    TR_AUTOFREE double *sorted = tr_sorted(series->values, count);
    struct interval interval = tr_median_interval(medians, series->processes, 0.05);
    struct summary summary = {
        .median = interval.estimate,
        .ci_low = sorted[0] > 0 ? tr_positive_bound(interval.estimate, interval.low)
                  : sorted[0] == 0 && interval.low < 0 ? 0
                                                       : interval.low,
        .ci_high = interval.high,
        .mean = tr_mean(sorted, count),
        .stddev = sqrt(tr_variance(sorted, count)),
        .mad = count > 1 ? tr_mad(sorted, count) : NAN,
        .min = sorted[0],
        .max = sorted[count - 1],
        .p05 = tr_quantile(sorted, count, 0.05),
        .p95 = tr_quantile(sorted, count, 0.95),
    };

    return summary;
}
