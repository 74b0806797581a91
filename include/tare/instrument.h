/* Instruments: what measures a batch. The built-in ones use nothing but this interface.
 *
 * It is plain data and calls nothing in the library, so a plugin links against nothing. Structs
 * that start with `size` take their own sizeof there, which tells tare if they are of another
 * release. Zero is the default for every member. */
#ifndef TARE_INSTRUMENT_H
#define TARE_INSTRUMENT_H

#include "base.h"

/* All but a level grow with the work: the empty batch is taken off, and the rest is per iteration.
 * The kind decides the default threshold, and how two stored runs are compared. */
enum tare_metric_kind {
    TARE_TOTAL,       /* undeclared: a time if its unit is one, and otherwise a count */
    TARE_LEVEL,       /* such as peak memory or a temperature: reported as read */
    TARE_TIME,        /* in ns */
    TARE_NOISY_COUNT, /* moves with the state of the machine, as cycles and cache misses do */
    TARE_EXACT_COUNT  /* the same on a busy machine, as instructions and allocations are */
};

/* One thing that an instrument reports, known as INSTRUMENT.NAME. */
struct tare_metric {
    size_t size TARE_ZERO_;
    const char *name TARE_ZERO_;
    const char *unit TARE_ZERO_; /* "ns", "bytes" and "count" are scaled for display */
    enum tare_better better TARE_ZERO_;
    enum tare_metric_kind kind TARE_ZERO_;
    const char *unavailable TARE_ZERO_; /* why this metric can't be measured here, or NULL */
    size_t pass TARE_ZERO_;             /* see set_pass */
    bool clock TARE_ZERO_;      /* for a time: it is the case's time, in place of wall.time */
    bool single TARE_ZERO_;     /* it comes from single iterations; see end_iteration */
    double shortest TARE_ZERO_; /* ns: it can't measure a shorter span, so batches are longer */
};

/* What one metric read between the last start and stop. The instrument sets what it knows. */
struct tare_measurement {
    size_t size TARE_ZERO_;
    double value TARE_ZERO_;
    const char *unavailable TARE_ZERO_; /* why there is no value this time, or NULL */
    /* For a counter that shares hardware: nanoseconds wanted, and nanoseconds counted. If running
     * is the smaller, `value` is the instrument's estimate and is marked as scaled. */
    uint64_t time_enabled TARE_ZERO_;
    uint64_t time_running TARE_ZERO_;
    /* The case has not used what this measures. If it never does, it doesn't have the metric. */
    bool unused TARE_ZERO_;
    double below TARE_ZERO_; /* a `single` value that is too small to give is less than this */
};

enum tare_scope {
    TARE_PROCESS, /* with every thread and child that starts after opening */
    TARE_THREAD   /* the opening thread alone */
};

enum tare_role {
    TARE_WORKER, /* opened before a case's set-up, to measure that case */
    /* Opened once before any worker, to learn what is available, and never started. It is closed
     * after the last worker, even if that or the runner was killed: restore shared state here. */
    TARE_SUPERVISOR,
    TARE_SINGLE /* a worker that runs one iteration at a time; see end_iteration */
};

/* What the run asks for. It is valid during open only. */
struct tare_instrument_options {
    size_t size TARE_ZERO_;
    const char *events TARE_ZERO_; /* --events as a list with commas, or NULL for the default */
    enum tare_scope scope TARE_ZERO_;
    enum tare_role role TARE_ZERO_;
    size_t threads TARE_ZERO_; /* that run the case's body, if it has TARE_THREADS */
};

/* Instruments start in the order of --instruments and stop in reverse, with the wall clock
 * innermost. All calls come from the thread that runs the case. Strings and structs that an
 * instrument hands out are its own, and stay valid until close. A reason is one line that names
 * the cause; further lines may give the cure. */
struct tare_instrument {
    size_t size TARE_ZERO_;
    const char *id TARE_ZERO_; /* lower-case letters, digits, '-' and '_' */
    void *context TARE_ZERO_;  /* `self` in the calls below, unless open replaces it */

    /* Optional. Returns NULL, or why the instrument is unavailable. Close follows either way. */
    const char *(*open)(void **self, const struct tare_instrument_options *options)TARE_ZERO_;
    void (*close)(void *self) TARE_ZERO_;

    /* The metrics from index 0, then NULL. They don't change after open. */
    const struct tare_metric *(*get_metric)(void *self, size_t index)TARE_ZERO_;

    /* A batch may be several spans from start to stop, each followed by get_measurement. */
    void (*start)(void *self) TARE_ZERO_;
    void (*stop)(void *self) TARE_ZERO_;
    void (*get_measurement)(void *self, size_t index, struct tare_measurement *out) TARE_ZERO_;

    /* Optional, for metrics that can't all be measured at once. Each batch is repeated for every
     * pass from 0, and only the metrics of the pass last set are read. */
    void (*set_pass)(void *self, size_t pass) TARE_ZERO_;

    /* Optional, asked of the supervisor: a NULL-ended command to start workers under. Such an
     * instrument gets workers of its own, apart from timing. Their batches are sized by its first
     * metric, which should be a count of work that repeats from run to run. */
    const char *const *(*get_launcher)(void *self)TARE_ZERO_;

    /* Optional. Waits for work that the case has handed on, as to a device, before the clock stops.
     * The wall time then holds that work, and gates beside the instrument's clock. */
    void (*drain)(void *self) TARE_ZERO_;

    /* Optional, after get_measurement. Names the parts of a metric in that span, such as a device's
     * kernels, from 0 and then NULL; and sets each one's value. The name need only last until the
     * next call. Under TARE_SINGLE it may be an address, as "%p" prints it, which stands for the
     * function there. */
    const char *(*get_part)(void *self, size_t index, size_t part, double *value)TARE_ZERO_;

    /* Optional, after the case. Names what it measured, such as a device and its driver, for the
     * results' context; or gives NULL. */
    const char *(*describe)(void *self)TARE_ZERO_;

    /* Optional, before each iteration of a cold case. Empties other caches than the CPU's. */
    void (*evict)(void *self) TARE_ZERO_;

    /* Optional, for metrics that are `single`. The instrument also gets workers of its own, where
     * this follows each iteration's last stop, with its wall time. In those workers an
     * iteration's first start comes before its fresh input is prepared, get_measurement comes only
     * after a batch and covers all of it, and a time is reported as read. Of the other metrics,
     * only the parts are taken. */
    void (*end_iteration)(void *self, double nanoseconds) TARE_ZERO_;
};

/* Adds an instrument to this program, before tare_main. The struct must outlive the run. A fault
 * in it is reported by tare_main. TARE_INSTRUMENT(variable) does the same at file scope. */
TARE_API void tare_register_instrument(const struct tare_instrument *instrument);
#define TARE_INSTRUMENT(variable)                                                                  \
    TARE_AT_START_(tare_instrument_##variable, tare_register_instrument(&(variable)))

/* TARE_PLUGIN(variable), at file scope, makes a shared object loadable with --plugin. */
#define TARE_PLUGIN(variable)                                                                      \
    TARE_API const struct tare_instrument *tare_plugin(size_t index);                              \
    const struct tare_instrument *tare_plugin(size_t index)                                        \
    {                                                                                              \
        return index == 0 ? &(variable) : TARE_NULL_;                                              \
    }

#endif
