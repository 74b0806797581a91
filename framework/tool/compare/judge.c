/* Turns one case's two results into rows with verdicts. */
#include "tool/compare/judge.h"

#include "base/memory.h"
#include "results/amortise.h"
#include "tool/compare/costs.h"
#include "tool/compare/parts.h"
#include "tool/compare/remarks.h"

#include <math.h>

static const double paired_time_threshold = 0.02, stored_time_threshold = 0.05,
                    count_threshold = 0.01;

/* For a time of single iterations, which rests on far fewer of them than a mean does. */
static const double single_time_threshold = 0.25;

static const char tail[] = "latency.p99"; /* gates by default, if the case has it */

/* With too few processes for an interval, a change by this factor is still taken as real. */
static const double plain_factor = 4;
enum { FEW_PROCESSES = 5 };

/* Amounts of bytes or items within this of each other count as the same. */
static const double same_amount = 0.001;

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

double tr_default_threshold(enum metric_kind kind, bool paired)
{
    return !tr_is_noisy(kind) ? count_threshold
           : paired           ? paired_time_threshold
                              : stored_time_threshold;
}

static bool both_have(const struct case_sides *sides, const char *metric)
{
    return tr_result_measured(sides->before, metric) && tr_result_measured(sides->after, metric);
}

/* The new side's clock if the old side has it too, or else the wall clock. */
static void add_clock(const struct case_sides *sides, struct strings *metrics)
{
    const struct metric *time = tr_result_time(sides->after);
    TR_AUTOFREE char *name = time ? tr_format("%s.%s", time->instrument, time->name) : NULL;

    tr_strings_add(metrics, name && both_have(sides, name) ? name : "wall.time");
}

static void add_gating_metrics(const struct rules *rules, const struct case_sides *sides,
                               struct strings *metrics)
{
    static const char instructions[] = "callgrind.instructions";

    if (rules->metrics.count == 0) {
        tr_strings_merge(metrics, &sides->after->gates);
        if (!metrics->count)
            add_clock(sides, metrics);
        tr_strings_merge(metrics, &sides->before->gates);
        if (sides->counted || both_have(sides, instructions))
            tr_strings_add(metrics, instructions);
        if (tr_result_named(sides->after, tail))
            tr_strings_add(metrics, tail);
    }
    tr_rules_metrics(rules, sides->name, metrics);
}

size_t tr_count_intervals(const struct rules *rules, const struct case_sides *sides)
{
    TR_AUTO(strings) metrics = {0};
    size_t count = 0;

    if (sides->before && sides->after)
        add_gating_metrics(rules, sides, &metrics);
    for (size_t i = 0; i < metrics.count; i++)
        count += sides->paired || both_have(sides, metrics.items[i]);
    return count;
}

static void judge_from_zero(struct change *change, struct interval difference)
{
    if (difference.low == 0 && difference.high == 0) {
        change->ratio = (struct interval){1, 1, 1};
        change->verdict = VERDICT_UNCHANGED;
        return;
    }
    if (difference.low > 0 || difference.high < 0 ||
        (isnan(difference.low) && fabs(difference.estimate) > 0))
        change->verdict = direction(difference.estimate > 0, change->better);
    tr_remark(change, "it was 0, so there is no ratio");
}

/* From the least of its processes' medians to the greatest. */
static struct interval extent_of(const struct metric *metric)
{
    TR_AUTOFREE double *medians = tr_series_medians(&metric->samples);
    double middle = metric->summary.median;
    struct interval extent = {middle, middle, middle};

    for (size_t i = 0; i < metric->samples.processes; i++)
        extent = tr_widen_to(extent, medians[i]);
    return extent;
}

static bool is_plain(const struct change *change, const struct metric *before,
                     const struct metric *after)
{
    struct interval a = extent_of(before), b = extent_of(after);
    double least = b.low / a.high, most = b.high / a.low;

    if (a.low < 0 || b.low < 0 ||
        (before->samples.processes > FEW_PROCESSES && after->samples.processes > FEW_PROCESSES))
        return false;
    return change->ratio.estimate > 1 ? least >= plain_factor && least > 1 + change->threshold
                                      : most <= 1 / plain_factor && most < 1 - change->threshold;
}

/* A change by this much, either way, would have put the interval clear of 1. */
static double detectable(struct interval ratio)
{
    if (ratio.low > 0)
        return fmax(ratio.estimate / ratio.low - 1, 1 - ratio.estimate / ratio.high);
    return fmax((ratio.high - ratio.low) / 2, fabs(ratio.estimate - 1));
}

static void judge_doubt(struct change *change, const struct metric *before,
                        const struct metric *after)
{
    if (change->better != TARE_NEITHER && is_plain(change, before, after)) {
        change->verdict = direction(change->ratio.estimate > 1, change->better);
        change->ratio.low = change->ratio.high = NAN;
        tr_remark(change, "there are too few processes for an interval, but the change is plain");
    } else if (isnan(change->ratio.low)) {
        tr_remark(change, "one process a side gives no interval");
    } else if (change->better != TARE_NEITHER) {
        change->detectable = fmax(change->threshold, detectable(change->ratio));
    }
}

/* A ratio from paired or matched processes is steadier than that of the two medians. So the new
 * value that is shown is the old one times that ratio. */
static double new_value_of(const struct costs *costs, bool paired)
{
    const double rounding = 0.001;
    double value = costs->before * costs->estimate.ratio.estimate;

    return (paired || costs->estimate.from_pairs) && costs->before > 0 &&
                   fabs(value / costs->after - 1) > rounding
               ? value
               : costs->after;
}

/* The work in one iteration. An imported case declares none, so its rate and time give it. */
static double work_of(const struct result *result, const struct metric *rate)
{
    double declared = tr_same(rate->name, "bytes-per-second")   ? result->bytes
                      : tr_same(rate->name, "items-per-second") ? result->items
                                                                : 0;

    return declared > 0 ? declared
                        : 1e-9 * rate->summary.median * tr_result_time(result)->summary.median;
}

/* From the row's own times, so that the two agree. Each side has its own amount of work. */
static void add_throughput(struct change *change, const struct case_sides *sides)
{
    const struct metric *before = tr_result_throughput(sides->before);
    const struct metric *after = tr_result_throughput(sides->after);

    if (before && after && tr_same(before->unit, after->unit) && change->old_value > 0 &&
        change->new_value > 0)
        change->throughput = (struct throughput){
            tr_copy(after->unit), 1e9 * work_of(sides->before, before) / change->old_value,
            1e9 * work_of(sides->after, after) / change->new_value};
}

static bool is_single_time(const struct metric *metric)
{
    return metric->single && metric->kind == KIND_TIME && !metric->reason;
}

static void add_distribution(struct change *change, const struct case_sides *sides, const char *id)
{
    change->distribution = json_object();
    for (size_t i = 0; i < sides->after->metric_count; i++) {
        const struct metric *after = &sides->after->metrics[i];
        const struct metric *before = tr_result_metric(sides->before, id, after->name);

        if (tr_same(after->instrument, id) && is_single_time(after) && before &&
            is_single_time(before)) {
            json_t *point = tr_json_put(change->distribution, after->name, json_object());

            tr_json_put_number(point, "old", before->summary.median);
            tr_json_put_number(point, "new", after->summary.median);
        }
    }
}

static void set_threshold(struct change *change, const struct rules *rules,
                          const struct case_sides *sides, const struct metric *metric)
{
    double limit = tr_rules_limit(rules, change->name, change->metric);

    change->threshold = isfinite(limit) ? limit
                        : is_single_time(metric)
                            ? single_time_threshold
                            : tr_default_threshold(metric->kind, sides->paired);
    change->advisory = isinf(limit) || change->better == TARE_NEITHER;
}

static void judge_values(struct change *change, const struct rules *rules,
                         const struct case_sides *sides, const struct metric *before,
                         const struct metric *after)
{
    struct costs costs = tr_compare_costs(sides, before, after);

    change->old_value = costs.before;
    change->new_value = new_value_of(&costs, sides->paired);
    change->amortised = costs.amortised;
    change->quiet = tr_is_noisy(after->kind) && tr_both_quiet(sides->before, sides->after);
    set_threshold(change, rules, sides, after);
    change->pairs = !sides->paired    ? 0
                    : costs.amortised ? after->wholes.processes
                                      : after->turns.processes;
    change->ratio = costs.estimate.ratio;
    if (change->ratio.low < 0 && extent_of(before).low >= 0 && extent_of(after).low >= 0)
        change->ratio =
            (struct interval){fmax(change->ratio.estimate, 0), 0, fmax(change->ratio.high, 0)};
    change->verdict = tr_verdict(change->ratio, change->threshold, change->better);
    if (isnan(change->ratio.estimate))
        judge_from_zero(change, costs.estimate.difference);
    else if (change->verdict == VERDICT_INCONCLUSIVE)
        judge_doubt(change, before, after);
    if (before == tr_result_time(sides->before) && after == tr_result_time(sides->after))
        add_throughput(change, sides);
    if (is_single_time(after))
        add_distribution(change, sides, after->instrument);
    tr_blame_parts(change, sides, before, after);
    tr_add_remarks(change, sides, before, after, &costs.estimate);
}

/* Clocks and the case's own figures are the same whichever threads are counted. */
static bool follows_scope(const struct result *result, const struct metric *metric)
{
    const struct metric *time = tr_result_metric(result, metric->instrument, "time");

    return !(time && time->clock) && !tr_same(metric->instrument, "user");
}

static const char *why_unmeasured(const struct result *result, const char *full_name)
{
    const struct metric *metric = tr_result_named(result, full_name);

    return metric && metric->reason ? metric->reason : "it was not measured";
}

/* One side's value was too small to measure, so a change shows only if the other's is well above
 * that bound. */
static void judge_by_bound(struct change *change, const struct rules *rules,
                           const struct case_sides *sides, const struct metric *measured,
                           double bound)
{
    bool rose = isnan(change->old_value);

    set_threshold(change, rules, sides, measured);
    if (fmin(measured->summary.ci_low, measured->summary.median) > bound * (1 + change->threshold))
        change->verdict = direction(rose, change->better);
    tr_remark(change, "the %s side's is under %.3g %s, too small to measure", rose ? "old" : "new",
              bound, change->unit);
}

static void add_lack(struct comparison *comparison, const struct case_sides *sides,
                     const char *name)
{
    tr_remark(tr_comparison_add(comparison, sides->name, name, VERDICT_SKIPPED),
              "neither side has %s: %s", name, why_unmeasured(sides->after, name));
}

static void judge_metric(struct comparison *comparison, const struct rules *rules,
                         const struct case_sides *sides, const char *name)
{
    const struct metric *before = tr_result_measured(sides->before, name);
    const struct metric *after = tr_result_measured(sides->after, name);

    if (!before && !after) {
        if (tr_same(name, tail))
            add_lack(comparison, sides, name);
        return;
    }

    struct change *change = tr_comparison_add(comparison, sides->name, name, VERDICT_INCONCLUSIVE);
    const struct metric *lacking =
        before && after ? NULL : tr_result_named(before ? sides->after : sides->before, name);

    change->unit = tr_copy((after ? after : before)->unit);
    change->kind = (after ? after : before)->kind;
    change->clock = (after ? after : before)->clock;
    change->better =
        (!after || (before && before->better != TARE_NEITHER) ? before : after)->better;
    change->old_value = before ? before->summary.median : NAN;
    change->new_value = after ? after->summary.median : NAN;
    if (lacking && lacking->below > 0) {
        judge_by_bound(change, rules, sides, after ? after : before, lacking->below);
    } else if (!after) {
        change->verdict = VERDICT_FAILED;
        change->fails = true;
        tr_remark(change, "the new side lacks it: %s", why_unmeasured(sides->after, name));
    } else if (!before) {
        change->verdict = VERDICT_ADDED;
        tr_remark(change, "the old side lacks it: %s", why_unmeasured(sides->before, name));
    } else if (!tr_same(before->unit, after->unit)) {
        change->old_value = NAN;
        tr_remark(change, "its unit changed from '%s' to '%s'", before->unit, after->unit);
    } else if (sides->two_scopes && follows_scope(sides->after, after)) {
        change->old_value = NAN;
        tr_remark(change, "the sides counted it with different scopes");
    } else {
        judge_values(change, rules, sides, before, after);
    }
}

/* For a case that only one side measured. */
static void keep_time(struct change *change, const struct result *result, bool is_old)
{
    const struct metric *time = result->status == STATUS_OK ? tr_result_time(result) : NULL;

    if (time) {
        change->unit = tr_copy(time->unit);
        change->better = time->better;
        change->kind = time->kind;
        change->clock = true;
        *(is_old ? &change->old_value : &change->new_value) = time->summary.median;
    }
}

/* A failure on the old side alone doesn't fail the gate, or no commit could ever mend it. */
static void add_unmeasured(struct comparison *comparison, const char *name,
                           const struct result *result, bool is_new)
{
    bool skipped = result->status == STATUS_SKIPPED;
    struct change *change = tr_comparison_add(comparison, name, "wall.time",
                                              skipped ? VERDICT_SKIPPED : VERDICT_FAILED);

    change->fails = is_new && !skipped;
    tr_remark(change, "%s on the %s side: %s", tr_status_names[result->status],
              is_new ? "new" : "old", result->reason ? result->reason : "no reason was given");
}

/* Adds a row that can't gate, for the caller to keep or drop. */
static const struct change *try_advisory(struct comparison *comparison, const struct rules *rules,
                                         const struct case_sides *sides,
                                         const struct metric *metric, const struct strings *gating)
{
    TR_AUTOFREE char *name = tr_format("%s.%s", metric->instrument, metric->name);
    struct change *change = NULL;

    if (!tr_strings_has(gating, name) && both_have(sides, name)) {
        judge_metric(comparison, rules, sides, name);
        change = &comparison->changes[comparison->change_count - 1];
        change->advisory = true;
    }
    return change;
}

/* Adds rows that can't gate to a case whose rows begin at `first`. One is added for each counter
 * with a direction that moved, whether the case or its clock's instrument reported it; and for the
 * time, if it is clearly worse and no row that gates has regressed. */
static void add_advisory_rows(struct comparison *comparison, size_t first,
                              const struct rules *rules, const struct case_sides *sides,
                              const struct strings *gating)
{
    const struct metric *time = tr_result_time(sides->after);
    bool regressed = false;

    for (size_t i = first; i < comparison->change_count; i++)
        regressed |= comparison->changes[i].verdict == VERDICT_REGRESSED;
    for (size_t i = 0; i < sides->after->metric_count; i++) {
        const struct metric *metric = &sides->after->metrics[i];
        bool is_time = metric == time;
        bool is_counter = tr_same(metric->instrument, "user") ||
                          (time && tr_same(metric->instrument, time->instrument) &&
                           metric->kind == KIND_EXACT_COUNT && !tr_has_rare_cost(metric));
        bool wanted = is_time ? !regressed : is_counter && metric->better != TARE_NEITHER;
        const struct change *row =
            wanted ? try_advisory(comparison, rules, sides, metric, gating) : NULL;

        if (row &&
            (is_time ? row->verdict != VERDICT_REGRESSED || row->ratio.low <= 1 + row->threshold
                     : !tr_has_moved(row)))
            tr_change_free(&comparison->changes[--comparison->change_count]);
    }
}

static void add_rows(struct comparison *comparison, const struct rules *rules,
                     const struct case_sides *sides)
{
    const struct result *before = sides->before, *after = sides->after;
    TR_AUTO(strings) metrics = {0};
    size_t first = comparison->change_count;

    if (after && after->status > STATUS_SKIPPED) {
        add_unmeasured(comparison, sides->name, after, true);
        if (before && before->status == STATUS_FAILED && tr_same(before->reason, after->reason))
            tr_strings_add_once(&comparison->notes, "Some cases fail alike on both sides. If this "
                                                    "machine can't run them, use --exclude.");
    } else if (!before || !after) {
        if (before || after)
            keep_time(tr_comparison_add(comparison, sides->name, "wall.time",
                                        after ? VERDICT_ADDED : VERDICT_REMOVED),
                      after ? after : before, !after);
    } else if (before->status != STATUS_OK || after->status != STATUS_OK) {
        add_unmeasured(comparison, sides->name, before->status > after->status ? before : after,
                       before->status <= after->status);
        if (before->status == STATUS_OK)
            keep_time(&comparison->changes[first], before, true);
    } else {
        add_gating_metrics(rules, sides, &metrics);
        for (size_t i = 0; i < metrics.count; i++)
            judge_metric(comparison, rules, sides, metrics.items[i]);
        if (comparison->change_count == first)
            add_lack(comparison, sides, metrics.items[0]);
        if (tr_any_can_gate(comparison->changes + first, comparison->change_count - first))
            add_advisory_rows(comparison, first, rules, sides, &metrics);
    }
}

static bool differ(double a, double b)
{
    return a > 0 && b > 0 && fabs(b / a - 1) > same_amount;
}

static void compare_inputs(struct change *change, const struct result *before,
                           const struct result *after)
{
    change->input_changed = true;
    if (differ(before->bytes, after->bytes))
        tr_remark(change, "its input changed from %.10g bytes to %.10g", before->bytes,
                  after->bytes);
    else if (differ(before->items, after->items))
        tr_remark(change, "its input changed from %.10g items to %.10g", before->items,
                  after->items);
    else if (before->input && after->input && !tr_same(before->input, after->input))
        tr_remark(change, "its input file changed");
    else
        change->input_changed = false;
}

static const char *label_of(const struct case_sides *sides)
{
    if (sides->after && sides->after->label)
        return sides->after->label;
    return sides->before ? sides->before->label : NULL;
}

void tr_judge_case(struct comparison *comparison, const struct rules *rules,
                   const struct case_sides *sides)
{
    size_t first = comparison->change_count;

    add_rows(comparison, rules, sides);
    for (size_t i = first; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];

        change->label = tr_copy(label_of(sides));
        change->family = tr_copy((sides->after ? sides->after : sides->before)->family);
        change->fails |= !change->advisory &&
                         (change->verdict == VERDICT_REGRESSED ||
                          tr_strings_has(&rules->fail_on, tr_verdict_names[change->verdict]));
    }
    if (sides->before && sides->after)
        compare_inputs(&comparison->changes[first], sides->before, sides->after);
    if (sides->output_change) {
        comparison->changes[first].output_changed = true;
        comparison->changes[first].fails |= tr_strings_has(&rules->fail_on, "output-changed") ||
                                            !tr_strings_has(&rules->allow, "output-changed");
        tr_remark(&comparison->changes[first], "%s", sides->output_change);
    }
}
