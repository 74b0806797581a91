/* Samples from perf's clock event, which needs no PMU and doesn't interrupt system calls. */
#include "os/sampler_linux.h"

#include "base/memory.h"
#include "os/cpus.h"
#include "os/files.h"
#include "os/input.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Two workers' rings for a CPU fit in the 516 KiB that the kernel lets a user lock by default. */
enum { RING_BYTES = 128 << 10 };

static struct {
    uint32_t period, process, thread;
    int *events;
    struct perf_event_mmap_page **rings;
    size_t event_count, ring_count;
} clock_event;

static size_t mapped_bytes(void)
{
    return (size_t)getpagesize() + RING_BYTES;
}

void tr_clock_event_close(void)
{
    for (size_t i = 0; i < clock_event.ring_count; i++)
        munmap(clock_event.rings[i], mapped_bytes());
    for (size_t i = 0; i < clock_event.event_count; i++)
        close(clock_event.events[i]);
    free(clock_event.rings);
    free(clock_event.events);
    clock_event.rings = NULL;
    clock_event.events = NULL;
    clock_event.ring_count = clock_event.event_count = 0;
}

static int open_event(struct perf_event_attr *attr, long thread, int cpu)
{
    int fd = (int)syscall(SYS_perf_event_open, attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0)
        *TR_PUSH(clock_event.events, clock_event.event_count) = fd;
    return fd;
}

/* Later threads inherit the events. Those that are there already need their own. */
static bool open_on_cpu(struct perf_event_attr *attr, const struct strings *threads, int cpu)
{
    int own = open_event(attr, 0, cpu);

    if (own < 0)
        return errno == ENODEV; /* the CPU is offline */

    void *ring = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, own, 0);

    if (ring == MAP_FAILED)
        return false;
    *TR_PUSH(clock_event.rings, clock_event.ring_count) = ring;
    for (size_t i = 0; i < threads->count; i++) {
        long thread = strtol(threads->items[i], NULL, 10);

        if (thread <= 0 || thread == clock_event.thread)
            continue;

        int other = open_event(attr, thread, cpu);

        if (other < 0 ? errno != ESRCH : ioctl(other, PERF_EVENT_IOC_SET_OUTPUT, own) != 0)
            return false;
    }
    return true;
}

/* An inherited event can be mapped only if it is for one CPU. A call chain of one frame gives the
 * place in user space, even of a sample that falls in the kernel. */
static bool open_everywhere(bool kernel)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = clock_event.period,
                                   .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
                                   .sample_max_stack = 1,
                                   .exclude_callchain_kernel = true,
                                   .exclude_kernel = !kernel,
                                   .exclude_hv = true,
                                   .inherit = true,
                                   .disabled = true};
    TR_AUTO(strings) threads = {0};
    bool ok = tr_list_folder("/proc/self/task", &threads);

    for (int cpu = 0, limit = (int)tr_cpus_limit(); ok && cpu < limit; cpu++)
        ok = open_on_cpu(&attr, &threads, cpu);
    ok = ok && clock_event.ring_count > 0;
    if (!ok)
        tr_clock_event_close();
    return ok;
}

/* The kernel drops samples that come faster than its limit, which it lowers by itself. */
static uint32_t allowed_period(uint32_t period)
{
    TR_AUTOFREE char *setting = tr_contents("/proc/sys/kernel/perf_event_max_sample_rate");
    long rate = setting ? strtol(setting, NULL, 10) : 0;

    return rate > 0 && 2000000000 / rate > period ? (uint32_t)(2000000000 / rate) : period;
}

bool tr_clock_event_open(uint32_t period, bool *kernel)
{
    clock_event.period = allowed_period(period);
    clock_event.process = (uint32_t)getpid();
    clock_event.thread = (uint32_t)syscall(SYS_gettid);
    *kernel = open_everywhere(true);
    return *kernel || open_everywhere(false);
}

void tr_clock_event_enable(void)
{
    for (size_t i = 0; i < clock_event.event_count; i++)
        ioctl(clock_event.events[i], PERF_EVENT_IOC_ENABLE, 0);
}

/* Records are made of 8-byte words, and may wrap round the ring's end between any two. */
static const void *word_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
    return (const char *)ring + ring->data_offset + position % RING_BYTES;
}

/* After the header come the process and the thread, the number of frames, a mark, and the frame. */
static void take_sample(const struct perf_event_mmap_page *ring, uint64_t position)
{
    const uint32_t *ids = word_at(ring, position + 8);
    const uint64_t *frames = word_at(ring, position + 16), *frame = word_at(ring, position + 32);

    if (*frames >= 2)
        tr_sampler_add((struct sample){ids[0] == clock_event.process ? (uintptr_t)*frame : 0,
                                       clock_event.period},
                       ids[1] == clock_event.thread);
}

void tr_clock_event_drain(void)
{
    for (size_t i = 0; i < clock_event.ring_count; i++) {
        struct perf_event_mmap_page *ring = clock_event.rings[i];
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

        for (uint64_t position = ring->data_tail; position < head;) {
            const struct perf_event_header *header = word_at(ring, position);

            if (header->type == PERF_RECORD_SAMPLE)
                take_sample(ring, position);
            position += header->size;
        }
        __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    }
}
