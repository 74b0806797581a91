/* The wall clock. */
#include "builtin.h"
#include "clock.h"

#include <stdlib.h>

struct wall {
    struct timespec start, stop;
    bool valid;
};

static const char *wall_open(void **self, const struct tare_instrument_options *options)
{
    (void)options;
    *self = calloc(1, sizeof(struct wall));
    return *self ? NULL : "out of memory";
}

static const struct tare_metric *wall_metric(void *self, size_t index)
{
    static const struct tare_metric time = {.size = sizeof time,
                                            .name = "time",
                                            .unit = "ns",
                                            .better = TARE_LOWER,
                                            .kind = TARE_TIME,
                                            .clock = true};

    (void)self;
    return index == 0 ? &time : NULL;
}

static void wall_start(void *self)
{
    struct wall *wall = self;

    wall->valid = clock_gettime(TR_WALL_CLOCK, &wall->start) == 0;
}

static void wall_stop(void *self)
{
    struct wall *wall = self;

    wall->valid &= clock_gettime(TR_WALL_CLOCK, &wall->stop) == 0;
}

static void wall_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct wall *wall = self;

    (void)index;
    out->value = 1e9 * (double)(wall->stop.tv_sec - wall->start.tv_sec) +
                 (double)(wall->stop.tv_nsec - wall->start.tv_nsec);
    if (!wall->valid)
        out->unavailable = "the clock can't be read";
}

const struct tare_instrument tr_wall_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "wall",
    .open = wall_open,
    .close = free,
    .get_metric = wall_metric,
    .start = wall_start,
    .stop = wall_stop,
    .get_measurement = wall_measurement,
};
