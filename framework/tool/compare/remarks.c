/* Finds what may explain a row, or cast doubt on it. */
#include "tool/compare/remarks.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "tool/compare/estimate.h"

#include <math.h>

/* Instruction counts are the same within `same_instructions`, and have changed beyond
 * `other_instructions`. */
static const double same_instructions = 0.002, other_instructions = 0.01;

static void remark_on_instructions(struct change *change, const struct case_sides *sides)
{
    static const char *const counts[] = {"callgrind.instructions", "perf.instructions",
                                         "kperf.instructions"};

    for (size_t i = 0; i < TR_COUNT(counts); i++) {
        const struct metric *before = tr_result_measured(sides->before, counts[i]);
        const struct metric *after = tr_result_measured(sides->after, counts[i]);

        if (!before || !after)
            continue;

        double count = tr_metric_cost(after) / tr_metric_cost(before) - 1;
        double time = (change->better == TARE_HIGHER ? -1 : 1) * (change->ratio.estimate - 1);

        if (fabs(count) > other_instructions && count * time < 0 && fabs(time) > change->threshold)
            tr_remark(change,
                      "the time %s while the instruction count %s by %.0f%%: instructions "
                      "differ in cost, so their count can't settle this",
                      time > 0 ? "rose" : "fell", time > 0 ? "fell" : "rose", 100 * fabs(count));
        else if (fabs(count) <= same_instructions && tr_has_moved(change))
            tr_remark(change,
                      "time moved but the instruction count didn't: suspect layout, caches or "
                      "the machine");
        return;
    }
}

/* On a quiet core, a few slow processes are the program's own doing, as with an unlucky hash
 * seed. */
static void remark_on_slow_processes(struct change *change, const struct result *result,
                                     const char *side)
{
    const double far = 1.5;
    const struct metric *time = tr_result_time(result);
    TR_AUTOFREE double *medians = time ? tr_series_medians(&time->samples) : NULL;
    size_t slow = 0;

    for (size_t i = 0; time && i < time->samples.processes; i++)
        slow += medians[i] > far * time->summary.median;
    if (slow > 1)
        tr_remark(change, "%zu of the %s side's %zu processes took over %g times its median", slow,
                  side, time->samples.processes, far);
}

/* Why two stored runs could not be compared like with like. */
static void remark_on_machine(struct change *change, const struct result *before,
                              const struct result *after)
{
    double drift = expm1(fabs(tr_drift(before, after)));

    if (before->quiet != after->quiet)
        tr_remark(change, "only the %s side had a quiet core", after->quiet ? "new" : "old");
    else if (drift > change->threshold)
        tr_remark(change,
                  change->quiet ? "the clock rate changed by %.0f%%"
                                : "the machine's speed drifted by %.0f%%",
                  100 * drift);
}

static void remark_on_sign(struct change *change, const struct case_sides *sides, const char *id,
                           const char *what)
{
    bool after = tr_result_warns(sides->after, id);

    if (tr_has_moved(change) && after != tr_result_warns(sides->before, id))
        tr_remark(change, "only the %s side %s", after ? "new" : "old", what);
}

static void remark_on_time(struct change *change, const struct case_sides *sides, bool matched)
{
    if (change->kind != KIND_NOISY_COUNT)
        remark_on_instructions(change, sides);
    if (!sides->paired && !matched && change->verdict == VERDICT_INCONCLUSIVE)
        remark_on_machine(change, sides->before, sides->after);
    if (change->quiet && change->verdict != VERDICT_UNCHANGED) {
        remark_on_slow_processes(change, sides->before, "old");
        remark_on_slow_processes(change, sides->after, "new");
    }
    if (change->verdict == VERDICT_IMPROVED && tr_result_warns(sides->after, "optimised-away"))
        tr_remark(change,
                  "the new side is about as fast as an empty loop: was the work optimised away?");
    remark_on_sign(change, sides, "subnormals", "computes on subnormals");
    remark_on_sign(change, sides, "unwritten-memory", "reads memory that was never written");
    if (tr_result_warns(sides->before, "growing") || tr_result_warns(sides->after, "growing"))
        tr_remark(change, "it gets slower as it runs, so its time depends on how long it ran");
}

static void remark_on_whole_cost(struct change *change, const struct metric *before,
                                 const struct metric *after)
{
    bool old_has = isfinite(before->amortised), new_has = isfinite(after->amortised);
    const struct metric *shown = new_has ? after : before;

    if (!old_has && !new_has) {
        tr_remark(change,
                  "its long runs and its short processes disagree, so the row uses the long runs");
        return;
    }
    tr_remark(change, "on %s a long run costs %s than the first iterations do, %s",
              old_has && new_has ? "both sides"
              : new_has          ? "the new side"
                                 : "the old side",
              tr_has_rare_cost(shown) ? "more" : "less",
              change->amortised ? "so the row uses the long runs"
                                : "and the other side had no long run");
}

/* A stored run's change is of trimmed means, which can part from the medians. */
static void remark_on_medians(struct change *change)
{
    double shown = change->new_value / change->old_value - 1, estimate = change->ratio.estimate - 1;

    if (change->old_value > 0 && shown * estimate < 0 &&
        fabs(shown - estimate) > change->threshold / 5)
        tr_remark(change,
                  "the medians moved the other way: the change is of the processes' trimmed means");
}

void tr_add_remarks(struct change *change, const struct case_sides *sides,
                    const struct metric *before, const struct metric *after,
                    const struct estimate *estimate)
{
    if (change->better == TARE_NEITHER)
        tr_remark(change, "it has no direction, so it can't gate");
    else if (before->better != after->better && before->better != TARE_NEITHER)
        tr_remark(change, "the new side changed its direction, and the old one counts");
    if (change->amortised || tr_has_rare_cost(before) || tr_has_rare_cost(after))
        remark_on_whole_cost(change, before, after);
    if (tr_result_warns(sides->after, "clock-dominates"))
        tr_remark(change, "its iterations make batches so short that the clock distorts its time");
    if (tr_result_warns(sides->after, "work-left"))
        tr_remark(change, "its other threads were still busy after the loop, so work that was "
                          "queued is not compared");
    if (tr_result_warns(sides->after, "slow-first-batch"))
        tr_remark(change, "its first batch is far slower than the rest, and is not compared");
    if (sides->paired && tr_result_warns(sides->after, "clash"))
        tr_remark(change,
                  "the sides can't run at once, as with a shared file or port, so they took "
                  "turns as whole processes, which cancels less noise");
    remark_on_medians(change);
    if (estimate->scattered && change->verdict == VERDICT_INCONCLUSIVE)
        tr_remark(change, "its time varies widely in one state of the core, as when other programs "
                          "use the shared cache");
    if (!sides->paired && !estimate->matched && tr_has_states(sides->before, before) &&
        tr_has_states(sides->after, after))
        tr_remark(change, "the runs met too few states of the machine in common");
    if (tr_is_noisy(change->kind))
        remark_on_time(change, sides, estimate->matched);
}
