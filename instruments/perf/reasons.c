/* Says why the kernel refused an event, and what would cure it. */
#include "perf.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define WITHOUT_PMU "count instructions without a PMU: --instruments callgrind"

void tr_perf_refuse(struct perf_event *event, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(event->reason, sizeof event->reason, format, args);
    va_end(args);
    event->request.metric.unavailable = event->reason;
}

static bool has_pmu(void)
{
    struct perf_event_attr cycles = {
        .size = sizeof cycles, .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1};
    uint64_t id;
    int fd = tr_perf_open(&cycles, 0, -1, &id);

    if (fd >= 0)
        tr_perf_close(fd);
    return fd >= 0 || (errno != ENOENT && errno != ENODEV);
}

static void explain_denial(struct perf_event *event)
{
    long needed = event->attr.exclude_kernel ? 2 : 1;
    long level = tr_perf_setting("/proc/sys/kernel/perf_event_paranoid", "", needed);

    if (level > needed)
        tr_perf_refuse(event,
                       "kernel.perf_event_paranoid is %ld\n"
                       "  allow it with: sudo sysctl kernel.perf_event_paranoid=%ld%s",
                       level, needed,
                       event->attr.type == PERF_TYPE_SOFTWARE ? "" : "\n  or " WITHOUT_PMU);
    else
        tr_perf_refuse(event, "a security policy denies perf_event_open\n"
                              "  look in the audit log of SELinux or AppArmor");
}

void tr_perf_explain(struct perf_event *event, int cause)
{
    switch (cause) {
    case EACCES:
        explain_denial(event);
        break;
    case EPERM:
        tr_perf_refuse(event, "perf_event_open is blocked, as by a container's seccomp profile\n"
                              "  allow it with: docker run --cap-add PERFMON\n  or " WITHOUT_PMU);
        break;
    case ENOSYS:
        tr_perf_refuse(event, "this kernel has no perf_event_open\n  " WITHOUT_PMU);
        break;
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        if (event->attr.type != PERF_TYPE_SOFTWARE && !has_pmu())
            tr_perf_refuse(event, "this machine has no PMU, as is usual in a VM\n  " WITHOUT_PMU);
        else
            tr_perf_refuse(event, "this CPU or kernel doesn't count that event\n"
                                  "  `tare doctor` lists the ones that it does");
        break;
    case EBUSY:
        tr_perf_refuse(event, "the event opens but never gets a counter\n"
                              "  stop other profilers, or: sudo sysctl kernel.nmi_watchdog=0");
        break;
    case EMFILE:
    case ENFILE:
        tr_perf_refuse(event, "no file descriptor is left\n  raise the limit with: ulimit -n");
        break;
    case EDOM:
        tr_perf_refuse(event, "that event happens only in the kernel\n  leave out the :u");
        break;
    default:
        tr_perf_refuse(event, "perf_event_open failed: %s", strerror(cause));
    }
}
