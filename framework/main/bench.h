/* What a benchmark executable does, apart from reading its command line. */
#ifndef TR_MAIN_BENCH_H
#define TR_MAIN_BENCH_H

#include "main/run_flags.h"
#include "protocol/channel.h"
#include "results/results.h"

struct bench_request {
    struct run_flags flags;
    const char *json;
    bool list, version, profile;
    double loop;

    FILE *table;
    const struct strings *harness; /* as in struct program: its cases are run, and not this one's */
    size_t call;                   /* how many times this program has asked before */
    bool repeated;                 /* it may ask again, so it is no fault if no case matches */
    size_t matches;                /* the run sets this */
};

/* Starts a request, and fills the groups of flags that set it. The last of those ends the list.
 * The caller frees request->flags. */
enum { TR_BENCH_GROUPS = 4 };
void tr_bench_init(struct bench_request *request, struct flag_group groups[TR_BENCH_GROUPS]);

/* In a worker, serves its runner and exits. */
void tr_bench_serve(enum sequel sequel);

/* Runs the registered cases, prints and writes what was asked for, and returns the exit code. It
 * adds their results to `results`, all of which --json gets. */
int tr_bench_run(struct bench_request *request, struct results *results);

#endif
