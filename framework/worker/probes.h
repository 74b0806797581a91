/* The probes that a worker takes after a batch. */
#ifndef TR_WORKER_PROBES_H
#define TR_WORKER_PROBES_H

#include "protocol/channel.h"
#include "stats/states.h"

/* The median of each. */
static inline struct probes tr_take_probes(uint64_t wanted)
{
    struct probes taken[64];
    size_t count = 0;

    while (count < wanted && count < sizeof taken / sizeof *taken)
        taken[count++] = tr_probe();
    return count == 1 ? taken[0] : tr_median_probes(taken, count);
}

static inline void tr_put_probes(struct channel *channel, struct probes probes)
{
    for (size_t kind = 0; kind < TR_PROBES; kind++)
        tr_put_number(channel, tr_probe_names[kind], probes.ns[kind]);
}

#endif
