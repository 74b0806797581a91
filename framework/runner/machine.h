/* What a schedule runs on: workers, a clock and the probes. The schedules know no other way to
 * them, so tests can put a simulated machine in the real one's place. */
#ifndef TR_RUNNER_MACHINE_H
#define TR_RUNNER_MACHINE_H

#include <tare/base.h>

struct worker;
struct batch;

/* runner/worker.h says what each call leaves in the worker, whose options lead to its machine. */
struct machine {
    void (*open)(struct worker *worker);
    void (*run)(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch);
    void (*finish)(struct worker *worker); /* once, however it went */

    /* Stops or continues a live worker, with all that it started. */
    void (*hold)(struct worker *worker, bool held);

    /* Keeps the runner, the live workers and any opened later on one CPU; or frees the runner. */
    void (*pin)(struct machine *machine, struct worker *workers, size_t count, bool pinned);

    double (*now)(struct machine *machine);                               /* in seconds */
    void (*probe)(struct machine *machine, double *speed, double *cycle); /* see os/probe.h */
};

extern struct machine tr_real_machine;

#endif
