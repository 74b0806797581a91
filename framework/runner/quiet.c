/* Learns the idle ratio from every probe that is taken, and sets looks against it. */
#include "runner/quiet.h"

#include "base/memory.h"
#include "results/results.h"
#include "runner/machine.h"
#include "stats/order.h"

#include <math.h>
#include <string.h>

/* Steady means that all but the few highest and lowest ratios lie within this factor. */
static const double steady_spread = 1.015;
enum { STRAYS = 3, ADD_PROBES = 2 };

/* On an idle core a multiply takes a whole number of adds, within this share, and a sibling spoils
 * that. Some CPUs may never show it, so a ratio that holds steady this often is taken without. */
static const double whole_tolerance = 0.015;
enum { MOST_DOUBTS = 1500 };

/* A busy thread pauses, so one probe proves little. Longer work gets a probe for each so many
 * seconds of it. An interrupt spoils a probe and says nothing of the sibling, so a few may fail. */
enum { FEWEST_PROBES = 4, MOST_PROBES = 200, PROBES_PER_STRAY = 10 };
static const double seconds_per_probe = 8e-5;

enum { SURVEYED_CPUS = 4, SURVEY_PROBES = 2 * TR_STEADY_PROBES };

/* A sibling slows the adds more than the multiplies, so an idle core's votes count far more. */
static void vote_on_latency(struct quiet *quiet, double latency, bool idle)
{
    size_t best = 0, room = TR_COUNT(quiet->votes);

    if (latency >= 1 && latency < (double)room)
        quiet->votes[(size_t)latency] += idle ? 1 : 1e-6;
    for (size_t i = 1; i < room; i++)
        best = quiet->votes[i] > quiet->votes[best] ? i : best;
    quiet->latency = (double)best;
}

static void learn(struct machine *machine)
{
    struct quiet *quiet = &machine->quiet;
    double *ratios = tr_sorted(quiet->ratios, TR_STEADY_PROBES);
    double middle = ratios[TR_STEADY_PROBES / 2], add = INFINITY;
    bool steady = ratios[TR_STEADY_PROBES - 1 - STRAYS] < steady_spread * ratios[STRAYS];

    for (size_t i = 0; i < ADD_PROBES; i++)
        add = fmin(add, machine->probe_add(machine));

    double adds = tr_median(quiet->multiplies, TR_STEADY_PROBES) / add;
    bool whole = fabs(adds / round(adds) - 1) < whole_tolerance;

    quiet->doubts += steady && !whole && quiet->idle == 0;
    if (steady && (whole || quiet->doubts > MOST_DOUBTS) &&
        (quiet->idle == 0 || middle < quiet->idle)) {
        if (!tr_same_idle(middle, quiet->idle))
            memset(quiet->votes, 0, sizeof quiet->votes);
        quiet->idle = middle;
    }
    vote_on_latency(quiet, round(adds), steady && tr_same_idle(middle, quiet->idle));
    quiet->count = 0;
    free(ratios);
}

/* How many multiplies one turn of the wide loop takes. */
static double ratio_of(struct probe probe)
{
    return probe.speed / probe.multiply / TR_SPEED_TURNS;
}

static struct probe take_probe(struct machine *machine)
{
    struct quiet *quiet = &machine->quiet;
    struct probe probe = machine->probe(machine);

    if (isfinite(ratio_of(probe))) {
        quiet->ratios[quiet->count] = ratio_of(probe);
        quiet->multiplies[quiet->count++] = probe.multiply;
    }
    if (quiet->count == TR_STEADY_PROBES)
        learn(machine);
    return probe;
}

void tr_quiet_survey(struct machine *machine)
{
    size_t cpus = machine->cpus(machine);

    if (machine->quiet.surveyed)
        return;
    machine->quiet.surveyed = true;
    machine->pin(machine, NULL, 0, true);
    for (size_t cpu = 0; cpu == 0 || (cpu < cpus && cpu < SURVEYED_CPUS); cpu++) {
        if (cpu)
            machine->hop(machine);
        for (size_t i = 0; i < SURVEY_PROBES; i++)
            take_probe(machine);
    }
    machine->pin(machine, NULL, 0, false);
}

struct look tr_quiet_look(struct machine *machine, double seconds)
{
    enum { ROOM = MOST_PROBES + MOST_PROBES / PROBES_PER_STRAY + 1 };
    size_t wanted = (size_t)fmin(fmax(seconds / seconds_per_probe, FEWEST_PROBES), MOST_PROBES);
    size_t good = 0, count = 0;
    double speeds[ROOM], multiplies[ROOM];

    while (good < wanted && count - good <= 1 + wanted / PROBES_PER_STRAY) {
        struct probe probe = take_probe(machine);

        if (!isfinite(ratio_of(probe)))
            return (struct look){false, NAN, NAN};
        good += tr_same_idle(ratio_of(probe), machine->quiet.idle);
        speeds[count] = probe.speed;
        multiplies[count++] = probe.multiply;
    }

    double latency = machine->quiet.latency;

    return (struct look){good == wanted, tr_median(speeds, count),
                         latency > 0 ? tr_median(multiplies, count) / latency : NAN};
}

struct look tr_quiet_look_everywhere(struct machine *machine, double seconds)
{
    size_t cpus = machine->cpus(machine);

    machine->pin(machine, NULL, 0, true);

    struct look look = tr_quiet_look(machine, seconds);

    for (size_t cpu = 1; cpu < cpus && look.quiet; cpu++) {
        machine->hop(machine);
        look = tr_quiet_look(machine, seconds);
    }
    machine->pin(machine, NULL, 0, false);
    return look;
}
