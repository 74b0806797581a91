/* Runs a case's loop and nothing else, for an outside profiler. */
#ifndef TR_MAIN_LOOP_ONLY_H
#define TR_MAIN_LOOP_ONLY_H

#include "runner/program.h"

/* For a program that has one case, and runs it in this process. Returns the exit code. */
int tr_loop_only(struct program *program, double seconds);

#endif
