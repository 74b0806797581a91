/* The system calls and kernel files behind the perf instrument. */
#include "kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int tr_perf_open(struct perf_event_attr *attr, pid_t thread, int leader, uint64_t *id)
{
    int fd = (int)syscall(SYS_perf_event_open, attr, thread, -1, leader, PERF_FLAG_FD_CLOEXEC);

    /* musl's ioctl takes an int, which this request overflows. */
    if (fd < 0 || syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, id) == 0)
        return fd;

    int cause = errno;

    close(fd);
    errno = cause;
    return -1;
}

ssize_t tr_perf_read(int fd, void *buffer, size_t size)
{
    return read(fd, buffer, size);
}

bool tr_perf_enable(int fd, bool on)
{
    return ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
}

void tr_perf_close(int fd)
{
    close(fd);
}

long tr_perf_setting(const char *path, const char *prefix, long otherwise)
{
    char text[64] = "", *end, *number = text + strlen(prefix);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return otherwise;

    bool found = read(fd, text, sizeof text - 1) > 0 && strncmp(text, prefix, strlen(prefix)) == 0;
    long value = strtol(number, &end, 0);

    close(fd);
    return found && end > number ? value : otherwise;
}

size_t tr_perf_core_pmus(char names[TR_MAX_PMUS][TR_PMU_NAME_SIZE])
{
    DIR *folder = opendir(TR_PMU_FOLDER);
    size_t count = 0;

    if (!folder)
        return 0;
    for (struct dirent *entry; count < TR_MAX_PMUS && (entry = readdir(folder));) {
        char path[sizeof entry->d_name + 8];

        /* A server has a hundred of these, and every worker comes this way. */
        if (strncmp(entry->d_name, "uncore", 6) == 0)
            continue;
        snprintf(path, sizeof path, "%s/cpus", entry->d_name);
        if (faccessat(dirfd(folder), path, F_OK, 0) == 0)
            snprintf(names[count++], TR_PMU_NAME_SIZE, "%s", entry->d_name);
    }
    closedir(folder);
    return count;
}

size_t tr_perf_other_threads(pid_t **threads)
{
    DIR *folder = opendir("/proc/self/task");
    long self = syscall(SYS_gettid);
    size_t count = 0;

    *threads = NULL;
    if (!folder)
        return 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        long thread = strtol(entry->d_name, NULL, 10);
        pid_t *more;

        if (thread > 0 && thread != self &&
            (more = realloc(*threads, (count + 1) * sizeof *more))) {
            more[count++] = (pid_t)thread;
            *threads = more;
        }
    }
    closedir(folder);
    return count;
}
