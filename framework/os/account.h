/* The scheduler's account of another process's first thread. */
#ifndef TR_OS_ACCOUNT_H
#define TR_OS_ACCOUNT_H

#include <sys/types.h>

/* In ns so far, or NaN if the system doesn't say. It is up to date while the thread is off its CPU.
 */
struct account {
    double running;
    double waiting; /* ready to run, while something else had the CPU */
    double slices;  /* how often it was given a CPU */
};

int tr_account_open(pid_t process); /* a descriptor for the caller to close, or -1 */
struct account tr_account_read(int fd);

/* The ns that a VM's host took, from a span of so many ns between two readings. Linux counts them
 * as neither running nor waiting, like sleep; but a thread that got its CPU only once never slept.
 */
double tr_account_stolen(struct account before, struct account after, double span);

#endif
