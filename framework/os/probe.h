/* Fixed pieces of work whose times tell the state of the core. Each is NaN on a CPU that has no
 * probes, and with a clock too coarse for them. */
#ifndef TR_OS_PROBE_H
#define TR_OS_PROBE_H

enum { TR_SPEED_TURNS = 8000 };

/* Two probes of about 5 µs, one straight after the other. */
struct probe {
    /* The ns for that many turns of a loop that fills the core's execution units, so that it slows
     * with the clock rate and with a busy sibling thread. Files store it, so it can never change.
     */
    double speed;
    /* The ns for one of a chain of dependent multiplies, which a busy sibling hardly slows. */
    double multiply;
};

struct probe tr_probe(void);

/* The ns for one of a chain of dependent adds. That is one cycle, or more if the core is shared. */
double tr_probe_add(void);

#endif
