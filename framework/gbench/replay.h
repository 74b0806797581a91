/* Takes a worker past the calls of RunSpecifiedBenchmarks that come before its case's. Its main may
 * write their rows to a file, or set the next cases up by them, so it gets rows too. */
#ifndef TR_GBENCH_REPLAY_H
#define TR_GBENCH_REPLAY_H

#include <stdbool.h>
#include <stddef.h>

/* In the runner: after each call; and before and after it starts the next one's workers. */
void tr_gb_keep_rows(bool wanted);
bool tr_gb_lend_rows(void);
void tr_gb_take_rows_back(void);

/* In a worker: whether to pass over that call. What main writes to standard output is dropped until
 * a call is not passed over. */
bool tr_gb_passes_over(size_t call);

/* Then takes up that call's rows. False if no process has got past it yet, as under `tare`, whose
 * first worker to do so makes the rows and leaves them for the others. */
bool tr_gb_recall_rows(size_t call);
bool tr_gb_leave_rows(bool wanted);

#endif
