/* Starts a command, waits for all its processes, and tells what went wrong. */
#include "tool/harness/run.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/clock.h"
#include "os/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* In seconds: how often its output is looked at; how long others may outlive its first process,
 * which counts as its time; and how long those that were killed may take to go. */
static const double check_period = 0.02, longest_linger = 0.5, longest_death = 2;

enum { MOST_OUTPUT = 1 << 30 };

static struct {
    void *bytes;
    size_t size;
} mapped;

static void wake(int number)
{
    (void)number;
}

/* The signal comes only during a wait, and so can't slip in just before one. */
void tr_runs_prepare(void)
{
    sigset_t blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake, .sa_flags = SA_NOCLDSTOP}, NULL);
    tr_adopt_orphans();
}

static size_t size_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
}

static void unmap(void)
{
    if (mapped.bytes)
        munmap(mapped.bytes, mapped.size);
    mapped.bytes = NULL;
}

const char *tr_run_output(struct command_run *run, size_t stream, size_t *size)
{
    unmap();
    mapped.size = *size = size_of(run->outputs[stream]);
    mapped.bytes = *size ? mmap(NULL, *size, PROT_READ, MAP_SHARED, run->outputs[stream], 0) : NULL;
    if (mapped.bytes == MAP_FAILED)
        tr_out_of_memory();
    return mapped.bytes ? mapped.bytes : "";
}

void tr_run_fail(struct command_run *run, const char *format, ...)
{
    int fd = run->outputs[size_of(run->outputs[1]) > 0];
    TR_AUTOFREE char *path = tr_format("/dev/fd/%d", fd);
    va_list args;

    va_start(args, format);

    TR_AUTOFREE char *cause = tr_vformat(format, args);

    va_end(args);
    lseek(fd, 0, SEEK_SET);
    if (!run->failed)
        TR_FAIL_WITH_LOG(&run->error, path, "%s", cause);
    run->failed = run->over = true;
}

static void charge(struct command_run *run, const struct rusage *usage, double sign)
{
    run->used[USED_CPU] += sign * 1e9 * (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
                           sign * 1e3 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
    run->used[USED_MINOR] += sign * (double)usage->ru_minflt;
    run->used[USED_MAJOR] += sign * (double)usage->ru_majflt;
    run->used[USED_YIELDS] += sign * (double)usage->ru_nvcsw;
    run->used[USED_PREEMPTIONS] += sign * (double)usage->ru_nivcsw;
    run->used[USED_PEAK] = fmax(run->used[USED_PEAK], sign * tr_peak_bytes(usage));
}

/* Output goes to files: a pipe would make it wait, and some programs skip work for /dev/null. */
bool tr_run_begin(struct command_run *run, const char *const *words, const char *input)
{
    int in = open(input ? input : "/dev/null", O_RDONLY | O_CLOEXEC | O_NONBLOCK), cause = errno;
    struct rusage before;
    struct stat status;

    *run = (struct command_run){run->timeout, run->socket, .gate = -1,
                                .outputs = {tr_nameless_file(), tr_nameless_file()}};
    if (in < 0)
        tr_run_fail(run, "can't have its input '%s': %s", input, strerror(cause));
    else if (fstat(in, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISDIR(status.st_mode)))
        tr_run_fail(run, "can't have its input '%s': only a file can be read anew in each run",
                    input);
    else if (run->outputs[1] < 0 ||
             (run->child = tr_fork_ready(words, (int[]){in, run->outputs[0], run->outputs[1]},
                                         &run->gate, &before)) < 0)
        tr_run_fail(run, "can't be started: %s", strerror(errno));
    else
        charge(run, &before, -1);
    if (in >= 0)
        close(in);
    return !run->failed;
}

void tr_run_go(struct command_run *run)
{
    if (!run->over && write(run->gate, "", 1) != 1)
        tr_run_fail(run, "can't be started: %s", strerror(errno));
}

void tr_run_await_exec(struct command_run *run)
{
    char byte;

    while (!run->over && read(run->gate, &byte, 1) < 0 && errno == EINTR)
        continue;
}

static void hear_status(struct command_run *run, pid_t process, int status)
{
    if (WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
        tr_run_fail(run, "waits for the terminal\n  give it its answers with --input FILE");
    if (process != run->child || WIFSTOPPED(status))
        return;
    run->ended_at = fmax(run->seconds, 1e-9);
    run->crashed = WIFSIGNALED(status);
    if (run->crashed)
        tr_run_fail(run, "was killed by signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        tr_run_fail(run, "exited with status %d", WEXITSTATUS(status));
}

/* Whether any process is left. Where orphans can't be adopted, they still have its group. */
static bool reap(struct command_run *run)
{
    struct rusage usage;
    int status;
    pid_t process;

    while ((process = wait4(-1, &status, WNOHANG | WUNTRACED, &usage)) > 0) {
        if (!WIFSTOPPED(status))
            charge(run, &usage, 1);
        hear_status(run, process, status);
    }
    return process == 0 || (run->child > 0 && kill(-run->child, 0) == 0);
}

static void fail_for_orphan(struct command_run *run)
{
    size_t count;
    TR_AUTOFREE struct task *tasks = tr_list_tasks(&count);
    TR_AUTOFREE char *name = count ? tr_task_fact(tasks[0], "comm") : NULL;

    tr_run_fail(run, "left %s running\n  have it wait for what it starts, or end that",
                name ? name : "a process");
}

static void check(struct command_run *run)
{
    if (size_of(run->outputs[0]) + size_of(run->outputs[1]) > MOST_OUTPUT) {
        tr_run_fail(run, "printed over 1 GiB\n  if it is meant to, add > /dev/null");
    } else if (run->ended_at > 0 && run->seconds > run->ended_at + longest_linger) {
        fail_for_orphan(run);
    } else if (run->seconds > run->timeout) {
        run->timed_out = true;
        tr_run_fail(run, "had not ended after %g s\n  if it is slow and not stuck, raise --timeout",
                    run->timeout);
    }
}

/* False if the socket has something. */
static bool nap(int socket, double seconds)
{
    struct timespec time = {.tv_nsec = (long)(1e9 * fmax(seconds, 0))};
    sigset_t none;
    fd_set set;

    sigemptyset(&none);
    FD_ZERO(&set);
    if (socket >= 0)
        FD_SET(socket, &set);
    return pselect(socket + 1, &set, NULL, NULL, &time, &none) <= 0;
}

bool tr_run_wait(struct command_run *run, double seconds)
{
    double start = tr_seconds(), before = run->seconds;

    for (double waited = 0; !run->over && waited < seconds;) {
        if (!nap(run->socket, fmin(seconds - waited, check_period)))
            tr_run_fail(run, "was interrupted");
        waited = tr_seconds() - start;
        run->seconds = before + waited;
        if (reap(run))
            check(run);
        else
            run->over = true;
    }
    return !run->over;
}

void tr_run_hold(const struct command_run *run, bool held)
{
    if (!run->over)
        kill(-run->child, held ? SIGSTOP : SIGCONT);
}

void tr_run_end(struct command_run *run)
{
    bool left = run->child > 0 && (run->failed || !run->over);

    for (double deadline = tr_seconds() + longest_death; left && tr_seconds() < deadline;) {
        size_t count;
        TR_AUTOFREE struct task *tasks = tr_list_tasks(&count);

        kill(-run->child, SIGKILL);
        for (size_t i = 0; i < count; i++)
            kill(tasks[i].process, SIGKILL);
        nap(-1, check_period);
        left =
            reap(&(struct command_run){.child = run->child, .outputs = {-1, -1}, .failed = true});
    }
    unmap();
    for (const int *fd = (int[]){run->gate, run->outputs[0], run->outputs[1], -2}; *fd != -2; fd++)
        if (*fd >= 0)
            close(*fd);
    run->child = 0;
    run->gate = run->outputs[0] = run->outputs[1] = -1;
}
