/* The reasons to doubt a case's number, each with its cure. */
#include "runner/assess.h"

#include "stats/shape.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>

/* An empty loop takes one cycle, or two when fetched badly or shared. A multiply takes three.
 */
static const double empty_loop_cycles = 2.6;

static const double most_overhead_share = 0.25, most_relative_width = 0.4;
enum { ENOUGH_PROCESSES = 3, ENOUGH_SAMPLES = 10 };

static void warn_of_work(const struct subject *subject)
{
    const struct metric *wall = tr_result_measured(subject->result, "wall.time");
    const struct metric *unseen = tr_result_metric(subject->result, "wall", "time");

    if (subject->unoptimised)
        tr_result_warn(subject->result, "unoptimised-build", "it was compiled without optimisation",
                       "build with -O2, or in a release configuration");
    if (wall && wall == tr_result_time(subject->result) && subject->overhead_share == 0 &&
        wall->summary.p05 < empty_loop_cycles * subject->cycle)
        tr_result_warn(subject->result, "optimised-away",
                       "it is about as fast as an empty loop, so the work may be optimised away",
                       "pass its inputs and its result through TARE_KEEP inside the loop");
    if (unseen && unseen->reason)
        tr_result_warn(subject->result, "too-short", "the clock saw nothing but its own cost",
                       "raise --iterations, or do more between pauses");
    if (subject->overhead_share > most_overhead_share)
        tr_result_warn(subject->result, "pausing-dominates",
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

static void warn_of_baseline(const struct subject *subject)
{
    const struct subject *baseline = tr_program_find(subject->program, subject->result->baseline);

    if (baseline && baseline->over)
        tr_result_warn(subject->result, "unchecked-variant", "its baseline didn't run",
                       "use a baseline that runs on every machine");
    else if (baseline && subject->checked && !subject->result->output)
        tr_result_warn(subject->result, "unchecked-variant",
                       "nothing shows that it agrees with its baseline",
                       "call tare_output in both, after the loop");
}

void tr_warn(struct subject *subject)
{
    struct result *result = subject->result;
    const struct metric *time = tr_result_time(result);

    while (result->warning_count) {
        struct warning *old = &result->warnings[--result->warning_count];

        free(old->id);
        free(old->message);
        free(old->cure);
    }
    if (result->status != STATUS_OK)
        return;
    if (subject->processes)
        warn_of_work(subject);
    warn_of_baseline(subject);
    if (time)
        warn_of_samples(result, time, subject->program->options->in_process);
}
