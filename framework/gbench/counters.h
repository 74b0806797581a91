/* The counters that a case's threads set in one call of its body. */
#ifndef TR_GBENCH_COUNTERS_H
#define TR_GBENCH_COUNTERS_H

#include <tare-gbench/benchmark/tare/runtime.h>

/* The counter that holds SetComplexityN's size, where that isn't the case's first argument. */
#define SIZE_COUNTER "complexity_n"

/* And the one that holds how many iterations a process's totals cover. */
#define ITERATIONS_COUNTER "total_iterations"

struct totals {
    struct total {
        char *name;
        double value;
        int flags;
    } * items;
    size_t count;
};

void tr_gb_add_total(struct totals *totals, const char *name, double value, int flags);
void tr_gb_clear_totals(struct totals *totals);

/* Applies their flags and gives them to tare. `iterations` are those of all threads. Returns
 * whether any may grow with those. */
bool tr_gb_report_totals(const struct totals *totals, tare_state *state, double iterations);

#endif
