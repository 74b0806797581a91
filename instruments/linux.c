/* What the instruments need to know of Linux. */
#include "builtin.h"
#include "kperf/kperf.h"
#include "perf/perf.h"
#include "usage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

const struct counter_interface *const tr_system_counters = &tr_perf_counters;
const int tr_rusage_thread = RUSAGE_THREAD;

const struct kperf_platform *tr_kperf_platform(void)
{
    return NULL;
}

/* getrusage's figure survives exec, so a worker would report its runner's memory. */
uint64_t tr_peak_memory(void)
{
    char status[4096];
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return 0;

    ssize_t size = read(fd, status, sizeof status - 1);

    close(fd);
    status[size > 0 ? size : 0] = '\0';

    const char *line = strstr(status, "\nVmHWM:");

    return line ? 1024 * strtoull(line + strlen("\nVmHWM:"), NULL, 10) : 0;
}
