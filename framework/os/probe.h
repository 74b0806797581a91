/* Fixed pieces of work whose times tell the state of the machine. */
#ifndef TR_OS_PROBE_H
#define TR_OS_PROBE_H

/* The ns that about 20 µs of independent arithmetic takes. It fills the core's execution units, so
 * it slows with the clock rate and with a busy sibling thread. Stored files are compared by it, so
 * it can never change. */
double tr_probe_speed(void);

/* The ns in one cycle, from a chain of dependent operations, which a busy sibling hardly slows. */
double tr_probe_cycle(void);

#endif
