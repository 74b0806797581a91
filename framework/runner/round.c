/* Runs one round: start, calibrate or warm up, sample in random turns, finish. */
#include "runner/round.h"

#include "runner/calibrate.h"
#include "runner/probe.h"
#include "runner/record.h"
#include "stats/order.h"
#include "support/clock.h"
#include "support/cpus.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/random.h"

#include <math.h>

enum { MOST_SAMPLES = 1000, MOST_PROBES = 64, SAMPLES_PER_PROBE = 4 };

static const double warm_up_per_setup = 2;

struct table {
    struct round *round;
    const struct run_options *options;
    struct sitting *seats;
    size_t *turns, count;
    bool holding;   /* workers are stopped outside their turns, since pools may spin */
    double warm_up; /* seconds */
    size_t samples;
    double probes[MOST_PROBES];
    size_t probe_count;
};

static bool any_threaded(const struct table *table)
{
    bool threaded = false;

    for (size_t i = 0; i < table->count; i++)
        threaded |= table->seats[i].subject->threaded || table->seats[i].threaded;
    return threaded;
}

static void calibrate_one(const struct table *table, struct sitting *seat, bool *reusable)
{
    struct subject *subject = seat->subject;
    struct calibration calibration = {.target = table->round->batch_target,
                                      .overhead = seat->overhead,
                                      .tick = seat->tick,
                                      .patience = table->round->patience,
                                      .iterations = 1};
    enum calibrating state = CALIBRATION_CONTINUES;
    struct batch batch;

    if (table->options->iterations)
        calibration =
            (struct calibration){.iterations = table->options->iterations, .warms_up = true};
    while (state == CALIBRATION_CONTINUES) {
        tr_sitting_forget(seat);
        if (!tr_sitting_run(seat, calibration.iterations, true, &batch))
            return;
        if (!table->options->iterations)
            state = tr_calibrate(&calibration, &batch);
        else
            state =
                batch.elapsed > 0 || seat->tick > 0 ? CALIBRATION_DONE : CALIBRATION_CLOCK_STOPPED;
    }
    if (state == CALIBRATION_CLOCK_STOPPED) {
        tr_sitting_fail(seat, "the clock stands still, so nothing can be timed");
        return;
    }
    subject->iterations = calibration.iterations;
    subject->warms_up = calibration.warms_up;
    subject->threaded = seat->threaded;
    if (batch.paused)
        subject->overhead_share = seat->overhead * (double)batch.spans / batch.elapsed;
    *reusable &= calibration.reusable;
}

static void calibrate(struct table *table)
{
    uint64_t fewest = UINT64_MAX;
    bool reusable = true;

    for (size_t i = 0; i < table->count; i++) {
        struct sitting *seat = &table->seats[table->turns[i]];

        calibrate_one(table, seat, &reusable);
        if (seat->live && seat->subject->iterations < fewest)
            fewest = seat->subject->iterations;
    }
    for (size_t i = 0; i < table->count; i++) {
        if (table->round->equal_batches)
            table->seats[i].subject->iterations = fewest;
        if (!reusable)
            tr_sitting_forget(&table->seats[i]);
    }
    table->samples = reusable;
}

static bool take_turn(struct table *table, struct sitting *seat, bool keep)
{
    uint64_t iterations = seat->subject->iterations;

    if (table->holding)
        tr_process_hold(&seat->link.process, false);
    /* The other workers have had the caches and the branch predictors since its last turn. */
    if (keep && table->count > 1 && iterations >= 4 && !table->options->iterations)
        tr_sitting_run(seat, iterations / 4, false, NULL);
    tr_sitting_run(seat, iterations, keep, NULL);
    if (table->holding)
        tr_process_hold(&seat->link.process, true);
    return seat->live;
}

/* False if there is no point in going on. */
static bool take_turns(struct table *table, bool keep)
{
    size_t live = 0;

    tr_shuffle(table->round->order, table->turns, table->count);
    for (size_t i = 0; i < table->count; i++) {
        struct sitting *seat = &table->seats[table->turns[i]];

        live += keep || seat->subject->warms_up ? take_turn(table, seat, keep) : seat->live;
    }
    return table->round->equal_batches ? live == table->count : live > 0;
}

static void probe(struct table *table)
{
    double speed = tr_probe_speed(), cycle = tr_probe_cycle();

    if (isfinite(speed) && table->probe_count < MOST_PROBES)
        table->probes[table->probe_count++] = speed;
    for (size_t i = 0; i < table->count && isfinite(cycle); i++) {
        struct subject *subject = table->seats[i].subject;

        if (subject->cycle == 0 || cycle < subject->cycle)
            subject->cycle = cycle;
    }
}

/* Returns the seconds spent on all samples but one. */
static double sample(struct table *table, double start)
{
    const struct round *round = table->round;
    uint64_t wanted = table->options->samples;
    double begin = tr_seconds(), now = begin, step = 0;
    double deadline =
        fmax(start + round->seconds, begin + fmax(round->least_seconds, table->warm_up));
    size_t before = table->samples;

    while (wanted ? table->samples < wanted
                  : table->samples == 0 ||
                        (before == 0 && now + step < deadline && table->samples < MOST_SAMPLES)) {
        if (!take_turns(table, true))
            break;
        if (table->samples++ % SAMPLES_PER_PROBE == 0)
            probe(table);
        now = tr_seconds();
        step = (now - begin) / (double)(table->samples - before);
    }
    probe(table);
    return now - begin - step;
}

/* A set-up leaves the caches unlike the loop does, and in favour of the worker that came last. The
 * more it touched, the longer it took and the longer that lasts. */
static void warm_up(struct table *table, bool calibrated)
{
    double start = tr_seconds(), setups = 0;
    bool needed = false;

    for (size_t i = 0; i < table->count; i++) {
        setups += table->seats[i].setup;
        needed |= table->seats[i].subject->warms_up;
    }
    if (needed && !table->options->samples && table->samples == 0)
        table->warm_up = fmin(warm_up_per_setup * setups, table->round->most_warm_up);
    if (calibrated && !take_turns(table, false))
        return;
    for (size_t turns = 0; turns < MOST_SAMPLES && tr_seconds() - start < table->warm_up; turns++)
        if (!take_turns(table, false))
            return;
}

static void settle_in(struct table *table, bool calibrated)
{
    if (!calibrated)
        calibrate(table);
    table->holding = table->count > 1 && any_threaded(table);
    for (size_t i = 0; table->holding && i < table->count; i++)
        tr_process_hold(&table->seats[i].link.process, true);
    if (!calibrated && !any_threaded(table) && !table->options->in_process) {
        tr_cpus_stay();
        for (size_t i = 0; i < table->count; i++)
            if (table->seats[i].live)
                tr_cpus_bring(table->seats[i].link.process.pid);
    }
    warm_up(table, calibrated);
}

static void leave(struct table *table)
{
    double speed = tr_median(table->probes, table->probe_count);

    for (size_t i = 0; i < table->count; i++) {
        if (table->holding)
            tr_process_hold(&table->seats[i].link.process, false);
        tr_sitting_finish(&table->seats[i]);
    }
    /* Recording only some of an interrupted round would put the pairs out of step. */
    for (size_t i = 0; i < table->count; i++) {
        struct sitting *seat = &table->seats[i];

        if (!tr_interrupted() && (table->samples || !seat->finished))
            tr_record(seat);
        if (!tr_interrupted() && seat->finished && table->round->probe)
            tr_series_add(&seat->subject->result->probe, &speed, 1);
        seat->subject->threaded |= seat->threaded;
        tr_sitting_free(seat);
    }
}

void tr_round(struct subject *const *subjects, size_t count, struct round *round)
{
    struct table table = {.round = round,
                          .options = subjects[0]->program->options,
                          .seats = tr_alloc(count, sizeof(struct sitting)),
                          .turns = tr_alloc(count, sizeof(size_t))};
    double start = tr_seconds();
    bool calibrated = true;

    for (size_t i = 0; i < count; i++) {
        if (!subjects[i]->over) {
            table.seats[table.count++] =
                (struct sitting){.subject = subjects[i], .layout = round->layout};
            calibrated &= subjects[i]->processes > 0;
        }
    }
    if (calibrated && !any_threaded(&table) && !table.options->in_process)
        tr_cpus_stay();
    tr_shuffle(round->order, table.turns, table.count);
    for (size_t i = 0; i < table.count && !tr_interrupted(); i++)
        tr_sitting_open(&table.seats[table.turns[i]]);
    settle_in(&table, calibrated);

    double spare = sample(&table, start);

    tr_cpus_roam();
    leave(&table);
    round->least_cost = tr_seconds() - start - spare;
    free(table.turns);
    free(table.seats);
}
