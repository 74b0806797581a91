/* The state of the fake kperf library: that of a Mac's kernel, and the switches that tests turn. */
#ifndef TR_FAKE_KPERF_H
#define TR_FAKE_KPERF_H

#include <stdbool.h>
#include <stdint.h>

enum { FAKE_CYCLES = 3000, FAKE_INSTRUCTIONS = 5000, FAKE_CONFIGURABLE = 2 };

/* It is kept in the file that FAKE_KPERF_STATE names, if any, to be shared between processes. */
struct fake_mac {
    int owner; /* the process that has forced the counters, or 0 */
    uint32_t counting, thread_counting;
    uint64_t config[FAKE_CONFIGURABLE];
    bool intel, not_root, still;
    int calls, failing_call; /* counted from 1 */
    int live_objects;
    uint64_t cycles, instructions, counters[FAKE_CONFIGURABLE];
    char log[512]; /* the calls that change something */
};

/* For dlsym. The work adds the constants above, and 100 times each configured event's number. */
struct fake_mac *fake_mac(void);
void fake_mac_work(void);

#endif
