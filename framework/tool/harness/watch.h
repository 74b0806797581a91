/* Looks at a running command now and then: whether it is bound by one CPU, what it runs and
 * writes, and where it spends its time. */
#ifndef TR_HARNESS_WATCH_H
#define TR_HARNESS_WATCH_H

#include "protocol/channel.h"

/* Starts zeroed, but for the first three. */
struct watch {
    enum { FOR_STATES, FOR_FILES, FOR_SAMPLES } purpose; /* the last two include the first */
    struct channel *channel;                             /* samples are put there */
    const struct strings *placed; /* paths, each followed by the file that it stands for */

    size_t looks, idle, several; /* the last two: with no thread runnable, and with two or more */
    double seconds;              /* that the looks took */
    struct strings files, written;
    struct known_mapping *mappings;
    struct known_task *tasks;
    size_t mapping_count, task_count;
};

/* `period` is the ns since the last look. */
void tr_watch_look(struct watch *watch, double period);

bool tr_watch_waits(const struct watch *watch);
bool tr_watch_spreads(const struct watch *watch); /* over several CPUs */

/* Puts a line for each file that it ran, and for each file or socket that it wrote. */
void tr_watch_put_files(const struct watch *watch);

void tr_watch_free(struct watch *watch);

#endif
