/* The reasons to doubt a case's number, each with its cure. */
#include "runner/assess.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "stats/shape.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* An empty loop takes one cycle an iteration, or two if it is badly aligned or shares its core. A
 * loop with one multiply takes three, so the limit lies between. */
static const double empty_loop_cycles = 2.6;

/* In ns, where no probe gave the cycle: few CPUs are slower. */
static const double assumed_cycle = 0.4;

/* A first batch is slow if it takes this many times the usual, and this many ns more. */
static const double slow_start = 5, least_start = 1e6;

static const double most_overhead_share = 0.25, most_relative_width = 0.4, busy_factor = 1.1;
enum { ENOUGH_PROCESSES = 3, ENOUGH_SAMPLES = 10 };

static void warn_of_work(const struct case_state *the_case)
{
    const struct metric *wall = tr_result_measured(the_case->result, "wall.time");
    const struct metric *unseen = tr_result_metric(the_case->result, "wall", "time");

    if (the_case->declared.unoptimised)
        tr_result_warn(the_case->result, "unoptimised-build",
                       "it was compiled without optimisation",
                       "build with -O2, or in a release configuration");
    if (wall && wall == tr_result_time(the_case->result) && the_case->plan.overhead_share == 0 &&
        wall->summary.p05 <
            empty_loop_cycles *
                (the_case->measured.cycle > 0 ? the_case->measured.cycle : assumed_cycle))
        tr_result_warn(the_case->result, "optimised-away",
                       "it is about as fast as an empty loop, so the work may be optimised away",
                       "pass its inputs and its result through TARE_KEEP inside the loop");
    if (unseen && unseen->reason)
        tr_result_warn(the_case->result, "too-short", "the clock saw nothing but its own cost",
                       "raise --iterations, or do more between pauses");
    if (the_case->plan.overhead_share > most_overhead_share)
        tr_result_warn(the_case->result, "pausing-dominates",
                       "pausing costs about as much as the work, or more",
                       "prepare the inputs with TARE_LOOP_FRESH");
}

static void warn_with_figures(struct result *result, const char *id, const char *message,
                              const char *cure)
{
    tr_result_warn(result, id, message, cure);
    result->warnings[result->warning_count - 1].has_figures = true;
}

/* Subnormals, unwritten memory and learned branches each give a steady but unrealistic time. */
static void warn_of_signs(const struct case_state *the_case, const struct metric *time)
{
    const struct measurements *measured = &the_case->measured;
    bool subnormal = 2 * measured->subnormal > measured->processes;
    char message[200];

    for (size_t i = 0; i < measured->long_run_count; i++)
        subnormal |= measured->long_runs[i].subnormal;
    if (subnormal)
        tr_result_warn(
            the_case->result, "subnormals",
            "its loop computes on subnormal numbers, which many CPUs do slowly",
            "start each iteration from realistic values, and make no floats of random bytes");
    if (measured->unwritten) {
        snprintf(message, sizeof message,
                 "it reads %.0f MB that were never written, and so are all one page in the cache",
                 1e-6 * (double)measured->unwritten);
        warn_with_figures(the_case->result, "unwritten-memory", message,
                          "fill the memory before the loop, or take it from tare_buffer");
    }
    if (time && time == the_case->result->metrics && measured->learned > 1) {
        snprintf(message, sizeof message,
                 "the CPU has learned its branches from a repeated input: an early call takes %.3g "
                 "µs, and not %.3g µs",
                 1e-3 * measured->learned * time->summary.median, 1e-3 * time->summary.median);
        warn_with_figures(the_case->result, "learned-input", message,
                          "give each iteration another input, as TARE_LOOP_FRESH does");
    }
}

/* A neighbour that comes and goes gives some processes a trend, but seldom most the same one. */
static int trend_of(const struct measurements *measured, bool quiet)
{
    size_t most = measured->processes - measured->processes / 4, rising = 0;

    for (size_t i = 0; i < measured->long_run_count; i++)
        rising += measured->long_runs[i].rising;
    if (rising >= TR_ENOUGH_LONG_RUNS && rising == measured->long_run_count)
        return 1;
    if (measured->processes < ENOUGH_PROCESSES && !quiet)
        return 0;
    return (measured->rising >= most) - (measured->falling >= most);
}

static bool warn_of_trend(const struct case_state *the_case)
{
    int trend = trend_of(&the_case->measured, the_case->result->quiet);

    if (trend > 0)
        tr_result_warn(the_case->result, "growing",
                       "it gets slower as it runs, so its time depends on how long it ran",
                       "undo each iteration's effect, or prepare its input with TARE_LOOP_FRESH");
    else if (trend < 0)
        tr_result_warn(the_case->result, "warming-up", "it is still getting faster as it runs",
                       "raise --time, or warm it up before the loop");
    return trend != 0;
}

static void warn_of_queue(const struct case_state *the_case)
{
    if (the_case->measured.long_run_count && the_case->measured.long_runs->busy)
        tr_result_warn(the_case->result, "work-left",
                       "its other threads were still busy after the loop, so any work that was "
                       "queued for them is not in its time",
                       "wait for the work inside the loop, or bound the queue");
}

/* A wide spread gets no warning if a trend or a rare cost explains it. Nor does it if the case
 * never had a quiet core, since the run reports a busy machine once for all cases. */
static void warn_of_samples(const struct case_state *the_case, const struct metric *time)
{
    struct result *result = the_case->result;
    const struct series *samples = &time->samples;
    bool trends = warn_of_trend(the_case);
    char message[160];
    double modes[2];

    if (samples->processes == the_case->measured.processes &&
        ((samples->processes < ENOUGH_PROCESSES && !the_case->program->options->in_process) ||
         samples->count < ENOUGH_SAMPLES)) {
        snprintf(message, sizeof message, "it has few %s: %zu sample%s in %zu process%s",
                 samples->count < ENOUGH_SAMPLES ? "samples" : "processes", samples->count,
                 samples->count == 1 ? "" : "s", samples->processes,
                 samples->processes == 1 ? "" : "es");
        tr_result_warn(result, "few-samples", message, "raise --time, --processes or --samples");
    } else if (trends || isfinite(time->amortised) || tr_is_disturbed(the_case) ||
               samples->processes < ENOUGH_PROCESSES) {
        return;
    } else if (tr_two_modes(samples->values, samples->count, modes) && modes[0] > 0) {
        snprintf(message, sizeof message, "its samples have two modes, one %.0f%% above the other",
                 100 * (modes[1] / modes[0] - 1));
        tr_result_warn(result, "two-modes", message,
                       result->quiet ? "look for state that changes as it runs, or for luck in its "
                                       "addresses or shared caches"
                                     : "look for state that changes as it runs, or for other load "
                                       "on the core");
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

static void warn_of_clash(const struct case_state *the_case)
{
    TR_AUTOFREE char *message =
        tr_format("it can't run beside what it is compared with (%.*s), so they took "
                  "turns as whole processes, which cancels less noise",
                  (int)strcspn(the_case->clash, "\n"), the_case->clash);

    tr_result_warn(the_case->result, "clash", message,
                   "give each process a file or port of its own");
}

/* Calibration makes batches long enough for the clock, so only given iterations can be too few. */
static bool is_mostly_clock(const struct case_state *the_case, const struct metric *time)
{
    return tr_case_iterations(the_case) && tr_same(time->instrument, "wall") &&
           time->summary.median * (double)the_case->result->iterations < the_case->plan.least_batch;
}

/* A case that sets its own iterations may be meant to time a first call, but tare discards the
 * first batch as a warm-up. */
static void warn_of_first_batch(const struct case_state *the_case)
{
    const struct metric *wall = tr_result_measured(the_case->result, "wall.time");
    double usual = wall ? wall->summary.median * (double)the_case->result->iterations : NAN;
    char message[160];

    if (!the_case->declared.iterations || tr_runs_once(the_case) || !(usual > 0) ||
        !(the_case->plan.first_batch > slow_start * usual + least_start))
        return;
    snprintf(message, sizeof message,
             "its first batch took %.0f times as long as the rest, and is not in its time",
             the_case->plan.first_batch / usual);
    tr_result_warn(the_case->result, "slow-first-batch", message, "to time a first use, set .once");
}

/* A command that is bound by one CPU takes longer than its CPU time only if it waited for a CPU. */
static void warn_of_command(const struct case_state *the_case, const struct metric *time)
{
    const struct metric *cpu = tr_result_measured(the_case->result, "rusage.cpu-time");

    if (!time && the_case->measured.processes)
        tr_result_warn(the_case->result, "too-short", "it takes no longer than its shell's start",
                       "give it more work, or write it so that it needs no shell");
    else if (time && cpu && !the_case->apart &&
             time->summary.median > busy_factor * cpu->summary.median)
        tr_result_warn(the_case->result, "waited-for-cpu",
                       "other processes had its CPU for some of its time",
                       "go by its cpu-time, or stop the other work");
    else if (time)
        warn_of_samples(the_case, time);
}

void tr_warn(struct case_state *the_case)
{
    struct result *result = the_case->result;
    const struct metric *time = tr_result_time(result);

    tr_result_clear_warnings(result);
    if (result->status != STATUS_OK)
        return;
    if (the_case->declared.command) {
        warn_of_command(the_case, time);
        return;
    }
    if (the_case->measured.processes)
        warn_of_work(the_case);
    warn_of_signs(the_case, time);
    warn_of_first_batch(the_case);
    warn_of_queue(the_case);
    warn_of_baseline(the_case);
    if (the_case->clash)
        warn_of_clash(the_case);
    if (time && is_mostly_clock(the_case, time))
        tr_result_warn(result, "clock-dominates",
                       "its batches are so short that reading the clock distorts its time",
                       "raise its iterations until a batch takes 10 µs, or leave them to tare");
    if (time)
        warn_of_samples(the_case, time);
}
