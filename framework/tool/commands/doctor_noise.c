/* Measures how much the same work varies on this machine, and looks for known causes. */
#include "tool/commands/commands.h"

#include "base/memory.h"
#include "main/units.h"
#include "os/clock.h"
#include "os/input.h"
#include "stats/order.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/"

enum { PERIODS = 10, TURNS = 100000 };

/* Independent sums keep a core's units full, so they feel a neighbour on the same core. */
static double time_batch(void)
{
    uint64_t a = 1, b = 2, c = 3, d = 4;
    double start = tr_seconds();

    for (uint64_t i = 0; i < TURNS; i++) {
        a += i;
        b ^= i;
        c += b;
        d ^= a;
        __asm__ __volatile__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
    return tr_seconds() - start;
}

static void show_variation(double seconds)
{
    double *times = NULL, medians[PERIODS], busy = 0, fastest = INFINITY, slowest = 0;
    size_t count = 0;

    for (size_t period = 0; period < PERIODS; period++) {
        size_t first = count;
        double end = tr_seconds() + seconds / PERIODS;

        do {
            double time = time_batch();

            *TR_PUSH(times, count) = time;
            busy += time;
        } while (tr_seconds() < end);
        medians[period] = tr_median(times + first, count - first);
        fastest = fmin(fastest, medians[period]);
        slowest = fmax(slowest, medians[period]);
    }

    double *sorted = tr_sorted(times, count), median = tr_quantile(sorted, count, 0.5);
    double jitter = (tr_quantile(sorted, count, 0.95) - tr_quantile(sorted, count, 0.05)) / median;
    double drift = slowest / fastest - 1, lost = fmax(0, 1 - median * (double)count / busy);

    printf("\nNoise, from %zu batches of the same work\n", count);
    if (fastest > 0) {
        printf("  jitter  %-7s from the 5th to the 95th percentile\n",
               tr_show_percent(jitter).text);
        printf("  drift   %-7s from the fastest tenth of the time to the slowest\n",
               tr_show_percent(drift).text);
        printf("  lost    %-7s of the time, to interruptions\n", tr_show_percent(lost).text);
        puts(
            jitter < 0.05 && drift < 0.02 && lost < 0.05
                ? "  Steady just now."
                : "  Noisy: stored runs will differ by that much. `tare diff` measures both sides\n"
                  "  together, and --instruments callgrind counts exactly.");
    } else {
        puts("  The clock is too coarse to tell.");
    }
    free(sorted);
    free(times);
}

/* Whether a file of the kernel's is there, and holds `value` or, if not `equal`, something else. */
static bool setting_is(const char *path, bool equal, const char *value)
{
    struct text text;
    struct error error;

    if (!tr_read_bytes(path, 4096, &text, &error))
        return false;

    bool same = tr_same(tr_trim(text.data), value);

    tr_text_free(&text);
    return same == equal;
}

void tr_doctor_noise(double seconds)
{
    double load;

    show_variation(seconds);
    if (getloadavg(&load, 1) == 1 && load > 0.5 * (double)sysconf(_SC_NPROCESSORS_ONLN))
        printf("  The load is %.1f: stop other work.\n", load);
    if (setting_is(CPU_FOLDER "cpu0/cpufreq/scaling_governor", false, "performance"))
        puts("  The clock speed follows demand: sudo cpupower frequency-set -g performance");
    if (setting_is(CPU_FOLDER "intel_pstate/no_turbo", true, "0"))
        puts("  Turbo is on: echo 1 | sudo tee " CPU_FOLDER "intel_pstate/no_turbo");
    if (setting_is(CPU_FOLDER "cpufreq/boost", true, "1"))
        puts("  Boost is on: echo 0 | sudo tee " CPU_FOLDER "cpufreq/boost");
    if (setting_is(CPU_FOLDER "smt/active", true, "1"))
        puts("  CPUs share cores: keep the other half of the benchmark's core idle.");
}
