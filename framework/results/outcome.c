/* A pass needs evidence, and nothing that is lacking. */
#include "results/outcome.h"

enum outcome tr_outcome(struct evidence evidence)
{
    if (evidence.regressed)
        return OUTCOME_REGRESSED;
    return evidence.complete && !evidence.failed && !evidence.missing &&
                   (evidence.found || evidence.is_shard)
               ? OUTCOME_PASSED
               : OUTCOME_UNPROVEN;
}

/* A run judges no code, so a case that chose to skip is accounted for. */
enum outcome tr_run_outcome(const struct results *results)
{
    struct evidence evidence = {results->complete, results->shard.count > 1,
                                .found = results->case_count, .missing = results->missing.count};

    for (size_t i = 0; i < results->case_count; i++)
        evidence.failed += results->cases[i].status > STATUS_SKIPPED;
    return tr_outcome(evidence);
}
