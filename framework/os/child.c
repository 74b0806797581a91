/* Runs other programs, each in a session of its own. That lets one signal reach all of a build, and
 * makes a prompt for a password fail instead of waiting unseen. */
#include "os/child.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 3, TAIL_LINES = 20, TAIL_BYTES = 1300 };

static void apply(const char *const *settings)
{
    for (; settings && *settings; settings++) {
        size_t length = strcspn(*settings, "=");
        char *name = tr_copy_bytes(*settings, length);

        if ((*settings)[length])
            setenv(name, *settings + length + 1, 1);
        else
            unsetenv(name);
        free(name);
    }
}

static _Noreturn void become(const struct command *command, int out)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int log = command->log ? open(command->log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                           : nothing;

    tr_restore_interrupts();
    setsid();
    dup2(nothing, STDIN_FILENO);
    dup2(out >= 0 ? out : log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    apply(command->settings);
    if (!command->folder || chdir(command->folder) == 0)
        execvp(command->words[0], (char *const *)command->words);
    dprintf(STDERR_FILENO, "can't run %s: %s\n", command->words[0], strerror(errno));
    _exit(127);
}

static pid_t start(const struct command *command, int out)
{
    pid_t child = tr_interrupted() ? -1 : fork();

    if (child == 0)
        become(command, out);
    return child;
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
static void end_group(pid_t child)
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
    end_group(child);
    return false;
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

char *tr_child_find(const char *program)
{
    const char *search = getenv("PATH");
    struct strings folders = {0};
    char *found = NULL;

    tr_strings_split(&folders, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; !found && i < folders.count; i++) {
        char *path = tr_path(folders.items[i], program);

        if (access(path, X_OK) == 0)
            found = path;
        else
            free(path);
    }
    tr_strings_free(&folders);
    return found;
}

size_t tr_child_slots(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);

    return count < 1 ? 1 : (size_t)count;
}

char *tr_log_tail(const char *log)
{
    char end[TAIL_BYTES + 1] = "";
    FILE *file = fopen(log, "r");
    struct text tail = {0};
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
        tr_text_addf(&tail, "\n  | %s", line);
    return tr_text_take(&tail);
}
