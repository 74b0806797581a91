/* Sets each value against the median of its neighbours, which shares the machine's state. */
#include "stats/spikes.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

enum { NEIGHBOURS = 4 }; /* on each side */

static double usual_at(const double *values, size_t count, size_t at)
{
    size_t width = count < 2 * NEIGHBOURS + 1 ? count : 2 * NEIGHBOURS + 1;
    size_t first = at < NEIGHBOURS ? 0 : at - NEIGHBOURS;

    return tr_median(values + (first + width > count ? count - width : first), width);
}

static bool is_spike(double value, double usual)
{
    return value > 0 && value > TR_SPIKE * usual;
}

/* A few periods and a part of one would be off by up to a spike. Spikes that are bunched together
 * have no period, and then all the values count. */
static struct spikes whole_periods(const double *values, const double *usual, size_t count)
{
    size_t found = 0, first = 0, last = 0;

    for (size_t i = 0; i < count; i++) {
        if (is_spike(values[i], usual[i])) {
            first = found++ ? first : i;
            last = i;
        }
    }

    size_t period = found > 1 ? 1 + (last - first) / (found - 1) : 0;

    if (found > 1 && first <= period && count - 1 - last <= period)
        return (struct spikes){.first = first, .end = last};
    return (struct spikes){.end = count};
}

struct spikes tr_find_spikes(const double *values, size_t count)
{
    double *usual = tr_alloc(count, sizeof *usual), excess = 0;

    for (size_t i = 0; i < count; i++)
        usual[i] = usual_at(values, count, i);

    struct spikes spikes = whole_periods(values, usual, count);

    for (size_t i = spikes.first; i < spikes.end; i++) {
        if (is_spike(values[i], usual[i])) {
            spikes.count++;
            excess += usual[i] > 0 ? values[i] / usual[i] - 1 : NAN;
        }
    }
    spikes.factor = 1 + excess / (double)(spikes.end - spikes.first);
    free(usual);
    return spikes;
}

double tr_ordinary_excess(const double *values, size_t count)
{
    double median = tr_median(values, count), sum = 0, ordinary = 0;

    for (size_t i = 0; i < count; i++) {
        sum += is_spike(values[i], median) ? 0 : values[i];
        ordinary += !is_spike(values[i], median);
    }
    return sum / ordinary / median;
}
