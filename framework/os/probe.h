/* Fixed pieces of work whose times tell the state of the core. Files store what they show, so they
 * can never change. */
#ifndef TR_OS_PROBE_H
#define TR_OS_PROBE_H

/* Each takes about 3 µs. A busy sibling thread hardly slows the first, so it tells the clock rate.
 */
enum probe_kind {
    PROBE_MULTIPLY, /* one of a chain of dependent multiplies */
    PROBE_WIDE,     /* one turn of a loop that fills the core's execution units */
    PROBE_BRANCH,   /* one turn of an empty loop */
    PROBE_MEMORY,   /* one turn of a loop of loads, branches and stores */
    PROBE_ADD,      /* one of a chain of dependent adds: a cycle, or more if the core is shared */
    TR_PROBES
};

extern const char *const tr_probe_names[TR_PROBES];

/* All are NaN on a CPU that has no probes, and with a clock too coarse for them. */
struct probes {
    double ns[TR_PROBES];
};

struct probes tr_probe(void);

#endif
