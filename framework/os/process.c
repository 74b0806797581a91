/* Workers as processes, each leading a process group; or as threads, for debuggers.
 *
 * The lifeline is a pipe that only the runner can write to. However the runner dies, the pipe
 * closes, and the kernel signals the worker's whole group. */
#include "os/process.h"

#include "base/memory.h"
#include "os/cpus.h"
#include "protocol/channel.h"
#include "worker/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
/* Its successor is missing before macOS 26. */
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#endif

enum { WORKER_SOCKET = 3, WORKER_LIFELINE = 4 };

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

static char **worker_environment(void)
{
    static char variable[] = TR_WORKER_VARIABLE "=3";
    size_t count = 0;

    while (environ && environ[count])
        count++;

    char **variables = tr_alloc(count + 2, sizeof(char *));

    variables[0] = variable;
    if (count)
        memcpy(variables + 1, environ, count * sizeof(char *));
    return variables;
}

static int spawn(struct process *process, const struct launch *launch, int socket)
{
    struct strings words = {0};
    char **variables = worker_environment();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;

    for (size_t i = 0; launch->launcher && i < launch->launcher->count; i++)
        tr_strings_add(&words, launch->launcher->items[i]);
    tr_strings_add(&words, launch->path);
    for (size_t i = 0; i < launch->arguments->count; i++)
        tr_strings_add(&words, launch->arguments->items[i]);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawn_file_actions_init(&actions);

    bool planned =
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, process->lifeline[0], WORKER_LIFELINE) == 0 &&
        (!launch->folder || posix_spawn_file_actions_addchdir_np(&actions, launch->folder) == 0);
    int cause = !planned ? ENOMEM
                         : posix_spawnp(&process->pid, words.items[0], &actions, &attributes,
                                        words.items, variables);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    tr_strings_free(&words);
    free(variables);
    return cause;
}

static int start_process(struct process *process, const struct launch *launch, int socket)
{
    int cause = pipe(process->lifeline) != 0 ? errno : lift_pair(process->lifeline);

    if (!cause)
        cause = spawn(process, launch, socket);
    if (cause)
        return cause;
    fcntl(process->lifeline[0], F_SETOWN, -process->pid);
#ifdef F_SETSIG
    fcntl(process->lifeline[0], F_SETSIG, SIGKILL);
#endif
    fcntl(process->lifeline[0], F_SETFL, O_ASYNC);
    return 0;
}

static void *serve_here(void *socket)
{
    tr_serve((int)(intptr_t)socket, false);
    return NULL;
}

bool tr_process_start(struct process *process, const struct launch *launch, int *socket,
                      struct error *error)
{
    int pair[2] = {-1, -1};
    int cause = socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0 ? errno : lift_pair(pair);

    *process = (struct process){.lifeline = {-1, -1}};
    if (!cause && launch->path)
        cause = start_process(process, launch, pair[1]);
    else if (!cause)
        cause = tr_thread_start(&process->thread, serve_here, (void *)(intptr_t)pair[1]);
    if (cause) {
        close_pair(pair);
        close_pair(process->lifeline);
        return TR_FAIL(error, "can't start %s: %s",
                       launch->launcher ? launch->launcher->items[0]
                       : launch->path   ? launch->path
                                        : "a thread",
                       strerror(cause));
    }
    if (launch->path)
        close(pair[1]);
    *socket = pair[0];
    process->running = true;
    return true;
}

void tr_process_spare(struct process *process)
{
    if (process->pid)
        fcntl(process->lifeline[0], F_SETFL, 0);
}

bool tr_process_has_exited(const struct process *process)
{
    siginfo_t info = {0};

    /* It stays unreaped, so that its group's number can't pass to a stranger before the kill. */
    return process->pid &&
           (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            info.si_pid != 0);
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
