/* The threads of all that this process has started. Only Linux shows them. */
#ifndef TR_OS_TASKS_H
#define TR_OS_TASKS_H

#include "base/text.h"

#include <sys/resource.h>
#include <sys/types.h>

struct task {
    pid_t process, id;
    bool runnable; /* on a CPU, or waiting for one */
};

/* Makes a process whose parent has ended a child of this one, so that it stays in sight. */
void tr_adopt_orphans(void);

struct task *tr_list_tasks(size_t *count); /* the caller frees the array */

/* One of the kernel's files about it, such as "comm"; or NULL. The caller frees the text. */
char *tr_task_fact(struct task task, const char *name);

/* Stops its process for a moment, to see where it is in user space. Gives 0 if that is unknown. */
uintptr_t tr_task_address(struct task task);

/* Adds the files that a process has open for writing, and its sockets. */
void tr_list_written(pid_t process, struct strings *paths);

double tr_peak_bytes(const struct rusage *usage);

/* An empty file with no name, in memory if possible, and closed at an exec; or -1. */
int tr_nameless_file(void);

/* Whether this process is known to have written just `known` bytes so far, to any file or pipe, and
 * to have no memory through which it could write to another process. */
bool tr_kept_to_itself(size_t known);

#endif
