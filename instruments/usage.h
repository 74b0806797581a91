/* What the system has charged to this process or thread. */
#ifndef TR_USAGE_H
#define TR_USAGE_H

#include <tare/instrument.h>

enum usage_kind {
    CPU_TIME,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    USAGE_KINDS
};

struct usage {
    uint64_t values[USAGE_KINDS];
};

/* A process's usage includes that of the children it has waited for. */
bool tr_read_usage(enum tare_scope scope, struct usage *usage);

/* CPU time alone, in nanoseconds and without children; 0 on failure. */
uint64_t tr_cpu_time(enum tare_scope scope);

/* From the platform's file: getrusage's argument for one thread, or RUSAGE_SELF if there is none;
 * and the most bytes that this program has had resident, or 0 if that is unknown. */
extern const int tr_rusage_thread;
uint64_t tr_peak_memory(void);

#endif
