/* Asks the system about this process, and git about its source. */
#include "os/self.h"

#include "base/memory.h"
#include "os/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#define environ (*_NSGetEnviron())

bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error)
{
    char given[PATH_MAX], path[PATH_MAX];
    uint32_t size = sizeof given;

    if (_NSGetExecutablePath(given, &size) != 0 || !realpath(given, path))
        return TR_FAIL(error, "can't find this program's own file\n  --in-process needs none");
    tr_strings_add(executable, path);
    for (int i = 1; i < *_NSGetArgc(); i++)
        tr_strings_add(arguments, (*_NSGetArgv())[i]);
    return true;
}
#else
bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error)
{
    char path[PATH_MAX] = "";
    struct text line;

    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return TR_FAIL(error,
                       "can't find this program's own file: /proc/self/exe: %s\n"
                       "  mount /proc, or use --in-process",
                       strerror(errno));
    if (!tr_read_bytes("/proc/self/cmdline", SIZE_MAX, &line, error))
        return false;
    tr_strings_add(executable, path);
    for (size_t at = strlen(line.data) + 1; at < line.length; at += strlen(line.data + at) + 1)
        tr_strings_add(arguments, line.data + at);
    tr_text_free(&line);
    return true;
}
#endif

/* Reads the start of git's status, which is enough to hold the commit and any first change. */
static void read_status(const char *folder, char *status, size_t size)
{
    const char *words[] = {"git",
                           "--no-optional-locks",
                           "-C",
                           folder,
                           "status",
                           "--porcelain=v2",
                           "--branch",
                           "--no-ahead-behind",
                           "--untracked-files=no",
                           NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t git;
    size_t length = 0;

    *status = '\0';
    if (pipe(ends) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    bool started = posix_spawnp(&git, words[0], &actions, NULL, (char *const *)words, environ) == 0;

    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    for (ssize_t got; (got = read(ends[0], status + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    status[length] = '\0';
    close(ends[0]);
    while (started && waitpid(git, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void tr_context_add_commit(context **facts, const char *executable)
{
    static const char marker[] = "# branch.oid ";
    const char *slash = executable ? strrchr(executable, '/') : NULL;
    char *folder = slash ? tr_copy_bytes(executable, (size_t)(slash + 1 - executable)) : NULL;
    char status[4096] = "";

    if (folder)
        read_status(folder, status, sizeof status);
    if (!*status)
        read_status(".", status, sizeof status);
    free(folder);

    char *commit = strstr(status, marker);
    bool dirty = strstr(status, "\n1 ") || strstr(status, "\n2 ") || strstr(status, "\nu ");

    if (!commit || commit[sizeof marker - 1] == '(')
        return;
    commit += sizeof marker - 1;
    commit[strcspn(commit, "\n")] = '\0';
    tr_context_set_text(facts, "commit", commit);
    tr_context_set_flag(facts, "dirty", dirty);
}
