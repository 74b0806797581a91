/* The difference between two runs that were taken apart, on a machine whose speed changes. */
#ifndef TR_COMPARE_DRIFT_H
#define TR_COMPARE_DRIFT_H

#include "stats/interval.h"

/* One logarithm for each process: of its value, and of the probe's time beside it. */
struct run_logs {
    const double *values;
    const double *probes; /* NULL if there are none */
    size_t count;
    bool amortised; /* the values also spread by how many rare costs each process met */
};

/* The estimate is b less a as measured. The interval reaches to whatever drift could explain. */
struct interval tr_drifting_difference(struct run_logs a, struct run_logs b, double alpha);

/* The same for two quiet runs, whose links may differ by `luck`. */
struct interval tr_quiet_difference(struct run_logs a, struct run_logs b, double luck,
                                    double alpha);

#endif
