/* Grows a batch until it is long enough, and checks that it wasn't long by accident. */
#include "runner/calibrate.h"

#include <math.h>

/* A batch outlasts this many ticks of the clock, and this many times the cost of reading it. */
static const double least_ticks = 50, least_overheads = 100;

/* With untimed work between iterations, a batch may take this many times its target. */
static const double untimed_allowance = 10;

/* A batch that takes less than this share of the one before is still warming up. */
static const double clear_fall = 0.95;

/* A batch is long enough if it falls short by no more than this factor. */
static const double slack = 1.5;

static const double most_iterations = 1e10;
enum { MOST_BATCHES = 60, BATCHES_FOR_A_STILL_CLOCK = 3 };

double tr_least_batch(double overhead, double tick)
{
    return fmax(least_overheads * overhead, least_ticks * tick) / 4;
}

/* How many times longer the batch should be. */
static double shortfall(const struct calibration *calibration, const struct batch *batch)
{
    double target = fmax(calibration->target, least_overheads * calibration->overhead);
    double growth = target / batch->elapsed;

    if (batch->untimed && !batch->awaited)
        growth = fmin(growth, untimed_allowance * target / (1e9 * batch->real));
    return fmax(growth, fmax(least_ticks * calibration->tick, slack * calibration->shortest) /
                            fmax(batch->elapsed, 1e-3));
}

static enum calibrating conclude(struct calibration *calibration, const struct batch *batch,
                                 double growth)
{
    double wanted = fmax(round((double)calibration->iterations * fmin(growth, 2)), 1);
    bool slow = calibration->iterations == 1 && batch->elapsed > 2e7;

    calibration->reusable = slow;
    calibration->warm_ups = calibration->falls
                                ? calibration->falls
                                : !slow || calibration->first_elapsed > 1.03 * batch->elapsed;
    calibration->iterations = slow ? 1 : (uint64_t)wanted;
    return CALIBRATION_DONE;
}

enum calibrating tr_calibrate(struct calibration *calibration, const struct batch *batch)
{
    double growth = shortfall(calibration, batch), iterations = (double)calibration->iterations;
    bool fell = calibration->confirming && batch->elapsed < clear_fall * calibration->last_elapsed;

    calibration->last_elapsed = batch->elapsed;
    if (calibration->batches++ == 0)
        calibration->first_elapsed = batch->elapsed;
    if (batch->elapsed == 0 && calibration->tick == 0) {
        calibration->iterations *= 2;
        return calibration->batches < BATCHES_FOR_A_STILL_CLOCK ? CALIBRATION_CONTINUES
                                                                : CALIBRATION_CLOCK_STOPPED;
    }
    if (growth > slack && iterations < most_iterations && calibration->batches < MOST_BATCHES) {
        calibration->confirming = false;
        calibration->falls = 0;
        calibration->iterations = (uint64_t)ceil(iterations * fmin(growth, 10));
        return CALIBRATION_CONTINUES;
    }
    if (batch->elapsed == 0)
        return CALIBRATION_CLOCK_STOPPED;
    /* Lazy initialisation or a lost time slice makes one batch long, but seldom two in a row. */
    if ((calibration->confirming && !(fell && calibration->batches < MOST_BATCHES)) ||
        (iterations == 1 && batch->elapsed >= 1e9 * calibration->too_long))
        return conclude(calibration, batch, fmax(growth, calibration->growth));
    calibration->falls += fell;
    calibration->confirming = true;
    calibration->growth = growth;
    return CALIBRATION_CONTINUES;
}
