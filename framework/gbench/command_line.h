/* What a suite's command line asks of tare itself. */
#ifndef TR_GBENCH_COMMAND_LINE_H
#define TR_GBENCH_COMMAND_LINE_H

#include "main/bench.h"

/* It is set in the workers of a runner that is this program, and not in those of `tare`. */
#define OWN_RUNNER "TARE_GBENCH_RUNNER"

/* Starts a request with those flags, or ends the program if one is bad. */
void tr_gb_start_request(struct bench_request *request);

#endif
