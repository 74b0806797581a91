/* The set-up, body and teardown that tare is given for every case. Its `user` is the case. */
#ifndef TR_GBENCH_BODY_H
#define TR_GBENCH_BODY_H

#include <tare-gbench/benchmark/tare/runtime.h>

/* Whether Google Benchmark's rows will be made of the results. */
extern bool tr_gb_wants_rows;

void *tr_gb_open_body(tare_state *state);
void tr_gb_run_body(tare_state *state);
void tr_gb_close_body(void *data);

#endif
