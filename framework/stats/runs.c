/* Greedy nearest-neighbour matching within a caliper, as in observational studies. */
#include "stats/runs.h"

#include "base/memory.h"
#include "stats/order.h"
#include "stats/states.h"

#include <math.h>

/* Two states are alike if every probe agrees within this fraction. */
static const double caliper = 0.03;
enum { FEWEST_PAIRS = 5, MOST_BURSTS = 1000 };

/* Nineteen in twenty normal values lie within so many MADs of their median. */
static const double mads_in_range = 1.96 * 1.4826;

/* A run's processes share a few moments, and some causes show in no probe, such as a neighbour in a
 * shared cache. So two runs may differ by as much as their processes do, however many there are.
 * That, the sampling error and the links' luck have separate causes, and add as squares. */
static struct interval with_allowance(struct interval plain, double spread, double luck)
{
    double allowance = hypot(spread, luck);

    return (struct interval){plain.estimate,
                             plain.estimate - hypot(plain.estimate - plain.low, allowance),
                             plain.estimate + hypot(plain.high - plain.estimate, allowance)};
}

struct interval tr_unmatched_change(const double *a, size_t a_count, const double *b,
                                    size_t b_count, double luck, double alpha)
{
    return with_allowance(tr_difference_interval(a, a_count, b, b_count, alpha),
                          mads_in_range * hypot(tr_mad(a, a_count), tr_mad(b, b_count)), luck);
}

/* Two bursts that are alike, one from each run. */
struct candidate {
    double distance;
    uint32_t bursts[2], processes[2];
};

static int closest_first(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    size_t x = (size_t)a->bursts[0] + a->bursts[1], y = (size_t)b->bursts[0] + b->bursts[1];

    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return x != y ? (x > y) - (x < y)
                  : (a->bursts[0] > b->bursts[0]) - (a->bursts[0] < b->bursts[0]);
}

static const double *state_of(struct burst_series run, size_t burst)
{
    return run.states->values + TR_STATE_SIZE * burst;
}

/* The work grows with the product of the runs' bursts, so a long one is thinned. */
static struct candidate *find_candidates(struct burst_series a, struct burst_series b,
                                         size_t *count)
{
    struct candidate *candidates = NULL;

    *count = 0;
    for (size_t i = 0, p = 0; i < a.values->count; i += 1 + a.values->count / MOST_BURSTS) {
        while (i >= a.values->ends[p])
            p++;
        for (size_t j = 0, q = 0; j < b.values->count; j += 1 + b.values->count / MOST_BURSTS) {
            double distance = tr_state_distance(state_of(a, i), state_of(b, j));

            while (j >= b.values->ends[q])
                q++;
            if (distance < caliper)
                *TR_PUSH(candidates, *count) = (struct candidate){
                    distance, {(uint32_t)i, (uint32_t)j}, {(uint32_t)p, (uint32_t)q}};
        }
    }
    if (candidates)
        qsort(candidates, *count, sizeof *candidates, closest_first);
    return candidates;
}

/* For each pair of processes, the log ratios of their values and of their clock periods. */
struct matches {
    double *changes, *clocks;
    size_t count;
};

/* Each process is used once, so that the pairs are independent. */
static struct matches match(struct burst_series a, struct burst_series b)
{
    size_t count, most = a.values->processes;
    TR_AUTOFREE struct candidate *candidates = find_candidates(a, b, &count);
    bool *taken[] = {tr_alloc(most, sizeof(bool)), tr_alloc(b.values->processes, sizeof(bool))};
    struct matches matches = {tr_alloc(most, sizeof(double)), tr_alloc(most, sizeof(double)), 0};

    for (size_t i = 0; i < count; i++) {
        const uint32_t *bursts = candidates[i].bursts, *processes = candidates[i].processes;

        if (taken[0][processes[0]] || taken[1][processes[1]])
            continue;
        taken[0][processes[0]] = taken[1][processes[1]] = true;
        matches.changes[matches.count] =
            log(b.values->values[bursts[1]] / a.values->values[bursts[0]]);
        matches.clocks[matches.count++] =
            log(state_of(b, bursts[1])[STATE_MULTIPLY] / state_of(a, bursts[0])[STATE_MULTIPLY]);
    }
    free(taken[0]);
    free(taken[1]);
    return matches;
}

/* The states can explain a scatter of the pairs up to about twice the caliper. Any more has a cause
 * that no probe sees, such as a neighbour in a shared cache, and that can move a whole run much
 * further than it moves the processes within one. So the allowance then grows faster, up to the
 * most that a neighbour does. The power is empirical. */
static double spread_allowed(double mad)
{
    double usual = mads_in_range * mad, excess = mad / (2 * caliper);

    return fmax(usual, fmin(usual * excess * excess, log(TR_MOST_SLOWDOWN)));
}

/* The change is taken in cycles. A case that waits for memory doesn't follow the clock rate, so
 * unless the pairs agree clearly better in cycles, the interval holds the change in time as well.
 */
struct interval tr_matched_change(struct burst_series a, struct burst_series b, int power,
                                  double luck, double alpha)
{
    const double clearly_better = 0.7;
    struct matches matches = match(a, b);
    size_t count = matches.count;
    double in_time = tr_mad(matches.changes, count),
           clock = power * tr_median(matches.clocks, count);
    struct interval change = {NAN, NAN, NAN};

    for (size_t i = 0; i < count; i++)
        matches.changes[i] -= power * matches.clocks[i];

    double in_cycles = tr_mad(matches.changes, count);

    if (count)
        change = with_allowance(tr_centre_interval(matches.changes, count, alpha),
                                spread_allowed(in_cycles), luck);
    if (in_cycles >= clearly_better * in_time) {
        change.low += fmin(clock, 0);
        change.high += fmax(clock, 0);
    }
    if (count < FEWEST_PAIRS)
        change.low = change.high = NAN;
    free(matches.changes);
    free(matches.clocks);
    return change;
}
