/* Starts a worker and makes sure that it, and all that it started, ends. */
#ifndef TR_OS_PROCESS_H
#define TR_OS_PROCESS_H

#include "base/error.h"
#include "os/child.h"

#include <pthread.h>
#include <sys/types.h>

struct process {
    pid_t pid; /* 0 for a thread */
    pthread_t thread;
    int lifeline[2];
    bool running;
};

/* Runs the command with `input`, as for tr_spawn, and a socket as descriptor 3; or, if it has no
 * words, `thread` with that socket's number. Gives this side of it in *socket. Without a log, what
 * the command prints goes to standard error. */
bool tr_process_start(struct process *process, const struct command *command, int input,
                      void *(*thread)(void *socket), int *socket, struct error *error);

/* For the worker to call, so that its group ends when its runner does. */
void tr_process_heed_lifeline(void);

/* Lets the process outlive a runner that is killed. It must then end by itself. */
void tr_process_spare(struct process *process);

bool tr_process_has_exited(const struct process *process);

/* Stops or continues the process and its children. */
void tr_process_hold(const struct process *process, bool held);

/* Kills whatever is left of its group and returns its wait status. A thread can't be killed: it is
 * joined if `finished`, and otherwise left. */
int tr_process_end(struct process *process, bool finished);

#endif
