/* Checks cases for overruns, and variants for wrong answers. */
#include "runner/check.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/worker.h"

#include <inttypes.h>

void tr_note_input(const struct worker *worker)
{
    struct result *result = worker->the_case->result;

    free(result->input);
    result->input = worker->report.input ? tr_format("%016" PRIx64, worker->report.input) : NULL;
}

bool tr_check(struct case_state *the_case, struct outputs *outputs)
{
    struct worker worker = {.the_case = the_case,
                            .task.purpose = outputs ? FOR_OUTPUT : FOR_DIGEST};

    if (the_case->over || tr_interrupted())
        return false;
    tr_worker_open(&worker);
    tr_worker_run(&worker, 1, false, NULL);

    bool ok = tr_worker_finish(&worker) && !tr_interrupted();

    if (!ok && tr_forgives(the_case, worker.status)) {
        tr_worker_free(&worker);
        return tr_check(the_case, outputs);
    }
    if (ok) {
        free(the_case->result->output);
        the_case->result->output = tr_outputs_digest(&worker.report.outputs);
        tr_note_input(&worker);
        the_case->checked = the_case->changed = true;
    } else if (worker.status != STATUS_OK && !tr_interrupted()) {
        tr_case_end(the_case, worker.status, worker.reason);
    }
    if (ok && outputs) {
        *outputs = worker.report.outputs;
        worker.report.outputs = (struct outputs){0};
    }
    tr_worker_free(&worker);
    return ok;
}

void tr_check_variant(struct case_state *variant, const struct outputs *outputs,
                      const struct case_state *baseline, const struct outputs *reference)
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
    tr_case_end(variant, STATUS_FAILED, error.text);
}
