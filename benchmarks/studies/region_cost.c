/* Measures a region's begin and end against the two raw reads that they can't do without.
 *
 *     region_cost          reads the clock only
 *     region_cost events   also reads a group of two software events
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <tare/regions.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 501, CALLS = 2000 };

static int group = -1;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static int open_event(uint64_t config)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = config,
        .exclude_kernel = 1,
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                       PERF_FORMAT_TOTAL_TIME_RUNNING,
    };

    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
}

static inline void raw_read(void)
{
    struct timespec time;
    uint64_t words[7];

    if (group >= 0 && read(group, words, sizeof words) != sizeof words)
        abort();
    clock_gettime(CLOCK_MONOTONIC, &time);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

int main(int argc, char **argv)
{
    static double raw[ROUNDS], region[ROUNDS], ratio[ROUNDS];
    const char *events = argc > 1 ? "minor-faults,major-faults" : "none";

    setenv("TARE_REGION_EVENTS", events, 1);
    if (argc > 1 && ((group = open_event(PERF_COUNT_SW_PAGE_FAULTS_MIN)) < 0 ||
                     open_event(PERF_COUNT_SW_PAGE_FAULTS_MAJ) < 0)) {
        perror(argv[0]);
        return 1;
    }
    /* The two take turns, so that the machine's drift falls on both. */
    for (size_t round = 0; round < ROUNDS; round++) {
        double start = now();

        for (size_t i = 0; i < CALLS; i++) {
            raw_read();
            raw_read();
        }

        double middle = now();

        for (size_t i = 0; i < CALLS; i++) {
            tare_region_begin("parse request");
            tare_region_end("parse request");
        }
        region[round] = (now() - middle) / CALLS;
        raw[round] = (middle - start) / CALLS;
        ratio[round] = region[round] / raw[round];
    }
    printf("events %s: two raw reads %.1f ns, begin and end %.1f ns, ratio %.2f\n", events,
           median(raw), median(region), median(ratio));
    return 0;
}
