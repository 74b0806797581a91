/* The rusage instrument: CPU time, faults, switches and peak memory, with no privileges. */
#include "builtin.h"
#include "usage.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { PEAK_MEMORY = USAGE_KINDS, METRICS };

struct rusage_instrument {
    enum tare_scope scope;
    struct usage start, stop;
    bool valid;
    struct tare_metric metrics[METRICS];
};

uint64_t tr_cpu_time(enum tare_scope scope)
{
    struct timespec now;

    if (clock_gettime(scope == TARE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID,
                      &now) != 0)
        return 0;
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool tr_read_usage(enum tare_scope scope, struct usage *usage)
{
    struct rusage own, children = {0};

    if (getrusage(scope == TARE_THREAD ? tr_rusage_thread : RUSAGE_SELF, &own) != 0 ||
        (scope == TARE_PROCESS && getrusage(RUSAGE_CHILDREN, &children) != 0))
        return false;

    uint64_t seconds = children.ru_utime.tv_sec + children.ru_stime.tv_sec;
    uint64_t microseconds = children.ru_utime.tv_usec + children.ru_stime.tv_usec;

    /* getrusage splits user from system time by sampling at each tick, which a batch is too short
     * for. The clock gives their sum exactly. */
    *usage = (struct usage){{
        [CPU_TIME] = tr_cpu_time(scope) + seconds * 1000000000 + microseconds * 1000,
        [MINOR_FAULTS] = own.ru_minflt + children.ru_minflt,
        [MAJOR_FAULTS] = own.ru_majflt + children.ru_majflt,
        [VOLUNTARY_SWITCHES] = own.ru_nvcsw + children.ru_nvcsw,
        [INVOLUNTARY_SWITCHES] = own.ru_nivcsw + children.ru_nivcsw,
    }};
    return usage->values[CPU_TIME] != 0;
}

static const char *rusage_open(void **self, const struct tare_instrument_options *options)
{
    static const char *const names[METRICS] = {
        "cpu-time",           "minor-faults",         "major-faults",
        "voluntary-switches", "involuntary-switches", "peak-memory"};
    struct rusage_instrument *rusage = *self = calloc(1, sizeof *rusage);

    if (!rusage)
        return "out of memory";
    rusage->scope = options->scope;
    for (size_t i = 0; i < METRICS; i++) {
        struct tare_metric *metric = &rusage->metrics[i];

        *metric =
            (struct tare_metric){.size = sizeof *metric,
                                 .name = names[i],
                                 .unit = "count",
                                 .better = TARE_LOWER,
                                 .kind = i == MINOR_FAULTS ? TARE_EXACT_COUNT : TARE_NOISY_COUNT};
        if (i == CPU_TIME) {
            metric->unit = "ns";
            metric->kind = TARE_TIME;
        } else if (i == PEAK_MEMORY) {
            metric->unit = "bytes";
            metric->kind = TARE_LEVEL;
        } else if (options->scope == TARE_THREAD && tr_rusage_thread == RUSAGE_SELF) {
            metric->unavailable = "this system doesn't count that by thread\n  use --scope process";
        }
    }
    return NULL;
}

static const struct tare_metric *rusage_metric(void *self, size_t index)
{
    struct rusage_instrument *rusage = self;

    return rusage && index < METRICS ? &rusage->metrics[index] : NULL;
}

static void rusage_start(void *self)
{
    struct rusage_instrument *rusage = self;

    rusage->valid = tr_read_usage(rusage->scope, &rusage->start);
}

static void rusage_stop(void *self)
{
    struct rusage_instrument *rusage = self;

    rusage->valid &= tr_read_usage(rusage->scope, &rusage->stop);
}

static void rusage_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct rusage_instrument *rusage = self;

    if (index == PEAK_MEMORY) {
        out->value = (double)tr_peak_memory();
        out->unavailable = out->value > 0 ? NULL : "the system doesn't report peak memory";
    } else {
        out->value = (double)(rusage->stop.values[index] - rusage->start.values[index]);
        out->unavailable = rusage->valid ? NULL : "getrusage failed";
    }
}

const struct tare_instrument tr_rusage_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "rusage",
    .open = rusage_open,
    .close = free,
    .get_metric = rusage_metric,
    .start = rusage_start,
    .stop = rusage_stop,
    .get_measurement = rusage_measurement,
};
