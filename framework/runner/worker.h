/* One worker on one case: opens it, runs batches, and collects what it reports. */
#ifndef TR_RUNNER_WORKER_H
#define TR_RUNNER_WORKER_H

#include "runner/agreement.h"
#include "runner/program.h"
#include "runner/samples.h"

/* What the caller wants of a worker. */
struct worker_task {
    size_t layout;
    size_t place; /* one more than the CPU on which to begin its set-up, or 0 for any */
    enum { FOR_TIMING, FOR_PROFILE, FOR_DIGEST, FOR_OUTPUT } purpose; /* the last two run guarded */
    bool long_run;   /* its kept batches are the segments of a long run */
    uint64_t period; /* for a profile, the ns between samples; or 0 for none */
    uint64_t turn;   /* for a command: the ns that it runs in each batch; or 0 for a whole run */
    const struct instrument_info *alone; /* the one instrument that it is for, or NULL */
    bool single; /* `alone` measures single iterations; if false, `alone` has a launcher */
};

struct worker_metric {
    char *instrument, *name, *unit, *reason;
    enum tare_better better;
    enum metric_kind kind;
    bool clock, single, drains;                   /* `drains`: its instrument waits for a device */
    enum { AS_GIVEN, AS_RATE, AS_TIME_PER } form; /* the last two give the work of an iteration */
    double *values;                               /* one for each kept batch, if it was used */
    size_t count;
    json_t *parts; /* for each part, its values in the kept batches that had it; or NULL */
    double time_enabled, time_running, below;
};

/* What a worker has said. The machine fills it. */
struct worker_report {
    double overhead, tick;         /* of its clock, in ns; a tick of 0 was not seen */
    double shortest;               /* the ns that its instruments need of a batch */
    double setup;                  /* the seconds of CPU time before its loop */
    bool may_overlap;              /* its set-up is slow, and only computed */
    uint64_t passes;               /* how many times it runs each batch, or 0 for once */
    struct worker_metric *metrics; /* the wall clock, other instruments', then the case's own */
    size_t metric_count, instrument_metrics;
    struct strings unavailable; /* instruments that failed to open here, each followed by why */
    double bytes, items;
    uint64_t input; /* when checking, a digest of the files that it was given; or 0 */
    struct outputs outputs;
    struct samples samples;
    bool checkable, threaded;
    bool busy;          /* after a long run, other threads went on working */
    uint64_t unwritten; /* the bytes that it read and never wrote, if it was asked */
    double learned;     /* how many times slower a call is with its branches forgotten; or 0 */

    /* Of a command that was checked, or that took turns. */
    char *apart;           /* why it is not bound by one CPU, or NULL */
    struct strings writes; /* the files and such that another command could clash over */
};

struct batch_order {
    uint64_t iterations;
    uint64_t more;   /* iterations that later orders will add to the same batch */
    uint64_t probes; /* to take after it */
    bool keep;
};

/* The times are in ns, but for `real`. */
struct batch {
    uint64_t iterations; /* with any that the case added */
    double elapsed;      /* on the worker's clock, overhead included */
    double lost;         /* of that, while another process had the CPU of its first thread */
    double running;      /* that thread's time on a CPU since the batch before */
    double real;         /* seconds that the runner waited */
    uint64_t spans;
    bool untimed, paused, subnormal;
    bool awaited;    /* its untimed work is a set-up, which a smaller batch may not shorten */
    bool unfinished; /* it was a turn, and the command has more to do */
    struct probes probes;
    bool ends_burst; /* the schedule sets this */
};

/* Starts zeroed, but for the case and the task. */
struct worker {
    struct case_state *the_case;
    struct worker_task task;
    struct worker_report report;

    struct batch *batches; /* those that were kept */
    size_t batch_count;
    uint64_t iterations; /* in all of them */
    double waited;       /* in a long run, the ns that all its threads waited for a CPU */

    /* The machine sets these. After an interrupt, `finished` is false and the status is ok. */
    void *handle;
    bool live; /* it can take a batch */
    bool finished;
    enum status status;
    char *reason;
};

/* Whether its batches give the case's time. */
static inline bool tr_is_timed(const struct worker *worker)
{
    return worker->task.purpose == FOR_TIMING && !worker->task.alone;
}

/* The ns that an iteration took, with any untimed work. */
double tr_pace_of(const struct batch *batch);

/* Lets its set-up begin, ahead of tr_worker_open. */
void tr_worker_start(struct worker *worker);

/* Each returns whether the worker is still live. A batch that isn't kept leaves no sample. */
bool tr_worker_open(struct worker *worker); /* learns its metrics, its clock and its set-up */
bool tr_worker_run(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch);
void tr_worker_hold(struct worker *worker, bool held);
void tr_worker_forget(struct worker *worker); /* the samples so far */
void tr_worker_fail(struct worker *worker, const char *reason);

/* Lets a live worker tear down and exit. True if all went well. Freeing must follow this. */
bool tr_worker_finish(struct worker *worker);
void tr_worker_free(struct worker *worker);

#endif
