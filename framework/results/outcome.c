/* A pass needs something measured, and nothing that is lacking. */
#include "results/outcome.h"

#include <math.h>

enum outcome tr_outcome(struct evidence evidence)
{
    if (evidence.regressed)
        return OUTCOME_REGRESSED;
    return evidence.complete && !evidence.failed && !evidence.missing &&
                   (evidence.measured || evidence.is_shard)
               ? OUTCOME_PASSED
               : OUTCOME_UNPROVEN;
}

static bool has_value(const struct result *result)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (isfinite(result->metrics[i].summary.median))
            return true;
    return false;
}

struct evidence tr_run_evidence(const struct results *results)
{
    struct evidence evidence = {results->complete, results->shard.count > 1,
                                .missing = results->missing.count};

    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];

        evidence.measured += result->status == STATUS_OK && (results->dry_run || has_value(result));
        evidence.failed += result->status > STATUS_SKIPPED;
    }
    return evidence;
}
