/* Distances between states, and regression by nearest neighbours. */
#include "stats/states.h"

#include "base/memory.h"
#include "stats/order.h"

struct probes tr_median_probes(const struct probes *probes, size_t count)
{
    TR_AUTOFREE double *values = tr_alloc(count, sizeof *values);
    struct probes medians;

    for (size_t kind = 0; kind < TR_PROBES; kind++) {
        size_t known = 0;

        for (size_t i = 0; i < count; i++)
            if (probes[i].ns[kind] > 0)
                values[known++] = probes[i].ns[kind];
        medians.ns[kind] = tr_median(values, known);
    }
    return medians;
}

double tr_state_distance(const double *a, const double *b)
{
    double largest = 1;

    for (size_t i = STATE_WIDE; i < TR_STATE_SIZE; i++) {
        double ratio = a[i] > b[i] ? a[i] / b[i] : b[i] / a[i];

        largest = ratio > largest ? ratio : largest;
    }
    return largest - 1;
}

double tr_disturbance(const double *state)
{
    return state[STATE_WIDE] * state[STATE_BRANCH] * state[STATE_MEMORY];
}

double tr_expected_in(const double *state, const double *values, const double *states, size_t count,
                      bool are_times)
{
    double distances[TR_NEIGHBOURS + 1], nearest[TR_NEIGHBOURS + 1];
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        const double *own = states + TR_STATE_SIZE * i;
        double distance = tr_state_distance(state, own);
        size_t at = found;

        for (; at > 0 && distance < distances[at - 1]; at--) {
            distances[at] = distances[at - 1];
            nearest[at] = nearest[at - 1];
        }
        distances[at] = distance;
        nearest[at] = values[i] * (are_times ? state[STATE_MULTIPLY] / own[STATE_MULTIPLY] : 1);
        found += found < TR_NEIGHBOURS;
    }
    return tr_median(nearest, found);
}
