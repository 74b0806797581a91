/* Reads /proc. */
#include "os/tasks.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/input.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* A thread that doesn't stop within so many seconds is busy in the kernel. */
static const double longest_stop = 0.1;

void tr_adopt_orphans(void)
{
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

char *tr_task_fact(struct task task, const char *name)
{
    TR_AUTOFREE char *path =
        tr_format("/proc/%ld/task/%ld/%s", (long)task.process, (long)task.id, name);

    return tr_contents(path);
}

static void add_process(pid_t process, struct task **tasks, size_t *count);

static void add_children(struct task parent, struct task **tasks, size_t *count)
{
    TR_AUTOFREE char *list = tr_task_fact(parent, "children");
    char *at = list;

    for (long child; at && (child = strtol(at, &at, 10)) > 0;)
        add_process((pid_t)child, tasks, count);
}

/* The state follows the name, which is in brackets and may hold any character. */
static void add_process(pid_t process, struct task **tasks, size_t *count)
{
    TR_AUTOFREE char *folder = tr_format("/proc/%ld/task", (long)process);
    TR_AUTO(strings) ids = {0};

    tr_list_folder(folder, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct task task = {process, (pid_t)strtol(ids.items[i], NULL, 10), false};
        TR_AUTOFREE char *status = tr_task_fact(task, "stat");
        char *end = status ? strrchr(status, ')') : NULL;

        task.runnable = end && tr_starts_with(end, ") R");
        *TR_PUSH(*tasks, *count) = task;
        add_children(task, tasks, count);
    }
}

struct task *tr_list_tasks(size_t *count)
{
    struct task *tasks = NULL;

    *count = 0;
    add_children((struct task){getpid(), getpid(), true}, &tasks, count);
    return tasks;
}

/* The file says "running", or else ends with the instruction pointer. */
uintptr_t tr_task_address(struct task task)
{
    double deadline = tr_seconds() + longest_stop;
    char *text;

    kill(task.process, SIGSTOP);
    while (tr_same(text = tr_task_fact(task, "syscall"), "running") && tr_seconds() < deadline) {
        free(text);
        sched_yield();
    }
    kill(task.process, SIGCONT);

    const char *last = text ? strrchr(text, ' ') : NULL;
    uintptr_t address = last ? (uintptr_t)strtoull(last, NULL, 16) : 0;

    free(text);
    return address;
}

/* Each descriptor is a link, whose mode tells how it was opened. */
void tr_list_written(pid_t process, struct strings *paths)
{
    TR_AUTOFREE char *folder = tr_format("/proc/%ld/fd", (long)process);
    TR_AUTO(strings) names = {0};

    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *link = tr_path(folder, names.items[i]);
        char target[PATH_MAX] = "";
        struct stat own, file;

        if (lstat(link, &own) == 0 && own.st_mode & S_IWUSR && stat(link, &file) == 0 &&
            (S_ISSOCK(file.st_mode) || (S_ISREG(file.st_mode) && file.st_nlink > 0)) &&
            readlink(link, target, sizeof target - 1) > 0)
            tr_strings_add_once(paths, target);
    }
}

double tr_peak_bytes(const struct rusage *usage)
{
#ifdef __APPLE__
    return (double)usage->ru_maxrss;
#else
    return 1024 * (double)usage->ru_maxrss;
#endif
}

int tr_nameless_file(void)
{
#ifdef __linux__
    return memfd_create("tare", MFD_CLOEXEC);
#else
    char *path = tr_temporary_file();
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

    if (path)
        unlink(path);
    free(path);
    return fd;
#endif
}

bool tr_kept_to_itself(size_t known)
{
    TR_AUTOFREE char *counts = tr_contents("/proc/self/io");
    TR_AUTOFREE char *wanted = tr_format("\nwchar: %zu\n", known);

    if (!counts || !strstr(counts, wanted) || !strstr(counts, "\nwrite_bytes: 0\n"))
        return false;

    TR_AUTOFREE char *maps = tr_contents("/proc/self/maps");

    return maps && !strstr(maps, " rw-s ");
}
