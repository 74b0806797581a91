/* What a worker knows while it runs its one case. Shared by the files behind tare.h's calls. */
#ifndef TR_WORKER_STATE_H
#define TR_WORKER_STATE_H

#include "os/code.h"
#include "os/waits.h"
#include "protocol/channel.h"
#include "registry/axis.h"
#include "worker/buffers.h"
#include "worker/meter.h"
#include "worker/signs.h"
#include "worker/team.h"

#include <setjmp.h>
#include <tare.h>

struct case_metric {
    char *name, *unit;
    double value;
    enum tare_better better;
    enum case_metric_kind {
        METRIC_BYTES,
        METRIC_ITEMS,
        METRIC_RATE,
        METRIC_TIME_PER,
        METRIC_COUNTER
    } kind;
    size_t threads; /* how many have added to it */
};

struct output {
    const void *source; /* until it has been copied */
    char *copy;
    size_t size, width; /* width is 4 or 8 for floats, otherwise 0 */
    double tolerance;
};

struct tare_state {
    struct job *job;
    size_t index;
    enum { IN_SETUP, BEFORE_LOOP, PREPARING, IN_LOOP, AFTER_LOOP } stage;
    bool paused, declared_output;
    uint64_t random, buffer_count, iterations;
    uint64_t awaited;          /* the size that tare_await_batch gave, until that batch begins */
    uint64_t added_iterations; /* in this batch */
    double *manual_time;       /* the manual instrument's */
    uint64_t stopped_at, paused_ns; /* if threads are timed apart: in this span */
    jmp_buf escape;                 /* to the caller of the set-up, the body or the teardown */

    void **inputs; /* the places of fresh inputs, and room for a NULL */
    size_t input_size, input_capacity, input_count;
    void *first_unused_input;

    char *label;
    struct case_metric *metrics;
    struct output *outputs;
    size_t metric_count, output_count;
    char apart[64]; /* keeps threads' states off each other's cache lines */
};

struct job {
    struct channel *channel;
    const struct tare_case *family;
    uint64_t seed;
    bool checking, cold, tells_features;
    bool is_set_up; /* the set-up returned, and so has given the teardown its value */
    void *data;

    struct cell cells[TR_MOST_AXES];
    size_t cell_count;
    char *texts[TR_MOST_AXES];
    struct {
        void *bytes;
        size_t size;
        uint64_t digest; /* only when checking */
    } files[TR_MOST_AXES];

    pthread_mutex_t lock; /* for the mark and the arguments' texts and files */
    enum mark { UNMARKED, MARK_SKIPPED, MARK_FAILED } _Atomic mark;
    char reason[1024];

    struct buffers buffers;
    struct team team;
    struct tare_state *states;
    struct {
        bool on, has_paused;
        uint64_t released; /* when this span began */
        double total;      /* the threads' mean ns in this batch */
    } apart;

    /* The first thread's alone. */
    struct meter meter;
    enum { SPAN_NONE, SPAN_EMPTY, SPAN_WORK } span;
    struct usage_so_far {
        double process, thread; /* seconds on a CPU */
        long children;          /* page faults of those that have ended */
    } at_start;
    long sleeps_at_start;
    struct loads loads;    /* of libraries, by the last report */
    double thread_seconds; /* by the end of the last batch */
    struct waits waits;
    double lost;         /* ns of this batch's spans in which another process had the CPU */
    double timed;        /* ns of this batch's single iterations so far */
    bool met_subnormals; /* in this batch */
    struct relearning relearning;
    size_t empty_spans;
    struct batch_request {
        uint64_t iterations;
        uint64_t more;   /* that follow in further requests, and belong to the same batch */
        uint64_t probes; /* to take after it */
        bool relearns;   /* it is that experiment, after which the loop ends */
    } batch;
    uint64_t batch_left;
    const char *sampler; /* its kind, if the case is being profiled; or NULL */
    bool ready, has_untimed_work, has_paused, has_awaited;
};

/* batch.c: the first thread's exchange with the runner, between batches. */
struct usage_so_far tr_usage_so_far(void);
long tr_sleeps_so_far(void); /* how often this process has given up its CPU */
void tr_put_ready(struct job *job);
void tr_put_batch(struct job *job);
struct batch_request tr_await_request(struct job *job); /* of 0 iterations, if the loop is over */

/* apart.c. The first is for a set-up to call, and the last two are the first thread's. */
void tr_time_threads_apart(tare_state *state);
void tr_apart_switch(tare_state *state, bool pausing);
void tr_apart_end_span(struct job *job);
void tr_apart_end_batch(struct job *job);

/* What tare_set_rate and its like do, but it lets the amount of a rate be negative. */
void tr_set_metric(tare_state *state, enum case_metric_kind kind, const char *name, double value,
                   const char *unit, enum tare_better better);

/* Fails the case and leaves the set-up or body, for a call that has nothing safe to return. */
_Noreturn void tr_state_escape(tare_state *state, const char *format, ...) TARE_PRINTF_(2, 3);

/* After a body has returned: reports one that misused its loop, and lets other threads finish. */
void tr_loop_leave(tare_state *state);

/* Copies the outputs that were declared before the loop. */
void tr_outputs_capture(tare_state *state);

/* Puts a digest of each file that tare_arg_file read, when checking. */
void tr_inputs_put(struct job *job);

/* Put what all threads said of their work, and free it. */
void tr_label_put(struct job *job);
void tr_case_metrics_put(struct job *job);
void tr_outputs_put(struct job *job, bool with_data);

#endif
