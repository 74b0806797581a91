/* --loop: long batches with no probes, checks or statistics between them. */
#include "main/loop_only.h"

#include "main/command.h"
#include "os/interrupt.h"
#include "runner/worker.h"

#include <inttypes.h>
#include <math.h>

static const double batch_seconds = 0.02, loop_share = 0.98;

static uint64_t run_batches(struct worker *worker, double seconds)
{
    const struct run_options *options = worker->the_case->program->options;
    double end = tr_now(options) + seconds;
    uint64_t done = 0;
    struct batch batch;

    for (uint64_t size = 1; tr_now(options) < end && tr_worker_run(worker, size, false, &batch);) {
        done += size;
        size *= batch.real < batch_seconds && size < UINT32_MAX ? 2 : 1;
    }
    return done;
}

int tr_loop_only(struct program *program, double seconds)
{
    if (program->results.case_count != 1)
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "--loop runs one case, and %zu match\n  pick it with --filter",
                               program->results.case_count);

    struct worker worker = {.the_case = program->cases, .task.purpose = FOR_PROFILE};
    double start = tr_now(program->options);

    tr_worker_open(&worker);

    double setup = tr_now(program->options) - start;
    uint64_t iterations = run_batches(&worker, seconds);
    const char *name = program->results.cases[0].name;
    int code = tr_worker_finish(&worker) ? EXIT_PASSED : EXIT_UNPROVEN;

    if (tr_interrupted())
        code = TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted");
    else if (code != EXIT_PASSED)
        tr_say("%s %s: %s", name, tr_status_names[worker.status], worker.reason);
    else
        tr_say("%s ran %" PRIu64 " iterations", name, iterations);
    if (code == EXIT_PASSED && setup > (1 - loop_share) / 2 * seconds)
        tr_say("its set-up took %.3g s\n  leave that out with: perf record --delay %.0f", setup,
               ceil(1500 * setup) + 20);
    tr_worker_free(&worker);
    return code;
}
