/* Google Benchmark's flags. */
#ifndef TR_GBENCH_FLAGS_H
#define TR_GBENCH_FLAGS_H

#include <tare-gbench/benchmark/tare/runtime.h>

bool tr_gb_take_flag(const char *word); /* if it is one */
void tr_gb_print_flags(void);

/* Checks the flags and their variables, and notes those that have no effect. Of the rest,
 * tare_gbench_flag gives the text, which is empty if they were not given. */
void tr_gb_check_flags(void);

/* Takes in what the suite has put in its FLAGS_ variables, and gives them the flags' values. */
void tr_gb_share_flags(void);

bool tr_gb_is_worker(void);

/* What --benchmark_min_time and --benchmark_repetitions ask for, or 0. */
double tr_gb_min_seconds(void);
int64_t tr_gb_min_iterations(void);
int tr_gb_repetitions(void);

#endif
