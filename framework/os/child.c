/* Starts children, and runs commands to their end. */
#include "os/child.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/cpus.h"
#include "os/interrupt.h"
#include "os/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
/* addchdir_np's successor is missing before macOS 26. */
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#endif

enum { GRACE_SECONDS = 3, TAIL_LINES = 20, TAIL_BYTES = 1300 };

/* Adds each variable that none of the `later` settings names. */
static void add_variable(struct strings *variables, const char *variable, const char *const *later)
{
    size_t length = strcspn(variable, "=");

    for (; later && *later; later++)
        if (strcspn(*later, "=") == length && strncmp(*later, variable, length) == 0)
            return;
    if (variable[length])
        tr_strings_add(variables, variable);
}

/* A Ctrl-Z can reach the child before it has left this process's group. It would then stop before
 * its exec, out of the reach of `fg`, with this process waiting for it for good. So the child has
 * that signal blocked, and a SIGCONT discards it. */
int tr_spawn(const struct command *command, int input, const int *outputs, bool new_session,
             pid_t *child)
{
    TR_AUTO(strings) variables = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;

    for (const char *const *setting = command->settings; setting && *setting; setting++)
        add_variable(&variables, *setting, setting + 1);
    for (char **variable = environ; variable && *variable; variable++)
        add_variable(&variables, *variable, command->settings);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTSTP);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK |
                                 (new_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP));
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawn_file_actions_init(&actions);

    int cause =
        command->folder ? posix_spawn_file_actions_addchdir_np(&actions, command->folder) : 0;

    if (!cause && input >= 0)
        cause = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    for (int i = 0; !cause && outputs[i] >= 0; i++)
        cause = posix_spawn_file_actions_adddup2(&actions, outputs[i], 1 + i);
    if (!cause && input < 0)
        cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!cause)
        cause = posix_spawnp(child, command->words[0], &actions, &attributes,
                             (char *const *)command->words,
                             variables.count ? variables.items : (char *[]){NULL});
    if (!cause)
        kill(*child, SIGCONT);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static _Noreturn void await_gate(const char *const *words, const int streams[3], int gate)
{
    struct rusage usage;
    sigset_t none;
    char byte;

#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setpgid(0, 0);
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    getrusage(RUSAGE_SELF, &usage);
    if (write(gate, &usage, sizeof usage) == sizeof usage && read(gate, &byte, 1) == 1) {
        execvp(words[0], (char *const *)words);
        dprintf(STDERR_FILENO, "can't run %s: %s\n", words[0], strerror(errno));
    }
    _exit(127);
}

pid_t tr_fork_ready(const char *const *words, const int streams[3], int *gate,
                    struct rusage *so_far)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return -1;
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);

    pid_t child = fork();

    if (child == 0) {
        close(ends[0]);
        await_gate(words, streams, ends[1]);
    }
    close(ends[1]);
    *gate = ends[0];
    return child > 0 && recv(*gate, so_far, sizeof *so_far, MSG_WAITALL) == sizeof *so_far ? child
                                                                                           : -1;
}

void tr_arm_lifeline(int reading_end, pid_t child, int signal)
{
    fcntl(reading_end, F_SETOWN, -child);
#ifdef F_SETSIG
    fcntl(reading_end, F_SETSIG, signal);
#else
    (void)signal;
#endif
    fcntl(reading_end, F_SETFL, O_ASYNC);
}

/* Commands share one pipe, which lasts as long as this process. Each needs a reading end that it
 * shares with no other, which Linux gives by opening the pipe anew. Elsewhere this is -1. */
static int open_lifeline(void)
{
    static int ends[2] = {-1, -1};

    if (ends[0] < 0 && pipe(ends) == 0) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    }

    TR_AUTOFREE char *path = tr_format("/proc/self/fd/%d", ends[0]);

    return open(path, O_RDONLY);
}

/* A session of its own lets one signal reach all of a build, and makes a prompt for a password fail
 * instead of waiting unseen. */
static pid_t start(const struct command *command, int out)
{
    const char *path = command->log ? command->log : "/dev/null";
    int log = tr_interrupted() ? -1 : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    pid_t child;

    if (log < 0)
        return -1;

    int lifeline = open_lifeline();
    int cause = tr_spawn(command, -1, (int[]){out >= 0 ? out : log, log, -1}, true, &child);

    if (cause)
        dprintf(log, "can't run %s: %s\n", command->words[0], strerror(cause));
    if (!cause && lifeline >= 0)
        tr_arm_lifeline(lifeline, child, SIGTERM);
    if (lifeline >= 0)
        close(lifeline);
    close(log);
    return cause ? -1 : child;
}

pid_t tr_child_start(const struct command *command)
{
    return start(command, -1);
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* SIGTERM comes first, as ninja must pass it on to compilers that have groups of their own. */
void tr_child_cancel(pid_t child)
{
    double deadline = tr_seconds() + GRACE_SECONDS;
    bool reaped = false;

    if (kill(-child, SIGTERM) != 0)
        kill(child, SIGTERM);
    while (!reaped && tr_seconds() < deadline) {
        pause_briefly();
        reaped = waitpid(child, NULL, WNOHANG) != 0;
    }
    while (kill(-child, 0) == 0 && tr_seconds() < deadline)
        pause_briefly();
    kill(-child, SIGKILL);
    while (!reaped)
        reaped = waitpid(child, NULL, 0) >= 0 || errno != EINTR;
}

/* It stays unreaped, so that its group's number can't pass to a stranger before a kill. */
bool tr_child_has_exited(pid_t child)
{
    siginfo_t info = {0};

    return child < 0 || waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

bool tr_child_finish(pid_t child)
{
    if (child < 0)
        return false;
    /* Polled, since a signal just before a blocking wait would be missed until the build ended. */
    for (int status = 0; !tr_interrupted(); pause_briefly()) {
        pid_t ended = waitpid(child, &status, WNOHANG);

        if (ended != 0)
            return ended == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
    }
    tr_child_cancel(child);
    return false;
}

bool tr_child_pass(const char *const *words, const char *const *settings)
{
    pid_t child;

    return tr_spawn(&(struct command){.words = words, .settings = settings}, STDIN_FILENO,
                    (int[]){-1}, false, &child) == 0 &&
           tr_child_finish(child);
}

bool tr_child_run(const struct command *command, struct text *out)
{
    int ends[2];
    char block[4096];

    if (!out)
        return tr_child_finish(start(command, -1));
    tr_text_add(out, "");
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);

    pid_t child = start(command, ends[1]);

    close(ends[1]);
    while (!tr_interrupted()) {
        ssize_t size = read(ends[0], block, sizeof block);

        if (size > 0)
            tr_text_add_bytes(out, block, (size_t)size);
        else if (size == 0 || errno != EINTR)
            break;
    }
    close(ends[0]);
    return tr_child_finish(child);
}

bool tr_child_list(const struct command *command, const char *separators, struct strings *pieces)
{
    TR_AUTO(text) out = {0};
    bool ok = tr_child_run(command, &out);

    separators ? tr_strings_split(pieces, out.data, separators) : tr_split_words(&out, pieces);
    return ok;
}

size_t tr_child_slots(void)
{
    return (size_t)fmin((double)tr_cpus_allowed(), ceil(tr_cpu_quota("")));
}

bool tr_fail_with_log(struct error *error, const char *log)
{
    char end[TAIL_BYTES + 1] = "";
    FILE *file = fopen(log, "r");
    size_t size = 0, first = 0;

    if (file) {
        bool cut = fseek(file, -TAIL_BYTES, SEEK_END) == 0;

        size = fread(end, 1, TAIL_BYTES, file);
        first = cut && strchr(end, '\n') ? strcspn(end, "\n") + 1 : 0;
        fclose(file);
    }
    for (size_t at = size, lines = 0; at > first; at--)
        if (end[at - 1] == '\n' && ++lines > TAIL_LINES)
            first = at;
    for (char *rest = NULL, *line = strtok_r(end + first, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest))
        tr_error_set(error, "%s\n  | %s", error->text, line);
    return false;
}
