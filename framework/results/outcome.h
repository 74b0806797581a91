/* Decides how a run, a comparison or a merge of either ends. */
#ifndef TR_RESULTS_OUTCOME_H
#define TR_RESULTS_OUTCOME_H

#include "results/results.h"

enum outcome { OUTCOME_PASSED, OUTCOME_REGRESSED, OUTCOME_UNPROVEN };

struct evidence {
    bool complete;
    bool is_shard; /* so other shards may have what it lacks */
    size_t found;  /* a run's cases, or the rows that a comparison has values for */
    size_t regressed, failed, missing;
};

/* A regression is reported as one even if other evidence is missing. */
enum outcome tr_outcome(struct evidence evidence);

enum outcome tr_run_outcome(const struct results *results);

#endif
