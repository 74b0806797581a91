/* The scheduler's account of another process's first thread. */
#ifndef TR_OS_ACCOUNT_H
#define TR_OS_ACCOUNT_H

#include <sys/types.h>

/* In ns so far, or NaN if the system doesn't say. It is up to date while the thread is off its CPU.
 */
struct account {
    double running;
    double waiting; /* ready to run, while something else had the CPU */
};

int tr_account_open(pid_t process); /* a descriptor for the caller to close, or -1 */
struct account tr_account_read(int fd);

#endif
