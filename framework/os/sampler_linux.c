/* Chooses a source of samples, and keeps those that count. */
#include "os/sampler_linux.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum { MOST_SAMPLES = 1 << 15 }; /* in a batch */

static struct {
    bool by_perf, misses_kernel;
    bool slept;
    size_t batches;
    long switches;
    struct sample *samples;
    atomic_size_t count;
    _Atomic enum counted counted;
} sampler;

const char *tr_sampler_open(uint32_t period, struct error *error)
{
    bool kernel = false;

    sampler.by_perf = tr_clock_event_open(period, &kernel);
    if (!sampler.by_perf && !tr_timer_open(period, error))
        return NULL;
    sampler.misses_kernel = sampler.by_perf && !kernel;
    sampler.slept = false;
    sampler.batches = 0;
    sampler.samples = tr_alloc(MOST_SAMPLES, sizeof *sampler.samples);
    return sampler.by_perf ? "perf" : "timer";
}

void tr_sampler_close(void)
{
    sampler.counted = COUNT_NONE;
    sampler.by_perf ? tr_clock_event_close() : tr_timer_close();
    free(sampler.samples);
}

void tr_sampler_add(struct sample sample, bool driving_thread)
{
    if (sampler.counted < (driving_thread ? COUNT_ALL : COUNT_OTHER_THREADS))
        return;

    size_t at = sampler.count++;

    if (at < MOST_SAMPLES)
        sampler.samples[at] = sample;
}

static long voluntary_switches(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* The first batch shows whether the thread sleeps. */
void tr_sampler_begin(void)
{
    sampler.count = 0;
    if (!sampler.by_perf)
        tr_timer_begin(sampler.batches > 0 && !sampler.slept);
    else if (sampler.batches == 0)
        tr_clock_event_enable();
    sampler.batches++;
    sampler.switches = voluntary_switches();
}

struct sample_batch tr_sampler_end(void)
{
    size_t count = sampler.count;
    bool slept = voluntary_switches() > sampler.switches;

    if (!sampler.by_perf)
        tr_timer_end();
    sampler.slept |= slept;
    return (struct sample_batch){sampler.samples, count < MOST_SAMPLES ? count : MOST_SAMPLES,
                                 slept || sampler.misses_kernel};
}

void tr_sampler_count(enum counted counted)
{
    if (sampler.by_perf)
        tr_clock_event_drain();
    sampler.counted = counted;
}
