/* What a schedule runs on: workers, a clock and the probes. The schedules know no other way to
 * them, so tests can put a simulated machine in the real one's place. */
#ifndef TR_RUNNER_MACHINE_H
#define TR_RUNNER_MACHINE_H

#include "os/probe.h"
#include "runner/quiet.h"

struct worker;
struct batch;

/* runner/worker.h says what each call leaves in the worker, whose options lead to its machine. */
struct machine {
    void (*open)(struct worker *worker);
    void (*run)(struct worker *worker, uint64_t iterations, bool keep, struct batch *batch);
    void (*finish)(struct worker *worker); /* once, however it went */

    /* Stops or continues a live worker, with all that it started. */
    void (*hold)(struct worker *worker, bool held);

    /* Gives two live workers their own copies of the code that they don't share. */
    void (*separate)(struct worker *first, struct worker *second);

    /* Keeps the runner, the live workers and any opened later on one CPU; or frees the runner. */
    void (*pin)(struct machine *machine, struct worker *workers, size_t count, bool pinned);
    void (*hop)(struct machine *machine);    /* moves the pinned runner alone to the next CPU */
    size_t (*cpus)(struct machine *machine); /* that it may use; 0 if it can't pin */

    double (*now)(struct machine *machine); /* in seconds */
    struct probe (*probe)(struct machine *machine);
    double (*probe_add)(struct machine *machine);

    struct quiet quiet; /* what the probes have shown so far */
};

extern struct machine tr_real_machine;

#endif
