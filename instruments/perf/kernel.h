/* All that the perf instrument asks of Linux. Tests link a simulated kernel in its place. */
#ifndef TR_PERF_KERNEL_H
#define TR_PERF_KERNEL_H

#include <linux/perf_event.h>
#include <sys/types.h>
#include <tare/base.h>

enum { TR_MAX_PMUS = 4, TR_PMU_NAME_SIZE = 64 };

#define TR_PMU_FOLDER "/sys/bus/event_source/devices"

/* Returns a descriptor and the event's id, or -1 with errno. Thread 0 is the caller. */
int tr_perf_open(struct perf_event_attr *attr, pid_t thread, int leader, uint64_t *id);
ssize_t tr_perf_read(int fd, void *buffer, size_t size);
bool tr_perf_enable(int fd, bool on);
void tr_perf_close(int fd);

/* The number in a small file of the kernel's, after `prefix`; or `otherwise`. */
long tr_perf_setting(const char *path, const char *prefix, long otherwise);

/* The PMUs that belong to some of the cores only. Returns how many. */
size_t tr_perf_core_pmus(char names[TR_MAX_PMUS][TR_PMU_NAME_SIZE]);

/* This process's threads but for the caller. The caller frees *threads. */
size_t tr_perf_other_threads(pid_t **threads);

#endif
