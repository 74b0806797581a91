/* Measures how much the same work varies on this machine, and looks for known causes. */
#include "tool/commands/commands.h"

#include "base/memory.h"
#include "main/units.h"
#include "os/clock.h"
#include "os/cpus.h"
#include "os/input.h"
#include "os/quota.h"
#include "results/results.h"
#include "runner/machine.h"
#include "stats/order.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/"

enum { PERIODS = 10, TURNS = 100000, BURST = 8 };

/* With this share of quiet batches, the default patience is mostly enough. */
static const double enough_quiet = 0.05;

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

struct noise {
    double *times; /* of the batches */
    size_t count;
    double busy;             /* their sum */
    double fastest, slowest; /* of the periods' medians */
    double idle;
    size_t watched, quiet; /* bursts, since the idle ratio was last found to be lower */
};

static void watch(struct machine *machine, struct noise *noise, double seconds)
{
    size_t first = noise->count;
    double end = tr_seconds() + seconds;

    do {
        struct probes probes[BURST];
        double state[TR_STATE_SIZE];

        for (size_t i = 0; i < BURST; i++) {
            noise->busy += *TR_PUSH(noise->times, noise->count) = time_batch();
            probes[i] = tr_probe();
        }
        tr_learn_state(&machine->quiet, probes, BURST, state);
        if (machine->quiet.idle > 0 && !tr_same_idle(machine->quiet.idle, noise->idle)) {
            noise->idle = machine->quiet.idle;
            noise->watched = noise->quiet = 0;
        }
        noise->watched += state[STATE_WIDE] > 0;
        noise->quiet += tr_is_quiet(&machine->quiet, state);
    } while (tr_seconds() < end);

    double median = tr_median(noise->times + first, noise->count - first);

    noise->fastest = fmin(noise->fastest, median);
    noise->slowest = fmax(noise->slowest, median);
}

/* Returns the share, or NaN if a run couldn't tell a quiet core here. */
static double show_quiet(const struct noise *noise)
{
    double share = (double)noise->quiet / (double)noise->watched;

    if (noise->watched == 0) {
        puts("  quiet   unknown: it needs x86-64 or arm64, and a fine clock");
        return NAN;
    }
    printf("  quiet   %-7s of the batches had the core to themselves\n",
           tr_show_percent(share).text);
    return share;
}

static void show_variation(const struct noise *noise)
{
    size_t count = noise->count;
    TR_AUTOFREE double *sorted = tr_sorted(noise->times, count);
    double median = tr_quantile(sorted, count, 0.5);
    double jitter = (tr_quantile(sorted, count, 0.95) - tr_quantile(sorted, count, 0.05)) / median;
    double drift = noise->slowest / noise->fastest - 1;
    double lost = fmax(0, 1 - median * (double)count / noise->busy);

    printf("  jitter  %-7s from the 5th to the 95th percentile\n", tr_show_percent(jitter).text);
    printf("  drift   %-7s from the fastest tenth of the time to the slowest\n",
           tr_show_percent(drift).text);
    printf("  lost    %-7s of the time, to interruptions\n", tr_show_percent(lost).text);

    double quiet = show_quiet(noise);

    if (jitter < 0.05 && drift < 0.02 && lost < 0.05)
        puts("  Steady just now.");
    else if (quiet >= enough_quiet)
        puts("  Noisy, but with quiet moments enough for a run to keep to.");
    else
        printf("  Noisy: stored runs will differ by that much%s.\n"
               "  `tare diff` measures both sides together, and --instruments callgrind counts "
               "exactly.\n",
               isnan(quiet) ? "" : ", unless you raise --patience");
}

static void show_noise(struct machine *machine, double seconds)
{
    struct noise noise = {.fastest = INFINITY};

    for (size_t period = 0; period < PERIODS; period++) {
        machine->choose(machine, period > 0);
        machine->pin(machine, NULL, 0, true);
        watch(machine, &noise, seconds / PERIODS);
        machine->pin(machine, NULL, 0, false);
    }
    printf("\nNoise, from %zu batches of the same work\n", noise.count);
    if (noise.fastest > 0)
        show_variation(&noise);
    else
        puts("  The clock is too coarse to tell.");
    free(noise.times);
}

/* Whether a file of the kernel's is there, and holds `value` or, if not `equal`, something else. */
static bool setting_is(const char *path, bool equal, const char *value)
{
    TR_AUTOFREE char *setting = tr_contents(path);

    return setting && tr_same(setting, value) == equal;
}

void tr_doctor_noise(double seconds)
{
    double load, quota = tr_cpu_quota("");

    show_noise(&tr_real_machine, seconds);
    if (getloadavg(&load, 1) == 1 && load > 0.5 * (double)tr_cpus_online())
        printf("  The load is %.1f: stop other work.\n", load);
    if (quota < (double)tr_cpus_allowed())
        printf("  A quota allows the time of %g of the %zu CPUs: a case that wants more is "
               "throttled.\n",
               quota, tr_cpus_allowed());
    if (tr_cpus_kind())
        printf("  There are two kinds of core: single threads keep to the %s.\n", tr_cpus_kind());
    if (setting_is(CPU_FOLDER "cpu0/cpufreq/scaling_governor", false, "performance"))
        puts("  The clock speed follows demand: sudo cpupower frequency-set -g performance");
    if (setting_is(CPU_FOLDER "intel_pstate/no_turbo", true, "0"))
        puts("  Turbo is on: echo 1 | sudo tee " CPU_FOLDER "intel_pstate/no_turbo");
    if (setting_is(CPU_FOLDER "cpufreq/boost", true, "1"))
        puts("  Boost is on: echo 0 | sudo tee " CPU_FOLDER "cpufreq/boost");
    if (setting_is(CPU_FOLDER "smt/active", true, "1"))
        puts("  CPUs share cores: keep the other half of the benchmark's core idle.");
}
