/* Puts verdicts and counts into words. */
#include "tool/report/headline.h"

#include "base/memory.h"
#include "main/units.h"

#include <math.h>
#include <string.h>

enum { LONGEST_WHOLE_FLAGS = 30 }; /* in bytes */

char *tr_describe_ratio(struct interval ratio)
{
    struct shown_ratio shown = tr_show_ratio(ratio);

    return tr_format("%s%s%s", shown.estimate.text,
                     *shown.estimate.text && *shown.bounds.text ? " " : "", shown.bounds.text);
}

struct change tr_without_noise(const struct change *change)
{
    struct change shown = *change;

    if (change->verdict == VERDICT_INCONCLUSIVE && change->ratio.low < 1 &&
        change->ratio.high > 1) {
        shown.ratio.estimate = shown.new_value = NAN;
        shown.throughput.unit = NULL;
    }
    return shown;
}

char *tr_describe_doubt(const struct change *change, bool briefly)
{
    const double hopeless = 9;
    double least = change->detectable;
    struct label size = least < 1 ? tr_show_percent(least) : tr_show_change(1 + least);

    if (change->verdict != VERDICT_INCONCLUSIVE || !isfinite(least))
        return tr_copy("");
    if (least <= change->threshold || least < fabs(change->ratio.estimate - 1) ||
        tr_same(size.text, tr_show_percent(change->threshold).text))
        return tr_copy(briefly ? "near the threshold" : "its interval crosses the threshold");
    if (least > hopeless)
        return tr_copy(briefly ? "too noisy" : "it is too noisy to show a change");
    return briefly ? tr_format("could see %s", size.text)
                   : tr_format("a change under %s would not show", size.text);
}

char *tr_describe_remarks(const struct change *change)
{
    TR_AUTOFREE char *doubt = tr_describe_doubt(change, false);
    struct text text = {0};

    if (change->note)
        tr_text_add(&text, change->note);
    if (change->output_changed && !(change->note && strstr(change->note, "output")))
        tr_text_add_item(&text, "; ", "its output changed");
    if (change->same_code && !(change->note && strstr(change->note, "same code")))
        tr_text_add_item(&text, "; ", "same code");
    if (*doubt)
        tr_text_add_item(&text, "; ", "%s", doubt);
    return tr_text_take(&text);
}

char *tr_describe_throughput(const struct change *change)
{
    const struct throughput *rate = &change->throughput;

    return rate->unit ? tr_format("%s → %s", tr_show_value(rate->old_value, rate->unit).text,
                                  tr_show_value(rate->new_value, rate->unit).text)
                      : tr_copy("");
}

char *tr_describe_coverage(const struct mean *mean)
{
    return mean->left ? tr_format("%zu of %zu", mean->compared, mean->compared + mean->left)
                      : tr_format("%zu", mean->compared);
}

struct shown_function tr_show_function(const struct change *row, const struct function *function)
{
    const char *unit = row->functions.in_row_unit ? row->unit : "ns";
    double change = function->new_value - function->old_value;
    struct shown_function shown = {.before = tr_show_value(function->old_value, unit),
                                   .after = tr_show_value(function->new_value, unit)};

    snprintf(shown.change.text, sizeof shown.change.text, "%s%s", change < 0 ? "-" : "+",
             tr_show_value(fabs(change), unit).text);
    return shown;
}

static void add_worst(struct text *text, const struct change *worst)
{
    bool compared = worst->verdict == VERDICT_REGRESSED || worst->verdict == VERDICT_IMPROVED ||
                    worst->verdict == VERDICT_UNCHANGED || worst->verdict == VERDICT_INCONCLUSIVE;
    TR_AUTOFREE char *ratio = tr_describe_ratio(worst->ratio);

    tr_text_addf(text, "; worst is %s", worst->name);
    if (compared && worst->metric && !tr_same(worst->metric, "wall.time"))
        tr_text_addf(text, " %s", worst->metric);
    if (*ratio)
        tr_text_addf(text, " %s", ratio);
    else if (compared && isfinite(worst->old_value) && isfinite(worst->new_value))
        tr_text_addf(text, " from %s to %s", tr_show_value(worst->old_value, worst->unit).text,
                     tr_show_value(worst->new_value, worst->unit).text);
    else
        tr_text_addf(text, " (%s)", tr_verdict_names[worst->verdict]);
    if (strchr(ratio, 'x') && worst->verdict == VERDICT_REGRESSED && tr_clock_power(worst->kind))
        tr_text_add(text, " (slower)");
    if (worst->output_changed)
        tr_text_add(text, ", whose output changed");
}

const char *tr_comparison_standing(const struct comparison *comparison)
{
    enum outcome outcome = tr_comparison_outcome(comparison);
    struct tally tally = tr_comparison_tally(comparison);
    const size_t *count = tally.verdicts;

    if (outcome != OUTCOME_PASSED)
        return outcome == OUTCOME_REGRESSED ? "Failed" : "Not proven";
    if (count[VERDICT_UNCHANGED] + count[VERDICT_IMPROVED] == 0)
        return "Nothing was decided";
    if (comparison->warnings.count)
        return "Passed, with a warning";
    return count[VERDICT_INCONCLUSIVE] || count[VERDICT_FAILED] ? "Passed, with doubt" : "Passed";
}

/* Its flags have a part for each way in which something was compiled. NULL if all was optimised. */
static const char *lack_of_optimising(const struct side *side)
{
    TR_AUTO(strings) parts = {0};
    size_t count = 0;

    tr_strings_split(&parts, tr_json_text(side->context, "flags"), ";");
    for (size_t i = 0; i < parts.count; i++)
        count += tr_starts_with(parts.items[i], "unoptimised");

    bool partly = count < parts.count;

    return !count ? NULL : partly ? "partly unoptimised" : "unoptimised";
}

static void name_unoptimised(struct text *text, const struct comparison *comparison)
{
    const char *before = lack_of_optimising(&comparison->old_side);
    const char *after = lack_of_optimising(&comparison->new_side);
    bool alike = tr_same(before, after);

    if (before)
        tr_text_addf(text, "; %s %s", alike ? "both sides are" : "the old side is", before);
    if (after && !alike)
        tr_text_addf(text, "; the new side is %s", after);
}

char *tr_comparison_headline(const struct comparison *comparison)
{
    const struct change *worst = tr_comparison_worst(comparison);
    struct tally tally = tr_comparison_tally(comparison);
    const char *separator = ": ";
    struct text text = {0};

    tr_text_add(&text, tr_comparison_standing(comparison));
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        if (!tally.verdicts[i])
            continue;
        tr_text_addf(&text, "%s%zu %s", separator, tally.verdicts[i], tr_verdict_names[i]);
        separator = ", ";
    }
    if (tally.worse)
        tr_text_addf(&text, "%s%zu worse but not gated", separator, tally.worse);
    else if (*separator == ':')
        tr_text_add(&text, tally.advisory ? ": no row gates" : ": nothing was compared");
    if (tally.outputs_changed)
        tr_text_addf(&text, ", %zu with changed output", tally.outputs_changed);
    if (worst && worst->fails)
        add_worst(&text, worst);
    name_unoptimised(&text, comparison);
    if (!comparison->complete)
        tr_text_add(&text, "; the comparison did not finish");
    else if (comparison->missing.count)
        tr_text_add(&text, "; evidence is missing");
    return tr_text_take(&text);
}

char *tr_results_headline(const struct results *results)
{
    size_t counts[TR_COUNT(tr_status_names)] = {0};
    const char *separator = ": ";
    struct text text = {0};

    for (size_t i = 0; i < results->case_count; i++)
        counts[results->cases[i].status]++;
    tr_text_addf(&text, "%zu case%s", results->case_count, results->case_count == 1 ? "" : "s");
    for (size_t i = 0; i < TR_COUNT(counts) && counts[STATUS_OK] < results->case_count; i++) {
        if (!counts[i])
            continue;
        tr_text_addf(&text, "%s%zu %s", separator, counts[i], tr_status_names[i]);
        separator = ", ";
    }
    if (results->shard.count > 1)
        tr_text_addf(&text, "; shard %zu of %zu", results->shard.index, results->shard.count);
    if (results->dry_run)
        tr_text_add(&text, "; a dry run, which measures nothing");
    if (!results->complete)
        tr_text_add(&text, "; the run did not finish");
    else if (results->missing.count)
        tr_text_add(&text, "; evidence is missing");
    return tr_text_take(&text);
}

static bool lacks_samples(const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *time = tr_result_time(&results->cases[i]);

        if (time && !time->samples.count)
            return true;
    }
    return false;
}

const char *tr_results_basis(const struct results *results)
{
    if (tr_same(results->source, "google-benchmark") && lacks_samples(results))
        return "Imported from Google Benchmark. Where the file has only aggregates, a 95% interval "
               "rests on the standard deviation of repetitions, taken as normal. Repetitions share "
               "one process, so the intervals leave out the spread between processes.";
    if (tr_same(results->source, "google-benchmark"))
        return "Imported from Google Benchmark. The 95% intervals rest on repetitions within one "
               "process, so they leave out the spread between processes.";
    if (results->source)
        return "The 95% intervals rest on repetitions within one process, so they leave out the "
               "spread between processes.";
    return "Values are per iteration: the median over processes, with its 95% interval. A case "
           "that ran in one process has no interval.";
}

char *tr_describe_marks(const struct metric *metric)
{
    struct text text = {0};

    if (metric->time_running < metric->time_enabled)
        tr_text_add(&text, "scaled");
    if (metric->estimated)
        tr_text_add_item(&text, "; ", "estimated");
    if (isfinite(metric->amortised))
        tr_text_add_item(&text, "; ", "amortised %s",
                         tr_show_value(metric->amortised, metric->unit).text);
    return tr_text_take(&text);
}

char *tr_describe_median(const struct metric *metric)
{
    TR_AUTOFREE char *marks = tr_describe_marks(metric);

    return tr_format("%s%s%s%s", tr_show_value(metric->summary.median, metric->unit).text,
                     *marks ? " (" : "", marks, *marks ? ")" : "");
}

static void add_words_apart(struct text *text, const char *verb, const struct strings *own,
                            const struct strings *other)
{
    TR_AUTO(strings) apart = {0};

    for (size_t i = 0; i < own->count; i++)
        if (!tr_strings_has(other, own->items[i]))
            tr_strings_add_once(&apart, own->items[i]);

    TR_AUTOFREE char *joined = tr_strings_join(&apart, " ");

    if (apart.count)
        tr_text_add_item(text, " and ", "%s '%s'", verb, joined);
}

/* A whole build's flags are many, so only those that one side lacks are named. */
char *tr_describe_difference(const json_t *fact)
{
    const char *key = tr_json_text(fact, "key");
    const char *before = tr_json_text(fact, "old"), *after = tr_json_text(fact, "new");
    struct strings words[2] = {{0}};
    TR_AUTO(text) apart = {0};

    if (before && after && strlen(before) > LONGEST_WHOLE_FLAGS &&
        tr_is_among(key, TR_WORDS("flags", "link_flags"))) {
        tr_strings_split(&words[0], before, " ;");
        tr_strings_split(&words[1], after, " ;");
        add_words_apart(&apart, "drops", &words[0], &words[1]);
        add_words_apart(&apart, "adds", &words[1], &words[0]);
    }

    char *described = apart.length
                          ? tr_format("%s: the new one %s", key, apart.data)
                          : tr_format("%s: '%s' became '%s'", key, before ? before : "unknown",
                                      after ? after : "unknown");

    tr_strings_free(&words[0]);
    tr_strings_free(&words[1]);
    return described;
}
