/* How long threads have been ready to run while something else had their CPU. Only Linux says. */
#ifndef TR_OS_WAITS_H
#define TR_OS_WAITS_H

#include <sys/types.h>

/* Follows the thread that opens it. One whose `fd` is -1 never sees a wait. */
struct waits {
    int fd;
    double checked, waited, turns; /* ns on the clock, ns so far, and times that it got a CPU */
};

struct waits tr_waits_open(void);
void tr_waits_close(struct waits *waits);

/* The ns since the last call in which another process had a time slice. It costs a system call only
 * if enough time has passed for one. */
double tr_waits_check(struct waits *waits);

/* The ns that all of a process's threads have waited so far, or 0 if that is unknown. */
double tr_waits_of(pid_t process);

#endif
