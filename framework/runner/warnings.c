/* The reasons to doubt a case's number, each with its cure. */
#include "runner/assess.h"

#include "base/memory.h"
#include "stats/shape.h"

#include <math.h>
#include <stdio.h>

/* An empty loop takes one cycle, or two when fetched badly or shared. A multiply takes three.
 */
static const double empty_loop_cycles = 2.6;

static const double most_overhead_share = 0.25, most_relative_width = 0.4;
enum { ENOUGH_PROCESSES = 3, ENOUGH_SAMPLES = 10 };

static void warn_of_work(const struct case_state *the_case)
{
    const struct metric *wall = tr_result_measured(the_case->result, "wall.time");
    const struct metric *unseen = tr_result_metric(the_case->result, "wall", "time");

    if (the_case->unoptimised)
        tr_result_warn(the_case->result, "unoptimised-build",
                       "it was compiled without optimisation",
                       "build with -O2, or in a release configuration");
    if (wall && wall == tr_result_time(the_case->result) && the_case->overhead_share == 0 &&
        wall->summary.p05 < empty_loop_cycles * the_case->cycle)
        tr_result_warn(the_case->result, "optimised-away",
                       "it is about as fast as an empty loop, so the work may be optimised away",
                       "pass its inputs and its result through TARE_KEEP inside the loop");
    if (unseen && unseen->reason)
        tr_result_warn(the_case->result, "too-short", "the clock saw nothing but its own cost",
                       "raise --iterations, or do more between pauses");
    if (the_case->overhead_share > most_overhead_share)
        tr_result_warn(the_case->result, "pausing-dominates",
                       "pausing costs about as much as the work, or more",
                       "prepare the inputs with TARE_LOOP_FRESH");
}

static void warn_of_samples(struct result *result, const struct metric *time, bool in_process)
{
    const struct series *samples = &time->samples;
    char message[160];
    double modes[2];

    if ((samples->processes < ENOUGH_PROCESSES && !in_process) || samples->count < ENOUGH_SAMPLES) {
        snprintf(message, sizeof message, "it has few samples: %zu in %zu process%s",
                 samples->count, samples->processes, samples->processes == 1 ? "" : "es");
        tr_result_warn(result, "few-samples", message, "raise --time, --processes or --samples");
    } else if (tr_two_modes(samples->values, samples->count, modes)) {
        snprintf(message, sizeof message, "its samples have two modes, one %.0f%% above the other",
                 100 * (modes[1] / modes[0] - 1));
        tr_result_warn(result, "two-modes", message,
                       "look for state that changes as it runs, or for other load on the core");
    } else if (time->summary.ci_high - time->summary.ci_low >
               most_relative_width * time->summary.median) {
        tr_result_warn(result, "noisy", "its processes disagree widely",
                       "raise --processes, or compare with `tare diff`, which cancels most noise");
    }
}

static void warn_of_baseline(const struct case_state *the_case)
{
    const struct case_state *baseline =
        tr_program_find(the_case->program, the_case->result->baseline);

    if (baseline && baseline->over)
        tr_result_warn(the_case->result, "unchecked-variant", "its baseline didn't run",
                       "use a baseline that runs on every machine");
    else if (baseline && the_case->checked && !the_case->result->output)
        tr_result_warn(the_case->result, "unchecked-variant",
                       "nothing shows that it agrees with its baseline",
                       "call tare_output in both, after the loop");
}

void tr_warn(struct case_state *the_case)
{
    struct result *result = the_case->result;
    const struct metric *time = tr_result_time(result);

    tr_result_clear_warnings(result);
    if (result->status != STATUS_OK)
        return;
    if (the_case->processes)
        warn_of_work(the_case);
    warn_of_baseline(the_case);
    if (time)
        warn_of_samples(result, time, the_case->program->options->in_process);
}
