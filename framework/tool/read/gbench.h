/* Google Benchmark's JSON as it is written: a row for each repetition and for each aggregate. */
#ifndef TR_READ_GBENCH_H
#define TR_READ_GBENCH_H

#include "results/results.h"

#define TR_GBENCH_SOURCE "google-benchmark"

/* Any number in a row that is not bookkeeping: the two times, in ns, and the counters. */
struct gbench_value {
    char *key;
    double number; /* NaN if it wasn't finite */
};

struct gbench_row {
    char *name;      /* an aggregate's is that of its benchmark */
    char *aggregate; /* such as "mean", or NULL for a repetition */
    char *reason, *big_o;
    enum status status;
    bool typed; /* it has a run_type, as rows have since 1.5 */
    uint64_t family, instance, repetitions, iterations;
    double coefficient, rms;
    struct gbench_value *values;
    size_t value_count;
};

/* Adds a case for each benchmark, and a fit for each complexity. Returns NULL; or the name of a
 * benchmark with more metrics than a case may have. */
const char *tr_gbench_gather(const struct gbench_row *rows, size_t count, struct results *results);

/* Whether `key` is part of a row's bookkeeping. */
bool tr_gbench_is_row_key(const char *key);

/* Google Benchmark's key for a metric. The caller frees it. */
char *tr_gbench_key(const struct metric *metric);

#endif
