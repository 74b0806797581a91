/* The latency instrument: percentiles of single iterations.
 *
 * Interruptions can't be seen in a call. So a loop that only reads the clock then runs for as long,
 * and as many slow calls as it had are left out of the tail. */
#include "builtin.h"
#include "clock.h"
#include "usage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { PERCENTILES = 4, FIRST = PERCENTILES, METRICS };
static const double shares[PERCENTILES] = {0.5, 0.9, 0.99, 0.999};

/* One reading of the clock may take several times the least. So in its steps, this is the shortest
 * time that it resolves, and the shortest gap that is an interruption. */
enum { RESOLVED = 10 };

/* One call in so many is left out, at the start of a batch, since other work has had the caches. */
enum { COLD_SHARE = 16 };

struct latency {
    double calls[TR_MOST_SINGLES], delays[TR_MOST_SINGLES];
    size_t count;
    bool begun, in_batch;
    double first;    /* the process's first call */
    double cpu_time; /* when the batch began */
    double step;     /* of the clock: its tick, or the cost of reading it */
    struct tare_measurement values[METRICS];
};

static double clock_step(void)
{
    double step = INFINITY;

    for (int i = 0; i < 1000; i++) {
        double before = tr_read_clock(TR_WALL_CLOCK), gap = tr_read_clock(TR_WALL_CLOCK) - before;

        step = gap > 0 ? fmin(step, gap) : step;
    }
    return step;
}

static long preemptions(void)
{
    struct rusage usage = {0};

    getrusage(tr_rusage_thread, &usage);
    return usage.ru_nivcsw;
}

/* What interruptions add to a call of that length. Other processes' time is taken off elsewhere. */
static double delay_in(const struct latency *latency, double length, long *preempted)
{
    double delay = 0;

    for (double done = 0, last = tr_read_clock(TR_WALL_CLOCK); done < length;) {
        double gap = tr_read_clock(TR_WALL_CLOCK) - last;
        long before = *preempted;

        last += gap;
        if (gap < RESOLVED * latency->step) {
            done += gap;
            continue;
        }
        *preempted = preemptions();
        delay += *preempted == before ? gap : 0;
        done += RESOLVED * latency->step;
        last = tr_read_clock(TR_WALL_CLOCK);
    }
    return delay;
}

static int largest_first(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* A call that sleeps is not interrupted, so the loop takes no more CPU time than the calls had. */
static void sample_delays(struct latency *latency, double length, double cpu_time)
{
    size_t count = (size_t)fmin(ceil(cpu_time / length), (double)latency->count);
    long preempted = preemptions();

    memset(latency->delays, 0, latency->count * sizeof *latency->delays);
    for (size_t i = 0; i < count; i++)
        latency->delays[i] = delay_in(latency, length, &preempted);
    qsort(latency->delays, latency->count, sizeof *latency->delays, largest_first);
}

/* Both lists have `count` values, the largest first. */
static double own_percentile(const double *calls, const double *delays, size_t count, double share)
{
    size_t middle = count / 2, at = 0, delayed = 0;

    for (; at < middle; at++) {
        while (delays[delayed] - delays[middle] > 0 &&
               delays[delayed] - delays[middle] >= calls[at] - calls[middle])
            delayed++;
        if ((double)at - (double)delayed >= floor((1 - share) * (double)count + 1e-9))
            break;
    }
    return calls[at];
}

static struct tare_measurement as_resolved(const struct latency *latency, double value)
{
    double least = RESOLVED * latency->step;

    if (value >= least)
        return (struct tare_measurement){.value = value};
    return (struct tare_measurement){.unavailable = "it is too short for the clock to resolve",
                                     .below = least};
}

/* Wilks's rule: with fewer calls, not even the slowest bounds the percentile at 97.5%. */
static struct tare_measurement percentile(const struct latency *latency, double share)
{
    if (pow(share, (double)latency->count) > 0.025)
        return (struct tare_measurement){
            .unavailable = "a batch has too few calls for it\n  raise --time, or the iterations"};
    return as_resolved(latency,
                       own_percentile(latency->calls, latency->delays, latency->count, share));
}

static void end_batch(struct latency *latency)
{
    double cpu_time = tr_read_clock(CLOCK_THREAD_CPUTIME_ID) - latency->cpu_time;
    size_t cold = (latency->count + COLD_SHARE - 1) / COLD_SHARE;

    latency->step = clock_step();
    latency->count -= cold;
    memmove(latency->calls, latency->calls + cold, latency->count * sizeof *latency->calls);
    qsort(latency->calls, latency->count, sizeof *latency->calls, largest_first);
    if (latency->count && isfinite(latency->step))
        sample_delays(latency, fmax(latency->calls[latency->count / 2], 0) + latency->step,
                      cpu_time);
    for (size_t i = 0; i < PERCENTILES; i++)
        latency->values[i] = percentile(latency, shares[i]);
    latency->values[FIRST] = as_resolved(latency, latency->first);
    latency->count = 0;
    latency->in_batch = false;
}

static void latency_end_iteration(void *self, double nanoseconds)
{
    struct latency *latency = self;

    if (!latency->begun)
        latency->first = nanoseconds;
    if (!latency->in_batch)
        latency->cpu_time = tr_read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (latency->count < TR_MOST_SINGLES)
        latency->calls[latency->count++] = nanoseconds;
    latency->begun = latency->in_batch = true;
}

static const char *latency_open(void **self, const struct tare_instrument_options *options)
{
    (void)options;
    *self = calloc(1, sizeof(struct latency));
    return *self ? NULL : "out of memory";
}

static const struct tare_metric *latency_metric(void *self, size_t index)
{
#define TIME(name)                                                                                 \
    {                                                                                              \
        sizeof(struct tare_metric), name, "ns", TARE_LOWER, TARE_TIME, .single = true              \
    }
    static const struct tare_metric metrics[METRICS] = {TIME("p50"), TIME("p90"), TIME("p99"),
                                                        TIME("p999"), TIME("first")};

    (void)self;
    return index < METRICS ? &metrics[index] : NULL;
}

static void latency_measurement(void *self, size_t index, struct tare_measurement *out)
{
    struct latency *latency = self;

    if (latency->in_batch)
        end_batch(latency);
    out->value = latency->values[index].value;
    out->unavailable = latency->values[index].unavailable;
    out->below = latency->values[index].below;
}

static void do_nothing(void *self)
{
    (void)self;
}

const struct tare_instrument tr_latency_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "latency",
    .open = latency_open,
    .close = free,
    .get_metric = latency_metric,
    .start = do_nothing,
    .stop = do_nothing,
    .get_measurement = latency_measurement,
    .end_iteration = latency_end_iteration,
};
