/* The limit that a container or a service puts on CPU time. */
#ifndef TR_OS_QUOTA_H
#define TR_OS_QUOTA_H

/* How many CPUs' worth of time this process may use; infinite if nothing says. `root` goes before
 * /proc and /sys, and is "" but in tests. */
double tr_cpu_quota(const char *root);

#endif
