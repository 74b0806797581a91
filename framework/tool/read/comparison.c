/* Reads the tare-comparison format. Its summary is worked out again from the rows. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/read/reader.h"

#include <string.h>

static void read_throughput(struct reader *in, const json_t *object, struct throughput *throughput)
{
    if (!object)
        return;
    in->within = "throughput";
    tr_read_require(in, object, TR_WORDS("old", "new", "unit"));
    *throughput =
        (struct throughput){tr_read_copy(in, object, "unit"), tr_read_number(in, object, "old"),
                            tr_read_number(in, object, "new")};
    in->within = NULL;
}

/* A row that doesn't say whether it fails does so by its verdict, unless the whole file passed. */
static void read_row(struct reader *in, const json_t *row, bool passed, struct change *change)
{
    tr_read_require(in, row, TR_WORDS("verdict"));
    change->label = tr_read_copy(in, row, "label");
    change->metric = tr_read_copy(in, row, "metric");
    change->verdict =
        (enum verdict)tr_read_choice(in, row, "verdict", tr_verdict_names, VERDICT_COUNT, 0);
    change->ratio = tr_read_ratio(in, row);
    change->threshold = tr_read_number(in, row, "threshold");
    change->advisory = tr_read_flag(in, row, "advisory", false);
    change->fails = tr_read_flag(
        in, row, "fails", !passed && !change->advisory && change->verdict <= VERDICT_REGRESSED);
    change->output_changed = tr_read_flag(in, row, "output_changed", false);
    change->input_changed = tr_read_flag(in, row, "input_changed", false);
    change->quiet = tr_read_flag(in, row, "quiet", false);
    change->amortised = tr_read_flag(in, row, "amortised", false);
    change->same_code = tr_read_flag(in, row, "same_code", false);
    change->brief = tr_read_flag(in, row, "brief", false);
    change->old_value = tr_read_number(in, row, "old");
    change->new_value = tr_read_number(in, row, "new");
    change->unit = tr_read_copy(in, row, "unit");
    change->better = (enum tare_better)tr_read_choice(in, row, "better", tr_better_names,
                                                      TR_COUNT(tr_better_names), TARE_NEITHER);
    tr_read_kind(in, row, change->metric, change->unit, &change->kind, &change->clock);
    read_throughput(in, tr_read(in, row, "throughput", JSON_OBJECT), &change->throughput);
    change->distribution = json_deep_copy(tr_read(in, row, "distribution", JSON_OBJECT));
    change->family = tr_read_copy(in, row, "family");
    change->detectable = tr_read_number(in, row, "detectable");
    change->pairs = tr_read_count(in, row, "pairs");
    change->shard = tr_read_count(in, row, "shard");
    change->note = tr_read_copy(in, row, "note");
    tr_read_functions(in, row, true, &change->functions);
    /* Release 1.0 had no such key, and only Callgrind's functions were not in ns. */
    change->functions.in_row_unit =
        tr_read_flag(in, row, "in_row_unit", tr_same(change->metric, "callgrind.instructions"));
}

static void read_rows(struct reader *in, const json_t *file, struct comparison *comparison)
{
    bool passed = tr_read_flag(in, file, "passed", false);
    TR_AUTO(index) rows = {0};
    json_t *row;

    TR_READ_EACH(row, in, file, "cases", JSON_OBJECT) {
        const char *name = tr_read_enter(in, row, "row", index);
        struct change *change =
            tr_comparison_add(comparison, name ? name : "", NULL, VERDICT_FAILED);

        read_row(in, row, passed, change);
        in->kind = NULL;

        const char *metric = change->metric ? change->metric : "";
        TR_AUTOFREE char *key = tr_format("%zu %s%s", strlen(metric), metric, change->name);
        size_t first = tr_index_add(&rows, key, index);

        if (first != TR_ABSENT)
            tr_read_fail(in, "rows %zu and %zu are both for %s %s", first + 1, index + 1,
                         change->name, metric);
    }
}

static struct side read_side(struct reader *in, const json_t *file, const char *key)
{
    const json_t *side = tr_read(in, file, key, JSON_OBJECT);

    return (struct side){tr_read_copy(in, side, "label"), tr_read_context(in, side)};
}

void tr_read_comparison_json(struct reader *in, const json_t *file, struct comparison *comparison)
{
    json_t *item;

    tr_read_require(in, file, TR_WORDS("cases"));
    comparison->complete = tr_read_flag(in, file, "complete", true);
    comparison->method = tr_read_copy(in, file, "method");
    comparison->confidence = tr_read_number(in, file, "confidence");
    comparison->fail_on = tr_read_strings(in, file, "fail_on");
    comparison->allow = tr_read_strings(in, file, "allow");
    comparison->command = tr_read_copy(in, file, "command");
    comparison->wanted = tr_read_strings(in, file, "wanted");
    comparison->missing = tr_read_strings(in, file, "missing");
    comparison->warnings = tr_read_strings(in, file, "warnings");
    comparison->notes = tr_read_strings(in, file, "notes");
    comparison->old_side = read_side(in, file, "old");
    comparison->new_side = read_side(in, file, "new");
    comparison->shard_contexts = tr_read_shards(in, file, &comparison->shard);
    TR_READ_EACH(item, in, file, "differences", JSON_OBJECT) {
        in->within = "differences";
        tr_read_require(in, item, TR_WORDS("key"));
        tr_comparison_add_difference(comparison, tr_read_string(in, item, "key"),
                                     tr_read_string(in, item, "old"),
                                     tr_read_string(in, item, "new"));
        in->within = NULL;
    }
    read_rows(in, file, comparison);
    /* Whatever else it leaves out, a file that says that it failed never reads as a pass. */
    if (!tr_read_flag(in, file, "passed", true) &&
        tr_comparison_outcome(comparison) == OUTCOME_PASSED)
        tr_strings_add(&comparison->missing, "the file says that the gate failed, but not why");
}
