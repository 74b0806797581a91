/* One run of a command, with all that it starts. This process must have no other children. */
#ifndef TR_HARNESS_RUN_H
#define TR_HARNESS_RUN_H

#include "base/text.h"

#include <sys/types.h>

/* What the system charged to the run's processes, in the order of the rusage instrument. */
enum { USED_CPU, USED_MINOR, USED_MAJOR, USED_YIELDS, USED_PREEMPTIONS, USED_PEAK, TR_USES };

struct command_run {
    /* The caller fills these. */
    double timeout; /* in seconds */
    int socket;     /* if anything comes there, the run is given up */

    pid_t child;
    int gate, outputs[2];
    double seconds;  /* that it has been waited for */
    double ended_at; /* the first process, by that measure; or 0 */
    double used[TR_USES];
    bool over;
    bool failed, crashed, timed_out;
    struct error error; /* if it failed: the cause, which follows "it", and the end of its output */
};

/* Once, before any run. */
void tr_runs_prepare(void);

/* Gets it ready to start at once. `input` is a path, or NULL. End the run either way. */
bool tr_run_begin(struct command_run *run, const char *const *words, const char *input);
void tr_run_go(struct command_run *run);
void tr_run_await_exec(struct command_run *run);

/* Waits for up to so many seconds. False once it is over, however that went. */
bool tr_run_wait(struct command_run *run, double seconds);

void tr_run_hold(const struct command_run *run, bool held);
void tr_run_fail(struct command_run *run, const char *format, ...) TARE_PRINTF_(2, 3);

/* What it printed on one stream, 0 or 1. It lasts until the next call, or the run's end. */
const char *tr_run_output(struct command_run *run, size_t stream, size_t *size);

void tr_run_end(struct command_run *run); /* and all that is left of it */

#endif
