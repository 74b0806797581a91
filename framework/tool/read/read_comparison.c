/* Reads the tare-comparison format. Its summary is worked out again from the rows. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/compare/comparison.h"
#include "tool/read/bounds.h"
#include "tool/read/fields.h"

#include <math.h>
#include <string.h>

enum answer { UNSAID, NO, YES };

/* The model, with what the file may leave unsaid. */
struct row {
    struct change change;
    enum answer fails;
};

struct file {
    struct comparison comparison;
    enum answer passed;
    bool *unsaid; /* by row: whether it fails */
    size_t row_count;
    struct strings keys;
    struct index index;
};

#define IN_ROW(member) offsetof(struct row, change.member)
#define IN_FILE(member) offsetof(struct file, comparison.member)

static void read_answer(struct scanner *in, void *answer)
{
    *(enum answer *)answer = tr_scan_flag(in) ? YES : NO;
}

static void read_verdict(struct scanner *in, void *verdict)
{
    *(enum verdict *)verdict = (enum verdict)tr_read_choice(in, tr_verdict_names, VERDICT_COUNT);
}

static void check_unique(struct scanner *in, const char *place, struct file *file,
                         const struct change *change)
{
    const char *metric = change->metric ? change->metric : "";
    char *key = tr_format("%zu %s%s", strlen(metric), metric, change->name);

    tr_strings_add(&file->keys, key);
    free(key);

    size_t row = file->keys.count - 1;
    size_t first = tr_index_add(&file->index, file->keys.items[row], row);

    if (first != TR_ABSENT)
        tr_scan_fail(in, place, "rows %zu and %zu are both for %s %s", first + 1, row + 1,
                     change->name, metric);
}

static void add_row(struct scanner *in, void *target)
{
    static const struct field fields[] = {
        {"name", tr_field_text, IN_ROW(name), REQUIRED},
        {"metric", tr_field_text, IN_ROW(metric), OPTIONAL},
        {"verdict", read_verdict, IN_ROW(verdict), REQUIRED},
        {"ratio", tr_field_number, IN_ROW(ratio.estimate), OPTIONAL},
        {"ci_low", tr_field_number, IN_ROW(ratio.low), OPTIONAL},
        {"ci_high", tr_field_number, IN_ROW(ratio.high), OPTIONAL},
        {"threshold", tr_field_number, IN_ROW(threshold), OPTIONAL},
        {"fails", read_answer, offsetof(struct row, fails), OPTIONAL},
        {"advisory", tr_field_flag, IN_ROW(advisory), OPTIONAL},
        {"output_changed", tr_field_flag, IN_ROW(output_changed), OPTIONAL},
        {"old", tr_field_number, IN_ROW(old_value), OPTIONAL},
        {"new", tr_field_number, IN_ROW(new_value), OPTIONAL},
        {"unit", tr_field_text, IN_ROW(unit), OPTIONAL},
        {"better", tr_field_better, IN_ROW(better), OPTIONAL},
        {"detectable", tr_field_number, IN_ROW(detectable), OPTIONAL},
        {"pairs", tr_field_size, IN_ROW(pairs), OPTIONAL},
        {"shard", tr_field_size, IN_ROW(shard), OPTIONAL},
        {"note", tr_field_text, IN_ROW(note), OPTIONAL},
        {0}};
    struct file *file = target;
    const char *place = tr_scan_next(in);
    struct change *change = tr_comparison_add(&file->comparison, NULL, NULL, VERDICT_FAILED);
    struct row row = {*change, UNSAID};

    tr_read_fields(in, fields, &row);
    *change = row.change;
    change->fails = row.fails == YES;
    *TR_PUSH(file->unsaid, file->row_count) = row.fails == UNSAID;
    if (!in->failed)
        check_unique(in, place, file, change);
}

static void read_rows(struct scanner *in, void *file)
{
    tr_read_each(in, add_row, file, TR_MAX_FILE_CASES, "rows");
}

static void read_side(struct scanner *in, void *side)
{
    static const struct field fields[] = {
        {"label", tr_field_text, offsetof(struct side, label), OPTIONAL},
        {"context", tr_field_context, offsetof(struct side, context), OPTIONAL},
        {0}};

    tr_read_fields(in, fields, side);
}

static void add_difference(struct scanner *in, void *target)
{
    static const struct field fields[] = {
        {"key", tr_field_text, offsetof(struct difference, key), REQUIRED},
        {"old", tr_field_text, offsetof(struct difference, old_value), OPTIONAL},
        {"new", tr_field_text, offsetof(struct difference, new_value), OPTIONAL},
        {0}};
    struct comparison *comparison = target;

    tr_read_fields(in, fields, TR_PUSH(comparison->differences, comparison->difference_count));
}

static void read_differences(struct scanner *in, void *comparison)
{
    tr_read_each(in, add_difference, comparison, TR_MAX_LIST_ITEMS, "differences");
}

static void read_shard_contexts(struct scanner *in, void *target)
{
    struct comparison *comparison = target;

    tr_read_contexts(in, &comparison->shard_contexts, &comparison->shard_count);
}

/* Whatever else it leaves out, a file that says that it failed never reads as a pass. */
static void settle_outcome(struct file *file)
{
    struct comparison *comparison = &file->comparison;

    for (size_t i = 0; i < file->row_count; i++) {
        struct change *change = &comparison->changes[i];

        if (file->unsaid[i] && file->passed != YES && !change->advisory)
            change->fails =
                change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_FAILED;
    }
    if (file->passed == NO && tr_comparison_outcome(comparison) == OUTCOME_PASSED)
        tr_strings_add(&comparison->missing, "the file says that the gate failed, but not why");
}

void tr_scan_comparison(struct scanner *in, struct comparison *comparison)
{
    static const struct field fields[] = {
        {"passed", read_answer, offsetof(struct file, passed), OPTIONAL},
        {"complete", tr_field_flag, IN_FILE(complete), OPTIONAL},
        {"method", tr_field_text, IN_FILE(method), OPTIONAL},
        {"confidence", tr_field_number, IN_FILE(confidence), OPTIONAL},
        {"fail_on", tr_field_strings, IN_FILE(fail_on), OPTIONAL},
        {"wanted", tr_field_strings, IN_FILE(wanted), OPTIONAL},
        {"missing", tr_field_strings, IN_FILE(missing), OPTIONAL},
        {"notes", tr_field_strings, IN_FILE(notes), OPTIONAL},
        {"old", read_side, IN_FILE(old_side), OPTIONAL},
        {"new", read_side, IN_FILE(new_side), OPTIONAL},
        {"differences", read_differences, offsetof(struct file, comparison), OPTIONAL},
        {"shard", tr_field_shard, IN_FILE(shard), OPTIONAL},
        {"shard_contexts", read_shard_contexts, offsetof(struct file, comparison), OPTIONAL},
        {"cases", read_rows, 0, REQUIRED},
        {0}};
    struct file file = {.comparison = {.complete = true, .confidence = NAN}};

    tr_read_fields(in, fields, &file);
    settle_outcome(&file);
    *comparison = file.comparison;
    tr_index_free(&file.index);
    tr_strings_free(&file.keys);
    free(file.unsaid);
}
