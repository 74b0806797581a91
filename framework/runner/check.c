/* Checks cases for overruns, and variants for wrong answers. */
#include "runner/check.h"

#include "runner/sitting.h"
#include "support/interrupt.h"
#include "support/memory.h"

#include <inttypes.h>

bool tr_check(struct subject *subject, struct outputs *outputs)
{
    struct sitting sitting = {.subject = subject, .purpose = outputs ? FOR_OUTPUT : FOR_DIGEST};

    if (subject->over || tr_interrupted())
        return false;
    tr_sitting_open(&sitting);
    tr_sitting_run(&sitting, 1, false, NULL);

    bool ok = tr_sitting_finish(&sitting);

    if (ok) {
        free(subject->result->output);
        subject->result->output = tr_outputs_digest(&sitting.outputs);
        subject->checked = subject->changed = true;
    } else if (sitting.status != STATUS_OK) {
        tr_subject_end(subject, sitting.status, sitting.reason);
    }
    if (ok && outputs) {
        *outputs = sitting.outputs;
        sitting.outputs = (struct outputs){0};
    }
    tr_sitting_free(&sitting);
    return ok;
}

void tr_check_variant(struct subject *variant, const struct outputs *outputs,
                      const struct subject *baseline, const struct outputs *reference)
{
    const struct result *base = baseline->result;
    struct error error;

    if (baseline->over && base->status == STATUS_SKIPPED)
        return;
    if (baseline->over)
        tr_error_set(&error, "it can't be checked, as its baseline %s didn't run through",
                     base->name);
    else if (!tr_outputs_agree(reference, outputs, &error))
        tr_error_set(&error, "its output differs from %s's %s (seed %" PRIu64 ")", base->name,
                     error.text, variant->program->options->seed);
    else
        return;
    tr_subject_end(variant, STATUS_FAILED, error.text);
}
