/* A simulated perf_event kernel, linked in place of instruments/perf/kernel.c. */
#ifndef TR_FAKE_LINUX_H
#define TR_FAKE_LINUX_H

#include "perf/kernel.h"

enum { FAKE_EVENTS = 256, BIG_CORE = 4, SMALL_CORE = 10, WORK_NS = 1000000 };
enum { ARM_L1D_CACHE = 4, ARM_INSTRUCTIONS = 8 };

struct fake_event {
    struct perf_event_attr attr;
    int leader;
    bool open, on;
    uint64_t value, enabled, running;
};

extern struct fake_linux {
    struct fake_event events[FAKE_EVENTS];
    int opened;
    int counters, stolen; /* how many there are, and how many the watchdog holds */
    int refusal;          /* an errno for every open */
    long paranoid;
    bool hybrid, wants_exclude_guest;
    bool arm;         /* the two kinds of core are Arm's, which list their codes */
    int version;      /* of the kernel, such as 510 */
    uint32_t core;    /* the type of the one that is running */
    int failed_reads; /* the next so many give ECHILD */
    int percent;      /* of the time, that hardware events get a counter */
} fake;

void fake_reset(void);

/* Takes WORK_NS, and adds 1000 times (the event's number + 1) to each event that is running. */
void fake_work(void);

#endif
