/* A run as a person reads it in a terminal or a log. */
#ifndef TR_MAIN_PRINT_RESULTS_H
#define TR_MAIN_PRINT_RESULTS_H

#include "results/results.h"

void tr_print_results(FILE *stream, const struct results *results);

#endif
