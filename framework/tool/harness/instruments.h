/* The instruments of a harness. They measure its children, where a benchmark's measure itself. */
#ifndef TR_HARNESS_INSTRUMENTS_H
#define TR_HARNESS_INSTRUMENTS_H

#include "tool/harness/parse.h"
#include "tool/harness/run.h"

/* For struct service. Its `rusage` reads that run. */
const struct tare_instrument *const *tr_harness_instruments(struct command_run *run);

/* The numbers of --parse, as the metrics of an instrument. */
struct parsed {
    struct pattern *patterns;
    struct tare_metric *metrics;
    double *values; /* of the last run; NaN before the first */
    size_t count;
    struct tare_instrument instrument;
};

void tr_parsed_open(struct parsed *parsed, const struct strings *patterns);
void tr_parsed_read(struct parsed *parsed, struct command_run *run); /* or fails the run */
void tr_parsed_close(struct parsed *parsed);

#endif
