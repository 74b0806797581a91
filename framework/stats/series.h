/* Samples grouped by the process that took them, and the statistics stored beside them. */
#ifndef TR_STATS_SERIES_H
#define TR_STATS_SERIES_H

#include <tare/base.h>

/* Starts zeroed. No process is empty, and every value is finite. */
struct series {
    double *values; /* all processes' samples, one after another */
    size_t count;
    size_t *ends; /* process i ends before values[ends[i]] */
    size_t processes;
};

/* Adds one process's finite samples. With none, the series is unchanged. */
void tr_series_add(struct series *series, const double *values, size_t count);
void tr_series_copy(const struct series *from, struct series *to); /* adds every process */
void tr_series_cut(struct series *series, size_t processes);       /* keeps at most so many */
const double *tr_series_process(const struct series *series, size_t process, size_t *count);
double *tr_series_medians(const struct series *series); /* one a process; the caller frees it */
bool tr_series_is_positive(const struct series *series);
void tr_series_free(struct series *series);

/* A running minimum: each sample becomes the lesser of itself and the next in its process. The last
 * goes with the first. */
void tr_series_best_of_two(struct series *series);

enum { TR_STATISTICS = 10 };

/* NaN stands for a statistic that the samples can't give, such as the spread of one. */
struct summary {
    union {
        double statistics[TR_STATISTICS];
        struct {
            double median, ci_low, ci_high; /* of the processes' medians, at 95% or more */
            double mean, stddev, mad, min, max, p05, p95; /* of all samples */
        };
    };
};
extern const char *const tr_statistic_names[TR_STATISTICS];

struct summary tr_summarise(const struct series *series);

/* The low bound for a quantity that can't be negative. If `low` is 0 or less, its relative distance
 * from the estimate is applied on a log scale instead, which keeps the bound positive. */
double tr_positive_bound(double estimate, double low);

#endif
