/* Writes comparisons, with a line for each row. */
#include "tool/report/formats.h"

#include "base/memory.h"
#include "results/write.h"
#include "tool/compare/means.h"

#include <stdlib.h>

static void fill_throughput(json_t *object, const struct throughput *throughput)
{
    tr_json_put_number(object, "old", throughput->old_value);
    tr_json_put_number(object, "new", throughput->new_value);
    tr_json_put_text(object, "unit", throughput->unit);
}

json_t *tr_change_json(const struct change *change)
{
    json_t *row = json_object();

    tr_json_put_text(row, "name", change->name);
    tr_json_put_text(row, "label", change->label);
    tr_json_put_text(row, "metric", change->metric);
    tr_json_put_text(row, "verdict", tr_verdict_names[change->verdict]);
    tr_put_ratio(row, change->ratio);
    tr_json_put_number(row, "threshold", change->threshold);
    tr_json_put(row, "fails", json_boolean(change->fails));
    tr_json_put_flag(row, "advisory", change->advisory);
    tr_json_put_flag(row, "output_changed", change->output_changed);
    tr_json_put_flag(row, "input_changed", change->input_changed);
    tr_json_put_flag(row, "quiet", change->quiet);
    tr_json_put_flag(row, "amortised", change->amortised);
    tr_json_put_flag(row, "same_code", change->same_code);
    tr_json_put_flag(row, "brief", change->brief);
    tr_json_put_number(row, "old", change->old_value);
    tr_json_put_number(row, "new", change->new_value);
    tr_json_put_text(row, "unit", change->unit);
    tr_json_put_text(row, "better", tr_better_names[change->better]);
    tr_json_put_text(row, "kind", change->unit ? tr_kind_names[change->kind] : NULL);
    tr_json_put_flag(row, "clock", change->clock && change->unit);
    if (change->throughput.unit)
        fill_throughput(tr_json_put(row, "throughput", json_object()), &change->throughput);
    if (change->distribution)
        tr_json_put(row, "distribution", json_incref(change->distribution));
    tr_json_put_text(row, "family", change->family);
    tr_json_put_number(row, "detectable", change->detectable);
    tr_json_put_count(row, "pairs", change->pairs);
    tr_json_put_count(row, "shard", change->shard);
    tr_json_put_text(row, "note", change->note);
    tr_put_functions(row, &change->functions);
    return row;
}

static void put_families(json_t *summary, const struct comparison *comparison)
{
    size_t count;
    TR_AUTOFREE struct mean *means = tr_family_means(comparison, &count);
    json_t *families = count ? tr_json_put(summary, "families", json_array()) : NULL;

    for (size_t i = 0; i < count; i++) {
        json_t *family = tr_json_put(families, NULL, json_object());

        tr_json_put_text(family, "name", means[i].family);
        tr_json_put_count(family, "cases", means[i].compared);
        tr_json_put_count(family, "left_out", means[i].left);
        tr_put_ratio(family, means[i].ratio);
    }
}

static void fill_summary(json_t *summary, const struct comparison *comparison)
{
    const struct change *worst = tr_comparison_worst(comparison);
    struct tally tally = tr_comparison_tally(comparison);
    json_t *verdicts = tr_json_put(summary, "verdicts", json_object());

    for (size_t i = 0; i < VERDICT_COUNT; i++)
        tr_json_put_number(verdicts, tr_verdict_names[i], (double)tally.verdicts[i]);
    tr_json_put_number(summary, "geomean", tr_suite_mean(comparison).ratio.estimate);
    put_families(summary, comparison);
    if (worst)
        tr_json_put(summary, "worst", tr_change_json(worst));
}

static void fill_side(json_t *object, const struct side *side)
{
    tr_json_put_text(object, "label", side->label);
    tr_put_context(object, side->context);
}

json_t *tr_comparison_heading(const struct comparison *comparison)
{
    json_t *heading = tr_file_heading("tare-comparison");

    tr_json_put(heading, "passed",
                json_boolean(tr_comparison_outcome(comparison) == OUTCOME_PASSED));
    tr_json_put(heading, "complete", json_boolean(comparison->complete));
    tr_json_put_text(heading, "method", comparison->method);
    if (comparison->confidence > 0)
        tr_json_put_number(heading, "confidence", comparison->confidence);
    fill_summary(tr_json_put(heading, "summary", json_object()), comparison);
    tr_json_put_strings(heading, "fail_on", &comparison->fail_on);
    tr_json_put_strings(heading, "allow", &comparison->allow);
    tr_json_put_text(heading, "command", comparison->command);
    tr_json_put_strings(heading, "wanted", &comparison->wanted);
    tr_json_put_strings(heading, "missing", &comparison->missing);
    tr_json_put_strings(heading, "warnings", &comparison->warnings);
    tr_json_put_strings(heading, "notes", &comparison->notes);
    fill_side(tr_json_put(heading, "old", json_object()), &comparison->old_side);
    fill_side(tr_json_put(heading, "new", json_object()), &comparison->new_side);
    if (comparison->differences)
        tr_json_put(heading, "differences", json_incref(comparison->differences));
    tr_put_shards(heading, &comparison->shard, comparison->shard_contexts);
    return heading;
}

void tr_write_comparison(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    struct json_list list = tr_json_begin_list(stream, tr_comparison_heading(comparison), "cases");

    for (size_t i = 0; i < comparison->change_count; i++)
        tr_json_write_item(&list, tr_change_json(&comparison->changes[i]));
    tr_json_end_list(&list);
}
