/* What the user asked of a run. Zero means that the runner chooses. */
#ifndef TR_RUNNER_OPTIONS_H
#define TR_RUNNER_OPTIONS_H

#include "base/text.h"
#include "runner/machine.h"

struct run_options {
    struct strings filters, excludes, tags;
    struct shard_choice {
        uint64_t index, count;
    } shard;

    struct strings instruments, plugins;
    char *events;                 /* expanded */
    struct strings wanted_events; /* lists, of each of which at least one event must count */
    bool default_instruments;     /* also try the hardware counters and those linked in */
    const char *spare_instrument; /* one of `instruments` that the user did not name; or NULL */
    bool thread_scope;

    double time, timeout;
    struct patience {
        bool given;
        double seconds;
    } patience;
    uint64_t iterations, samples, processes, seed;
    bool quick, dry_run, in_process, cold, pinned;

    struct machine *machine;
    void (*name_addresses)(struct strings *names); /* as tr_name_addresses does */

    /* Called between rounds, when no worker is alive, with the name of the last case and the
     * fraction of the run that is done. It may be NULL. */
    void (*after_step)(void *context, const char *name, double fraction);
    void *context;
};

static inline double tr_now(const struct run_options *options)
{
    return options->machine->now(options->machine);
}

/* What a run with --quick says, once. */
#define TR_QUICK_NOTE                                                                              \
    "there was no long run, so a cost that comes after a case's first milliseconds is not seen"

#endif
