/* Turns one case's two results into rows with verdicts. */
#include "tool/compare/judge.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "tool/compare/allowance.h"
#include "tool/compare/costs.h"

#include <math.h>
#include <string.h>

static const double paired_time_threshold = 0.02, stored_time_threshold = 0.05,
                    count_threshold = 0.01;

/* Instruction counts within this of each other count as the same. */
static const double same_instructions = 0.002;

static enum verdict direction(bool rose, enum tare_better better)
{
    if (better == TARE_NEITHER)
        return VERDICT_INCONCLUSIVE;
    return rose == (better == TARE_LOWER) ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

enum verdict tr_verdict(struct interval ratio, double threshold, enum tare_better better)
{
    if (ratio.low > 1 && ratio.estimate > 1 + threshold)
        return direction(true, better);
    if (ratio.high < 1 && ratio.estimate < 1 - threshold)
        return direction(false, better);
    if (ratio.low >= 1 - threshold && ratio.high <= 1 + threshold)
        return VERDICT_UNCHANGED;
    return VERDICT_INCONCLUSIVE;
}

bool tr_is_settled(const struct change *change)
{
    if (change->advisory || change->verdict == VERDICT_UNCHANGED)
        return true;
    if (isnan(change->ratio.estimate))
        return change->verdict != VERDICT_INCONCLUSIVE;
    return change->ratio.low > 1 + change->threshold || change->ratio.high < 1 - change->threshold;
}

double tr_default_threshold(bool timed, bool paired)
{
    return !timed ? count_threshold : paired ? paired_time_threshold : stored_time_threshold;
}

static bool both_have(const struct case_sides *sides, const char *metric)
{
    return tr_result_measured(sides->before, metric) && tr_result_measured(sides->after, metric);
}

static void add_gating_metrics(const struct rules *rules, const struct case_sides *sides,
                               struct strings *metrics)
{
    static const char instructions[] = "callgrind.instructions";

    if (rules->metrics.count == 0) {
        tr_strings_add(metrics, both_have(sides, "manual.time") ? "manual.time" : "wall.time");
        if (sides->counted || both_have(sides, instructions))
            tr_strings_add(metrics, instructions);
    }
    tr_rules_metrics(rules, sides->after->name, metrics);
}

size_t tr_count_intervals(const struct rules *rules, const struct case_sides *sides)
{
    struct strings metrics = {0};
    size_t count = 0;

    if (sides->before && sides->after)
        add_gating_metrics(rules, sides, &metrics);
    for (size_t i = 0; i < metrics.count; i++)
        count += sides->paired || both_have(sides, metrics.items[i]);
    tr_strings_free(&metrics);
    return count;
}

TARE_PRINTF_(2, 3) static void remark(struct change *change, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = tr_vformat(format, args);
    va_end(args);

    char *joined =
        tr_format("%s%s%s", change->note ? change->note : "", change->note ? "; " : "", text);

    free(change->note);
    free(text);
    change->note = joined;
}

static void judge_from_zero(struct change *change, struct interval difference)
{
    if (difference.low == 0 && difference.high == 0) {
        change->ratio = (struct interval){1, 1, 1};
        change->verdict = VERDICT_UNCHANGED;
        return;
    }
    if (difference.low > 0 || difference.high < 0)
        change->verdict = direction(difference.low > 0, change->better);
    remark(change, "it was 0, so there is no ratio");
}

static void remark_on_instructions(struct change *change, const struct case_sides *sides)
{
    static const char *const counts[] = {"callgrind.instructions", "perf.instructions",
                                         "kperf.instructions"};

    for (size_t i = 0; i < TR_COUNT(counts); i++) {
        const struct metric *before = tr_result_measured(sides->before, counts[i]);
        const struct metric *after = tr_result_measured(sides->after, counts[i]);

        if (!before || !after)
            continue;
        if (fabs(tr_metric_cost(after) / tr_metric_cost(before) - 1) <= same_instructions)
            remark(change, "time moved but the instruction count didn't: suspect layout, caches or "
                           "the machine");
        return;
    }
}

/* On a quiet core, that is the program's own doing, as with an unlucky hash seed. */
static void remark_on_slow_processes(struct change *change, const struct result *result,
                                     const char *side)
{
    const double far = 1.5;
    const struct metric *time = tr_result_time(result);
    double *medians = time ? tr_series_medians(&time->samples) : NULL;
    size_t slow = 0;

    for (size_t i = 0; time && i < time->samples.processes; i++)
        slow += medians[i] > far * time->summary.median;
    if (slow > 1)
        remark(change, "%zu of the %s side's %zu processes took over %g times its median", slow,
               side, time->samples.processes, far);
    free(medians);
}

static void remark_on_time(struct change *change, const struct case_sides *sides)
{
    bool moved = change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_IMPROVED;
    bool doubtful = change->verdict == VERDICT_INCONCLUSIVE && !sides->paired;
    const struct result *quiet = doubtful ? tr_quieter(sides->before, sides->after) : NULL;
    double drift = doubtful ? tr_drift(sides->before, sides->after) : NAN;

    if (moved)
        remark_on_instructions(change, sides);
    if (quiet)
        remark(change, "only the %s side had a quiet core", quiet == sides->after ? "new" : "old");
    else if (drift > change->threshold)
        remark(change,
               change->quiet ? "the clock rate changed by %.0f%%"
                             : "the machine's speed drifted by %.0f%%",
               100 * drift);
    if (change->quiet && change->verdict != VERDICT_UNCHANGED) {
        remark_on_slow_processes(change, sides->before, "old");
        remark_on_slow_processes(change, sides->after, "new");
    }
    if (change->verdict == VERDICT_IMPROVED && tr_result_warns(sides->after, "optimised-away"))
        remark(change,
               "the new side is about as fast as an empty loop: was the work optimised away?");
    if (tr_result_warns(sides->before, "growing") || tr_result_warns(sides->after, "growing"))
        remark(change, "it gets slower as it runs, so its time depends on how long it ran");
}

static double two_digits(uint64_t count)
{
    double scale = pow(10, fmax(floor(log10((double)count)) - 1, 0));

    return round((double)count / scale) * scale;
}

static void remark_on_rare_cost(struct change *change, const struct metric *before,
                                const struct metric *after, bool compared)
{
    const struct metric *rare = isfinite(after->amortised) ? after : before;
    const char *who = !isfinite(rare->amortised)     ? "a side has"
                      : !isfinite(before->amortised) ? "the new side has"
                      : !isfinite(after->amortised)  ? "the old side has"
                                                     : "both sides have";
    char *when = isfinite(rare->amortised) && rare->period
                     ? tr_format("about every %.0f iterations", two_digits(rare->period))
                     : tr_copy("in only some batches");

    remark(change, "%s a cost that comes %s, %s", who, when,
           compared ? "and the values include it"
                    : "which the other run didn't look far enough to see");
    free(when);
}

static void judge_values(struct change *change, const struct rules *rules,
                         const struct case_sides *sides, const struct metric *before,
                         const struct metric *after)
{
    double limit = tr_rules_limit(rules, change->name, change->metric);
    bool timed = tr_is_timed(after->unit) || after->estimated;
    struct costs costs = tr_compare_costs(sides, before, after, timed);
    struct estimate estimate = costs.estimate;

    change->old_value = costs.before;
    change->new_value = costs.after;
    change->amortised = costs.amortised;
    change->quiet = timed && tr_both_quiet(sides->before, sides->after);
    change->threshold = isfinite(limit) ? limit : tr_default_threshold(timed, sides->paired);
    change->advisory = isinf(limit) || change->better == TARE_NEITHER;
    change->pairs = sides->paired ? after->samples.processes : 0;
    change->ratio = estimate.ratio;
    change->verdict = tr_verdict(estimate.ratio, change->threshold, change->better);
    if (isnan(estimate.ratio.estimate))
        judge_from_zero(change, estimate.difference);
    else if (isnan(estimate.ratio.low))
        remark(change, "one process a side gives no interval");
    else if (change->verdict == VERDICT_INCONCLUSIVE && change->better != TARE_NEITHER)
        change->detectable =
            fmax(change->threshold, estimate.ratio.low > 0
                                        ? sqrt(estimate.ratio.high / estimate.ratio.low) - 1
                                        : (estimate.ratio.high - estimate.ratio.low) / 2);
    if (change->better == TARE_NEITHER)
        remark(change, "it has no direction, so it can't gate");
    if (costs.amortised || isfinite(before->amortised) || isfinite(after->amortised))
        remark_on_rare_cost(change, before, after, costs.amortised);
    if (tr_result_warns(sides->after, "short-batches"))
        remark(change, "its iterations make batches too short to look for rare costs in");
    if (timed)
        remark_on_time(change, sides);
}

static const char *why_unmeasured(const struct result *result, const char *full_name)
{
    char *name = tr_copy(full_name), *instrument = strsep(&name, ".");
    const struct metric *metric = tr_result_metric(result, instrument, name);

    free(instrument);
    return metric && metric->reason ? metric->reason : "it was not measured";
}

static void judge_metric(struct comparison *comparison, const struct rules *rules,
                         const struct case_sides *sides, const char *name)
{
    const struct metric *before = tr_result_measured(sides->before, name);
    const struct metric *after = tr_result_measured(sides->after, name);

    if (!before && !after)
        return;

    struct change *change =
        tr_comparison_add(comparison, sides->after->name, name, VERDICT_INCONCLUSIVE);

    change->unit = tr_copy((after ? after : before)->unit);
    change->better = (after ? after : before)->better;
    change->old_value = before ? before->summary.median : NAN;
    change->new_value = after ? after->summary.median : NAN;
    if (!after) {
        change->verdict = VERDICT_FAILED;
        change->fails = true;
        remark(change, "the new side lacks it: %s", why_unmeasured(sides->after, name));
    } else if (!before) {
        change->verdict = VERDICT_ADDED;
        remark(change, "the old side lacks it: %s", why_unmeasured(sides->before, name));
    } else if (!tr_same(before->unit, after->unit)) {
        change->old_value = NAN;
        remark(change, "its unit changed from '%s' to '%s'", before->unit, after->unit);
    } else {
        judge_values(change, rules, sides, before, after);
    }
}

static void add_unmatched(struct comparison *comparison, const struct result *result,
                          enum verdict verdict)
{
    const struct metric *time = result->status == STATUS_OK ? tr_result_time(result) : NULL;
    struct change *change = tr_comparison_add(comparison, result->name, "wall.time", verdict);

    if (time) {
        change->unit = tr_copy(time->unit);
        change->better = time->better;
        *(verdict == VERDICT_ADDED ? &change->new_value : &change->old_value) =
            time->summary.median;
    }
}

/* A failure on the old side alone doesn't fail the gate, or no commit could ever mend it. */
static void add_unmeasured(struct comparison *comparison, const struct result *result, bool is_new)
{
    bool skipped = result->status == STATUS_SKIPPED;
    struct change *change = tr_comparison_add(comparison, result->name, "wall.time",
                                              skipped ? VERDICT_SKIPPED : VERDICT_FAILED);

    change->fails = is_new && !skipped;
    remark(change, "%s on the %s side: %s", tr_status_names[result->status], is_new ? "new" : "old",
           result->reason ? result->reason : "no reason was given");
}

static void add_rows(struct comparison *comparison, const struct rules *rules,
                     const struct case_sides *sides)
{
    const struct result *before = sides->before, *after = sides->after;
    struct strings metrics = {0};
    size_t first = comparison->change_count;

    if (after && after->status > STATUS_SKIPPED) {
        add_unmeasured(comparison, after, true);
    } else if (!before || !after) {
        if (before || after)
            add_unmatched(comparison, after ? after : before,
                          after ? VERDICT_ADDED : VERDICT_REMOVED);
    } else if (before->status != STATUS_OK || after->status != STATUS_OK) {
        add_unmeasured(comparison, before->status > after->status ? before : after,
                       before->status <= after->status);
    } else {
        add_gating_metrics(rules, sides, &metrics);
        for (size_t i = 0; i < metrics.count; i++)
            judge_metric(comparison, rules, sides, metrics.items[i]);
        if (comparison->change_count == first)
            remark(tr_comparison_add(comparison, after->name, metrics.items[0], VERDICT_SKIPPED),
                   "neither side has it: %s", why_unmeasured(after, metrics.items[0]));
    }
    tr_strings_free(&metrics);
}

void tr_judge_case(struct comparison *comparison, const struct rules *rules,
                   const struct case_sides *sides)
{
    size_t first = comparison->change_count;

    add_rows(comparison, rules, sides);
    for (size_t i = first; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];

        change->fails |= !change->advisory &&
                         (change->verdict == VERDICT_REGRESSED ||
                          tr_strings_has(&rules->fail_on, tr_verdict_names[change->verdict]));
    }
    if (sides->output_change) {
        comparison->changes[first].output_changed = true;
        comparison->changes[first].fails |= tr_strings_has(&rules->fail_on, "output-changed");
        remark(&comparison->changes[first], "%s", sides->output_change);
    }
}
