/* What a schedule runs on: workers, CPUs and a clock. The schedules know no other way to
 * them, so tests can put a simulated machine in the real one's place. */
#ifndef TR_RUNNER_MACHINE_H
#define TR_RUNNER_MACHINE_H

#include "runner/quiet.h"

struct worker;
struct batch;
struct batch_order;

/* runner/worker.h says what each call leaves in the worker. A call that takes no machine can find
 * it in the options of the worker's program. */
struct machine {
    void (*start)(struct worker *worker); /* once, before `open`; it doesn't wait for the set-up */
    void (*open)(struct worker *worker);
    void (*run)(struct worker *worker, struct batch_order order, struct batch *batch);
    void (*finish)(struct worker *worker); /* once, however it went */

    /* Stops or continues a live worker, with all that it started. */
    void (*hold)(struct worker *worker, bool held);

    /* The ns that a live worker's threads have waited for a CPU so far. */
    double (*waited)(struct worker *worker);

    /* Gives two live workers their own copies of the code that they don't share. */
    void (*separate)(struct worker *first, struct worker *second);

    /* Picks a CPU: the runner's own, or another. Returns it, or -1 if it can't pin. */
    int (*choose)(struct machine *machine, bool another);

    /* Keeps the runner and the live workers on that CPU; or frees the runner. */
    void (*pin)(struct machine *machine, struct worker *workers, size_t count, bool pinned);
    size_t (*cpus)(struct machine *machine); /* how many it may use; 0 if it can't pin */

    double (*now)(struct machine *machine); /* in seconds */

    struct quiet quiet; /* what the probes have shown so far */
};

extern struct machine tr_real_machine;

#endif
