/* A plain run: every case gets many short processes, spread over the whole run, and a long run. */
#ifndef TR_RUNNER_SCHEDULE_H
#define TR_RUNNER_SCHEDULE_H

#include "runner/program.h"

/* Fills program->results, apart from tr_assess_all. It stops early if interrupted. */
void tr_run_suite(struct program *program);

#endif
