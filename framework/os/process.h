/* Starts a worker and makes sure that it, and all that it started, ends. */
#ifndef TR_OS_PROCESS_H
#define TR_OS_PROCESS_H

#include "base/error.h"
#include "base/text.h"

#include <pthread.h>
#include <sys/types.h>

struct launch {
    const struct strings *launcher; /* a command to run it under, or NULL */
    const char *path;               /* NULL for a thread of this process */
    const struct strings *arguments;
    const char *folder; /* or NULL */
};

struct process {
    pid_t pid; /* 0 for a thread */
    pthread_t thread;
    int lifeline[2];
    bool running;
};

/* Gives this side of the worker's socket in *socket. */
bool tr_process_start(struct process *process, const struct launch *launch, int *socket,
                      struct error *error);

/* Lets the process outlive a runner that is killed. It must then end by itself. */
void tr_process_spare(struct process *process);

bool tr_process_has_exited(const struct process *process);

/* Stops or continues the process and its children. */
void tr_process_hold(const struct process *process, bool held);

/* Kills whatever is left of its group and returns its wait status. A thread can't be killed: it is
 * joined if `finished`, and otherwise left. */
int tr_process_end(struct process *process, bool finished);

#endif
