/* Tells whether the runner has its core to itself.
 *
 * On an idle core the ratio of the two probes holds steady, at a value that depends on the CPU. A
 * busy sibling thread raises it. So the idle ratio is the lowest that has ever held steady. */
#ifndef TR_RUNNER_QUIET_H
#define TR_RUNNER_QUIET_H

#include <tare/base.h>

struct machine;

enum { TR_STEADY_PROBES = 32 };

/* Starts zeroed. */
struct quiet {
    double idle;      /* 0 until a ratio has held steady; it may fall later */
    double latency;   /* of a multiply, in cycles; 0 if there are no probes */
    double votes[16]; /* for each latency */
    double ratios[TR_STEADY_PROBES], multiplies[TR_STEADY_PROBES];
    size_t count;
    size_t doubts; /* how often a steady ratio was refused before any was taken */
    bool surveyed;
};

/* Some probes in a row. The times are their medians in ns, or NaN where there are no probes. */
struct look {
    bool quiet;
    double speed, cycle;
};

/* Gets a first idea of the idle ratio, in about a millisecond; later calls do nothing. */
void tr_quiet_survey(struct machine *machine);

/* Looks at the runner's CPU, for longer the more `seconds` of work the look is to vouch for. */
struct look tr_quiet_look(struct machine *machine, double seconds);

/* The same on each CPU in turn. The runner must not be pinned. */
struct look tr_quiet_look_everywhere(struct machine *machine, double seconds);

#endif
