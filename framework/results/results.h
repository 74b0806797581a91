/* The results of a run, in memory. Everything here owns its strings and arrays; arrays grow with
 * TR_PUSH. NULL and NaN mean absent, and what is absent is not written. */
#ifndef TR_RESULTS_RESULTS_H
#define TR_RESULTS_RESULTS_H

#include "base/text.h"
#include "results/functions.h"
#include "stats/interval.h"
#include "stats/series.h"

#include <tare/instrument.h>

enum status { STATUS_OK, STATUS_SKIPPED, STATUS_FAILED, STATUS_CRASHED, STATUS_TIMEOUT };
extern const char *const tr_status_names[5];
extern const char *const tr_better_names[3]; /* by enum tare_better; NULL for neither */

/* What a metric is. Times, rates and noisy counts move with the state of the machine. */
enum metric_kind { KIND_LEVEL, KIND_EXACT_COUNT, KIND_NOISY_COUNT, KIND_TIME, KIND_RATE };
extern const char *const tr_kind_names[5];

/* Values are per iteration. A metric has either a finite summary.median or a reason. */
struct metric {
    char *instrument, *name, *unit;
    enum tare_better better;
    enum metric_kind kind;
    bool clock;            /* a time that may be the case's own */
    bool single;           /* from single iterations, in processes of its own */
    char *reason;          /* why it was not measured */
    double below;          /* if that is for being too small, it is less than this; or 0 */
    struct series samples; /* of the least disturbed processes; empty in an import of aggregates */
    struct summary summary;
    struct series bursts; /* of all processes: the median of each burst */
    struct series turns;  /* for every batch, to pair with another case's; not stored */
    json_t *parts;        /* an object with the value of each part that was named; or NULL */
    size_t parted;        /* while it is being measured: the processes that named any */
    double time_enabled, time_running; /* ns over all samples, or 0; scaled if running is less */
    bool estimated;                    /* worked out from the time, and not counted */

    struct series wholes; /* the cost over each long run */
    double amortised;     /* their median, if that differs from summary.median */
    uint64_t period;      /* only as read from a file: the iterations between two rare costs */
};

struct warning {
    char *id; /* such as "optimised-away" */
    char *message, *cure;
    bool has_figures; /* so its message is worth showing for each case; it is not stored */
};

struct argument {
    char *name; /* NULL on an unnamed axis */
    char *text; /* NULL for an integer */
    int64_t number;
};

struct result {
    char *name;
    char *label;  /* what the case calls itself, for people; nothing is matched by it */
    char *family; /* the name without its arguments */
    struct argument *args;
    size_t arg_count;
    struct strings tags;
    struct strings gates; /* the metrics that gate in place of its time */
    char *file;
    size_t line;

    enum status status;
    char *reason; /* for any status but ok */
    struct warning *warnings;
    size_t warning_count;

    uint64_t iterations; /* per sample, or 0 if unknown */
    size_t threads;      /* 0 unless the case has a thread axis */
    double scaling;      /* work done in a given time, against the fewest threads on that axis */
    char *baseline;      /* the full name of the case that this one is a variant of */
    struct interval speedup; /* the baseline's time over this one's, measured in pairs */
    char *output;            /* a digest of what tare_output declared */
    char *input;             /* a digest of the files that tare_arg_file gave it */
    double bytes, items;     /* what it declared for one iteration, or 0 */
    struct series probe;     /* the machine-speed probe in ns, beside each process with samples */
    struct series states;    /* of the core in each burst, if they bear on it; see stats/states.h */
    bool quiet;              /* its time rests on undisturbed batches alone */
    double idle;             /* if so, the probes' ratio that was taken for an idle core; or 0 */
    uint64_t long_run;       /* the iterations in its first, or 0 */
    size_t shard;            /* in merged results, which shard ran it, from 1; otherwise 0 */

    struct metric *metrics; /* none unless the status is ok */
    size_t metric_count;
    struct functions functions; /* from a profile, the hottest first */
};

struct instrument_status {
    char *id;
    char *reason; /* NULL if it worked */
};

/* How the time of one sweep grows: about constant + coefficient * f(n) ns. */
struct fit {
    char *name;       /* the cases' names with * for the size: "sort/n=*" */
    char *complexity; /* "1", "log n", "n", "n log n", "n^2" or "n^3" */
    double coefficient;
    double error; /* root mean square of the relative residuals */
    double constant;
};

/* Which part of a suite a file holds. All zero for a whole one. */
struct shard {
    size_t index, count; /* index is from 1 */
    char *suite;         /* a digest of the names of all shards' cases */
};

struct results {
    bool complete, dry_run;
    /* NULL for a tare run. "regions" and "google-benchmark" have repetitions within one process,
     * not processes, in their samples' outer array. */
    char *source;
    json_t *context; /* where and how it ran: an object, which may have any keys; or NULL */
    struct shard shard;
    json_t *shard_contexts; /* in merged results, an array of each shard's own */
    struct instrument_status *instruments;
    size_t instrument_count;
    struct strings missing; /* evidence that was wanted and is lacking: each fails the run */
    struct result *cases;
    size_t case_count;
    struct fit *fits;
    size_t fit_count;
};

/* Each appends an empty element. The pointer lasts until the next addition to the same array. */
struct result *tr_results_add(struct results *results, const char *name);
struct metric *tr_result_add_metric(struct result *result, const char *instrument, const char *name,
                                    const char *unit, enum tare_better better,
                                    enum metric_kind kind);

/* The kind that an instrument declared. Users' counters, imports and some files declare none, which
 * is TARE_TOTAL, and only then do the name and the unit decide. The unit may be NULL. */
enum metric_kind tr_kind_of(enum tare_metric_kind declared, const char *name, const char *unit);

bool tr_is_noisy(enum metric_kind kind);
int tr_clock_power(enum metric_kind kind); /* 1 for a time, -1 for a rate, or else 0 */

/* Whether a metric has a value for each of the case's states. */
bool tr_has_states(const struct result *result, const struct metric *metric);
bool tr_can_match(const struct result *result, const struct metric *metric); /* by those */

/* `reason` is why it is unavailable, or NULL. */
void tr_results_add_instrument(struct results *results, const char *id, const char *reason);

/* A new context, with the date, the release and the facts of this machine. */
json_t *tr_machine_context(void);
void tr_context_put(json_t *context, const char *key, char *text); /* unless empty; frees it */
void tr_context_put_commit(json_t *context, const char *commit, bool dirty); /* unless NULL */

/* Adds a warning, unless the case has one with that id. */
void tr_result_warn(struct result *result, const char *id, const char *message, const char *cure);
bool tr_result_warns(const struct result *result, const char *id);

/* Finds a metric, measured or not, by its two names or by "instrument.metric". The last finds only
 * one that was measured. */
struct metric *tr_result_metric(const struct result *result, const char *instrument,
                                const char *name);
const struct metric *tr_result_named(const struct result *result, const char *full_name);
const struct metric *tr_result_measured(const struct result *result, const char *full_name);

/* Its measured clock, which is the wall clock only if it has no other; or NULL. */
const struct metric *tr_result_time(const struct result *result);

/* A further time that gates, as the wall time does beside a device's; or NULL. */
const struct metric *tr_result_other_time(const struct result *result);

/* Its first measured rate of bytes or items, or NULL. */
const struct metric *tr_result_throughput(const struct result *result);

/* The ns in a unit such as "ms", or 0 if it is no time. The unit may be NULL. */
double tr_nanoseconds_in(const char *unit);

/* Whether two values of `idle` are of one state of the core. */
bool tr_same_idle(double a, double b);

void tr_metric_free(struct metric *metric);
void tr_result_clear_metrics(struct result *result); /* with the probe and the states */
void tr_result_clear_warnings(struct result *result);
void tr_results_clear_fits(struct results *results);
void tr_result_free(struct result *result);
void tr_results_free(struct results *results);

/* Moves the cases, fits and missing evidence of a later run of one program, and frees the rest. */
void tr_results_append(struct results *results, struct results *later);

#endif
