/* The manual instrument: time that the case measures itself, and gives to tare_add_time. */
#include "builtin.h"

#include <math.h>
#include <stdlib.h>

struct thread_sum {
    double ns;
    struct thread_sum *next;
    char apart[64]; /* keeps threads off each other's cache lines */
};

struct manual {
    struct thread_sum *sums;
    double longest; /* of the threads' sums in the last span; NaN until the case adds any time */
};

double *tr_manual_sum(void *self)
{
    struct manual *manual = self;
    struct thread_sum *sum = manual ? malloc(sizeof *sum) : NULL;

    if (!sum)
        return NULL;
    *sum = (struct thread_sum){.ns = NAN, .next = manual->sums};
    manual->sums = sum;
    return &sum->ns;
}

static const char *manual_open(void **self, const struct tare_instrument_options *options)
{
    (void)options;
    *self = calloc(1, sizeof(struct manual));
    return *self ? NULL : "out of memory";
}

static void manual_close(void *self)
{
    struct manual *manual = self;

    for (struct thread_sum *sum = manual ? manual->sums : NULL, *next; sum; sum = next) {
        next = sum->next;
        free(sum);
    }
    free(manual);
}

static const struct tare_metric *manual_metric(void *self, size_t index)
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

/* Time that is added during a pause counts too, so a start keeps the sums. */
static void manual_start(void *self)
{
    (void)self;
}

static void manual_stop(void *self)
{
    struct manual *manual = self;

    manual->longest = NAN;
    for (struct thread_sum *sum = manual->sums; sum; sum = sum->next) {
        manual->longest = fmax(manual->longest, sum->ns);
        sum->ns = isnan(sum->ns) ? NAN : 0;
    }
}

/* Drops what was added during other instruments' passes. */
static void manual_set_pass(void *self, size_t pass)
{
    (void)pass;
    manual_stop(self);
}

static void manual_measurement(void *self, size_t index, struct tare_measurement *out)
{
    (void)index;
    out->value = ((const struct manual *)self)->longest;
    out->unused = isnan(out->value);
}

const struct tare_instrument tr_manual_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "manual",
    .open = manual_open,
    .close = manual_close,
    .get_metric = manual_metric,
    .start = manual_start,
    .stop = manual_stop,
    .get_measurement = manual_measurement,
    .set_pass = manual_set_pass,
};
