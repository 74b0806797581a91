/* One metric of every case over many runs. It keeps a point of each, not the samples. */
#ifndef TR_REPORT_HISTORY_H
#define TR_REPORT_HISTORY_H

#include "base/index.h"
#include "results/results.h"
#include "tool/report/trend.h"

struct history_run {
    char *path;
    json_t *context;
    const char *basis; /* of its intervals */
    bool complete;
    size_t given; /* its place among the files */
    double date;  /* in seconds, or NaN */
    double idle;  /* the lowest idle ratio in it; once finished, in any run on its kind of CPU */
};

struct history_point {
    size_t run;
    enum status status;
    struct interval value; /* absent unless it was measured */
    double idle;           /* 0 unless it was quiet */
    bool looked;           /* for rare costs */
    bool rough;            /* once finished: it was measured less well than others of its case */
};

struct history_case {
    char *name, *unit; /* the unit is NULL until a run has measured it */
    enum tare_better better;
    bool timed, rare; /* it follows the machine's speed; some run found a rare cost in it */
    struct history_point *points; /* for the runs that had the case, in their order */
    size_t point_count;
    struct shift *shifts; /* `from` and `to` are runs */
    size_t shift_count;
};

/* Starts zeroed but for `metric`. */
struct history {
    const char *metric; /* "instrument.metric", or NULL for each case's time */
    bool by_date;
    size_t measured; /* points with a value */
    struct history_run *runs;
    size_t run_count;
    struct history_case *cases;
    size_t case_count;
    struct index names;
};

void tr_history_add(struct history *history, const char *path, const struct results *results);

/* Sorts the runs by date, if every one has a date and not `keep_order`, and finds the shifts. */
void tr_history_finish(struct history *history, bool keep_order);
void tr_history_find_shifts(struct history *history); /* the last part of that */

void tr_history_free(struct history *history);

#endif
