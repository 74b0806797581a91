/* Workers as processes, each leading a process group; or as threads, for debuggers. */
#include "os/process.h"

#include "os/child.h"
#include "os/cpus.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKER_LIFELINE = 4 }; /* after its socket */

static void close_pair(int pair[2])
{
    for (size_t i = 0; i < 2; i++) {
        if (pair[i] >= 0)
            close(pair[i]);
        pair[i] = -1;
    }
}

/* Moves both ends clear of the numbers that the worker gets, and hides them from other workers. */
static int lift_pair(int pair[2])
{
    int cause = 0;

    for (size_t i = 0; i < 2; i++) {
        int lifted = fcntl(pair[i], F_DUPFD_CLOEXEC, WORKER_LIFELINE + 1);

        cause = lifted < 0 ? EMFILE : cause;
        close(pair[i]);
        pair[i] = lifted;
    }
    return cause;
}

static int start_process(struct process *process, const struct command *command, int input,
                         int socket)
{
    int out = command->log ? open(command->log, O_WRONLY | O_APPEND | O_CLOEXEC) : STDERR_FILENO;
    int cause = out < 0 || pipe(process->lifeline) != 0 ? errno : lift_pair(process->lifeline);

    if (!cause)
        cause = tr_spawn(command, input, (int[]){out, out, socket, process->lifeline[0], -1}, false,
                         &process->pid);
    if (!cause)
        tr_arm_lifeline(process->lifeline[0], process->pid, SIGKILL);
    if (command->log && out >= 0)
        close(out);
    return cause;
}

bool tr_process_start(struct process *process, const struct command *command, int input,
                      void *(*thread)(void *socket), int *socket, struct error *error)
{
    int pair[2] = {-1, -1};
    int cause = socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0 ? errno : lift_pair(pair);

    *process = (struct process){.lifeline = {-1, -1}};
    if (!cause && command->words)
        cause = start_process(process, command, input, pair[1]);
    else if (!cause)
        cause = tr_thread_start(&process->thread, thread, (void *)(intptr_t)pair[1]);
    if (cause) {
        close_pair(pair);
        close_pair(process->lifeline);
        return TR_FAIL(error, "can't start %s: %s", command->words ? command->words[0] : "a thread",
                       strerror(cause));
    }
    if (command->words)
        close(pair[1]);
    *socket = pair[0];
    process->running = true;
    return true;
}

#ifndef F_SETSIG
static void end_group(int number)
{
    (void)number;
    kill(0, SIGKILL);
}
#endif

/* Linux kills the group itself when the lifeline closes. Elsewhere SIGIO is all that comes. */
void tr_process_heed_lifeline(void)
{
#ifndef F_SETSIG
    signal(SIGIO, end_group);
#endif
}

void tr_process_spare(struct process *process)
{
    if (process->pid)
        fcntl(process->lifeline[0], F_SETFL, 0);
}

bool tr_process_has_exited(const struct process *process)
{
    return process->pid && tr_child_has_exited(process->pid);
}

void tr_process_hold(const struct process *process, bool held)
{
    if (process->running && process->pid)
        kill(-process->pid, held ? SIGSTOP : SIGCONT);
}

int tr_process_end(struct process *process, bool finished)
{
    int status = 0;

    if (!process->running)
        return 0;
    if (process->pid) {
        tr_process_spare(process);
        kill(-process->pid, SIGKILL);
        kill(process->pid, SIGKILL);
        while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    } else if (finished) {
        pthread_join(process->thread, NULL);
    } else {
        pthread_detach(process->thread);
    }
    close_pair(process->lifeline);
    process->running = false;
    return status;
}
