/* Writes comparisons, with a line for each row. */
#include "results/write.h"

#include "base/memory.h"
#include "tool/read/document.h"

#include <math.h>

void tr_emit_change(struct emitter *out, const char *key, const struct change *change)
{
    tr_emit_open_line(out, key, '{');
    tr_emit_text(out, "name", change->name);
    tr_emit_text(out, "metric", change->metric);
    tr_emit_text(out, "verdict", tr_verdict_names[change->verdict]);
    tr_emit_ratio(out, change->ratio);
    tr_emit_number(out, "threshold", change->threshold);
    tr_emit_flag(out, "fails", change->fails);
    if (change->advisory)
        tr_emit_flag(out, "advisory", true);
    if (change->output_changed)
        tr_emit_flag(out, "output_changed", true);
    tr_emit_number(out, "old", change->old_value);
    tr_emit_number(out, "new", change->new_value);
    tr_emit_text(out, "unit", change->unit);
    tr_emit_text(out, "better", tr_better_names[change->better]);
    tr_emit_number(out, "detectable", change->detectable);
    tr_emit_count(out, "pairs", change->pairs);
    tr_emit_count(out, "shard", change->shard);
    tr_emit_text(out, "note", change->note);
    tr_emit_close(out, '}');
}

static void write_summary(struct emitter *out, const struct comparison *comparison)
{
    const struct change *worst = tr_comparison_worst(comparison);
    struct tally tally = tr_comparison_tally(comparison);
    size_t timed;

    tr_emit_open_line(out, "summary", '{');
    tr_emit_open(out, "verdicts", '{');
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        tr_emit_integer(out, tr_verdict_names[i], (int64_t)tally.verdicts[i]);
    tr_emit_close(out, '}');
    tr_emit_number(out, "geomean", tr_comparison_geomean(comparison, &timed));
    if (worst)
        tr_emit_change(out, "worst", worst);
    tr_emit_close(out, '}');
}

static void write_side(struct emitter *out, const char *key, const struct side *side)
{
    tr_emit_open_line(out, key, '{');
    tr_emit_text(out, "label", side->label);
    tr_emit_context(out, "context", side->context);
    tr_emit_close(out, '}');
}

static void write_differences(struct emitter *out, const struct comparison *comparison)
{
    if (!comparison->difference_count)
        return;
    tr_emit_open_line(out, "differences", '[');
    for (size_t i = 0; i < comparison->difference_count; i++) {
        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "key", comparison->differences[i].key);
        tr_emit_text(out, "old", comparison->differences[i].old_value);
        tr_emit_text(out, "new", comparison->differences[i].new_value);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

void tr_emit_comparison_heading(struct emitter *out, const struct comparison *comparison)
{
    tr_emit_flag(out, "passed", tr_comparison_outcome(comparison) == OUTCOME_PASSED);
    tr_emit_flag(out, "complete", comparison->complete);
    write_summary(out, comparison);
    tr_emit_line(out);
    tr_emit_text(out, "method", comparison->method);
    if (comparison->confidence > 0)
        tr_emit_number(out, "confidence", comparison->confidence);
    tr_emit_strings(out, "fail_on", &comparison->fail_on);
    tr_emit_strings(out, "wanted", &comparison->wanted);
    tr_emit_strings(out, "missing", &comparison->missing);
    tr_emit_strings(out, "notes", &comparison->notes);
    write_side(out, "old", &comparison->old_side);
    write_side(out, "new", &comparison->new_side);
    write_differences(out, comparison);
    tr_emit_shards(out, &comparison->shard, comparison->shard_contexts, comparison->shard_count);
}

void tr_write_comparison(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    struct emitter out = {.stream = stream};

    tr_emit_open_file(&out, "tare-comparison");
    tr_emit_comparison_heading(&out, comparison);
    tr_emit_open_line(&out, "cases", '[');
    for (size_t i = 0; i < comparison->change_count; i++)
        tr_emit_change(&out, NULL, &comparison->changes[i]);
    tr_emit_close(&out, ']');
    tr_emit_close(&out, '}');
}
