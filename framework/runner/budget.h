/* The seconds of real time that a case gets, and how they are shared out. */
#ifndef TR_RUNNER_BUDGET_H
#define TR_RUNNER_BUDGET_H

#include "runner/program.h"

struct budget {
    double all;
    double processes; /* the part for short processes */
    double long_run;  /* the length of each side's, or 0 for none */
    double patience;  /* further time for short processes, while few are quiet */
    bool given;       /* `all` was asked for, and is not stretched to get more processes */
};

/* The budget for cases that are measured together. If `paired`, they are the two sides of one case
 * and share it. Otherwise they are a baseline and its variants, and each gets this much. Cases may
 * be NULL, or over. */
struct budget tr_budget_of(struct case_state *const *cases, size_t count, bool paired);

#endif
