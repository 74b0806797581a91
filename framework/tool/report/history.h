/* One metric of every case over many runs. It keeps a point of each, and few samples. */
#ifndef TR_REPORT_HISTORY_H
#define TR_REPORT_HISTORY_H

#include "base/index.h"
#include "results/results.h"
#include "stats/trend.h"

struct history_run {
    char *path;
    char *label; /* once finished: short, and unlike any other run's */
    json_t *context;
    const char *basis; /* of its intervals */
    bool complete;
    size_t given;             /* its place among the files */
    double date, commit_date; /* in seconds, or NaN */
    double commit_count;      /* of its commit and that one's ancestors, or NaN */
};

struct history_point {
    size_t run;
    enum status status;
    struct interval value; /* absent unless it was measured */
    double clock, probe;   /* the ns that a cycle and the probe took, or NaN */
    double in_cycles;      /* the value at a cycle of 1 ns, in a quiet state; or NaN */
    double idle;           /* the probes' ratio that it took for an idle core, or NaN */
    bool disturbed;        /* it could have had a quiet core, and can't be set against one */
    bool ran_long;
    char *label;  /* the case's in that run, or NULL */
    double level; /* once finished: what was searched, which is NaN without a value */
    bool rough;   /* once finished: it was measured less well than others of its case */
};

/* A quiet run that later ones are compared with. */
struct reference_run {
    struct series bursts, states;
    double in_cycles; /* its typical cost */
};

struct history_case {
    char *name;
    /* As in the first run that measured it, so that two clocks are never mixed; or NULL. */
    char *metric, *unit;
    const char *label; /* once finished: that of its last point with one, or NULL */
    enum tare_better better;
    enum metric_kind kind;
    bool rare;      /* some run found a rare cost in it */
    bool is_time;   /* the metric is the one that a comparison takes unasked */
    bool by_cycles; /* once finished: its points were searched at one clock rate */
    bool has_parts; /* once finished: another case's name is this one's, a '/' and more */
    struct history_point *points; /* for the runs that had the case, in their order */
    size_t point_count, value_count;
    struct reference_run *references;
    size_t reference_count;
    struct shift *shifts; /* their places are runs */
    size_t shift_count;
};

enum history_order { ORDER_GIVEN, ORDER_DATE, ORDER_COMMIT };

/* Starts zeroed but for `metric`. */
struct history {
    const char *metric; /* "instrument.metric", or NULL for each case's time */
    enum history_order order;
    size_t doubtful; /* runs whose place after the one before is only a guess */
    size_t measured; /* points with a value */
    struct history_run *runs;
    size_t run_count;
    struct history_case *cases;
    size_t case_count;
    struct index names;
};

void tr_history_add(struct history *history, const char *path, const struct results *results);

/* Sorts the runs by commit or by date, if all can be and not `keep_order`, labels them, and finds
 * the shifts. */
void tr_history_finish(struct history *history, bool keep_order);

/* The parts of those two, each in a file of its own. */
void tr_history_measure(struct history_case *entry, struct history_point *point,
                        const struct result *result, const struct metric *metric);
void tr_history_sort(struct history *history);
void tr_history_label_runs(struct history *history);
void tr_history_set_levels(const struct history *history, struct history_case *entry);
void tr_history_find_shifts(struct history *history);

/* The run's commit, or NULL; and whether its files differed from that. */
const char *tr_run_commit(const struct history_run *run);
bool tr_run_is_dirty(const struct history_run *run);
bool tr_same_commit(const struct history_run *a, const struct history_run *b);

void tr_history_free(struct history *history);

#endif
