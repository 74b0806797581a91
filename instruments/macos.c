/* What the instruments need to know of macOS, and stand-ins for those that need Linux. */
#include "builtin.h"
#include "kperf/kperf.h"
#include "usage.h"

#include <sys/resource.h>
#include <sys/types.h>

#include <sys/sysctl.h>

#define FRAMEWORK(name) "/System/Library/PrivateFrameworks/" name ".framework/" name
#define PLATFORM(first)                                                                            \
    {                                                                                              \
        FRAMEWORK("kperf"), FRAMEWORK("kperfdata"), "/usr/lib/libSystem.B.dylib", first            \
    }

const struct counter_interface *const tr_system_counters = &tr_kperf_counters;
const int tr_rusage_thread = RUSAGE_SELF;

/* Asked of the system, since an Intel program may be running on Apple silicon. */
const struct kperf_platform *tr_kperf_platform(void)
{
    static const struct kperf_platform apple = PLATFORM(false), intel = PLATFORM(true);
    int arm = 0;
    size_t size = sizeof arm;

    return sysctlbyname("hw.optional.arm64", &arm, &size, NULL, 0) == 0 && arm ? &apple : &intel;
}

uint64_t tr_peak_memory(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss : 0;
}

static const char *give_reason(void **self, const struct tare_instrument_options *options)
{
    (void)options;
    return *self;
}

static const struct tare_metric *no_metric(void *self, size_t index)
{
    (void)self, (void)index;
    return NULL;
}

static void do_nothing(void *self)
{
    (void)self;
}

static void no_measurement(void *self, size_t index, struct tare_measurement *out)
{
    (void)index;
    out->unavailable = self;
}

#define ABSENT(name, reason)                                                                       \
    {                                                                                              \
        .size = sizeof(struct tare_instrument), .id = (name), .context = (reason),                 \
        .open = give_reason, .get_metric = no_metric, .start = do_nothing, .stop = do_nothing,     \
        .get_measurement = no_measurement                                                          \
    }

const struct tare_instrument tr_perf_instrument =
    ABSENT("perf", "perf is part of Linux\n  on macOS use --instruments kperf");
const struct tare_instrument tr_callgrind_instrument =
    ABSENT("callgrind", "tare runs Valgrind on Linux only\n  on macOS use --instruments kperf");
const struct tare_instrument tr_callgrind_children_instrument =
    ABSENT("callgrind", "tare runs Valgrind on Linux only");
const struct tare_instrument tr_alloc_instrument =
    ABSENT("alloc", "tare counts allocations on Linux only\n  rusage gives peak memory");
const struct tare_instrument tr_opencl_instrument =
    ABSENT("opencl", "Apple's OpenCL takes no layers\n  end each iteration with clFinish");
const struct tare_instrument tr_cuda_instrument = ABSENT("cuda", "macOS has no CUDA");
