/* Reads the rows and the context of Google Benchmark's JSON, from any release. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/read/bounds.h"
#include "tool/read/fields.h"
#include "tool/read/gbench.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

struct file {
    context *context;
    struct gbench_row *rows;
    size_t count;
};

/* A row, with the keys that only say how to read its others. */
struct raw_row {
    struct gbench_row row;
    char *run_name, *run_type, *time_unit;
    bool error, skipped, no_cpu_time;
    double ignored;
};

#define IN_ROW(member) offsetof(struct raw_row, member)

static const struct field known_keys[] = {
    {"name", tr_field_text, IN_ROW(row.name), OPTIONAL},
    {"family_index", tr_field_count, IN_ROW(row.family), OPTIONAL},
    {"per_family_instance_index", tr_field_count, IN_ROW(row.instance), OPTIONAL},
    {"run_name", tr_field_text, IN_ROW(run_name), OPTIONAL},
    {"run_type", tr_field_text, IN_ROW(run_type), OPTIONAL},
    {"repetitions", tr_field_count, IN_ROW(row.repetitions), OPTIONAL},
    {"repetition_index", tr_field_number, IN_ROW(ignored), OPTIONAL},
    {"threads", tr_field_number, IN_ROW(ignored), OPTIONAL},
    {"iterations", tr_field_count, IN_ROW(row.iterations), OPTIONAL},
    {"time_unit", tr_field_text, IN_ROW(time_unit), OPTIONAL},
    {"aggregate_name", tr_field_text, IN_ROW(row.aggregate), OPTIONAL},
    {"error_occurred", tr_field_flag, IN_ROW(error), OPTIONAL},
    {"error_message", tr_field_text, IN_ROW(row.reason), OPTIONAL},
    {"skipped", tr_field_flag, IN_ROW(skipped), OPTIONAL},
    {"skip_message", tr_field_text, IN_ROW(row.reason), OPTIONAL},
    {"big_o", tr_field_text, IN_ROW(row.big_o), OPTIONAL},
    {"real_coefficient", tr_field_number, IN_ROW(row.coefficient), OPTIONAL},
    {"cpu_coefficient", tr_field_number, IN_ROW(ignored), OPTIONAL},
    {"cpu_time_is_real_time", tr_field_flag, IN_ROW(no_cpu_time), OPTIONAL},
    {0}};

static const struct field *field_for(const char *key)
{
    const struct field *field = known_keys;

    while (field->key && !tr_same(field->key, key))
        field++;
    return field;
}

bool tr_gbench_is_row_key(const char *key)
{
    return field_for(key)->key;
}

static struct gbench_value *find_value(const struct gbench_row *row, const char *key)
{
    for (size_t i = 0; i < row->value_count; i++)
        if (tr_same(row->values[i].key, key))
            return &row->values[i];
    return NULL;
}

static void add_value(struct scanner *in, struct gbench_row *row)
{
    if (find_value(row, in->key.data) ||
        !(tr_scan_at_number(in) || tr_same(in->key.data, "real_time")))
        tr_scan_skip(in);
    else if (tr_scan_has_room(in, row->value_count, TR_MAX_CASE_METRICS, "metrics in a case"))
        *TR_PUSH(row->values, row->value_count) =
            (struct gbench_value){tr_copy(in->key.data), tr_scan_number(in)};
}

/* Counters are plain keys, so one named "iterations" or "skipped" shares a key of the row's own.
 * It is known by coming second, or by being a number where none belongs. */
static void read_members(struct scanner *in, struct raw_row *raw)
{
    uint32_t seen = 0;

    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        const struct field *field = field_for(in->key.data);
        ptrdiff_t i = field - known_keys;
        bool numeric = field->read == tr_field_number || field->read == tr_field_count;

        if (!field->key || seen >> i & 1 || (!numeric && tr_scan_at_number(in))) {
            add_value(in, &raw->row);
        } else {
            seen |= UINT32_C(1) << i;
            field->read(in, (char *)raw + field->offset);
        }
    }
}

/* Cuts "_" and `aggregate` off the row's name, if it ends so. */
static bool cut_suffix(struct gbench_row *row, const char *aggregate)
{
    size_t length = strlen(row->name), cut = strlen(aggregate) + 1;

    if (length <= cut || row->name[length - cut] != '_' ||
        !tr_same(row->name + length - cut + 1, aggregate))
        return false;
    row->name[length - cut] = '\0';
    tr_replace(&row->aggregate, aggregate);
    return true;
}

static void interpret(struct scanner *in, const char *place, struct raw_row *raw)
{
    struct gbench_row *row = &raw->row;
    struct gbench_value *real = find_value(row, "real_time"), *cpu = find_value(row, "cpu_time");
    const struct gbench_value *rms = find_value(row, "rms");
    double factor = raw->time_unit ? tr_nanoseconds_in(raw->time_unit) : 1;

    row->status = raw->error ? STATUS_FAILED : raw->skipped ? STATUS_SKIPPED : STATUS_OK;
    row->typed = raw->run_type;
    row->rms = rms ? rms->number : NAN;
    row->coefficient *= factor;
    if (factor == 0)
        tr_scan_fail(in, place, "the time_unit \"%.60s\" is not one of ns, us, ms, s",
                     raw->time_unit);
    if (real)
        real->number *= factor;
    if (cpu)
        cpu->number *= factor;
    if (cpu && raw->no_cpu_time) {
        free(cpu->key);
        memmove(cpu, cpu + 1, (size_t)(row->values + --row->value_count - cpu) * sizeof *cpu);
    }
    if (row->aggregate && raw->run_name)
        tr_replace(&row->name, raw->run_name);
    else if (row->aggregate)
        cut_suffix(row, row->aggregate);
    else if (!(row->big_o && cut_suffix(row, "BigO")) && !(rms && !real && cut_suffix(row, "RMS")))
        row->typed &= !tr_same(raw->run_type, "aggregate");
    if (!real && !row->aggregate && row->status == STATUS_OK)
        tr_scan_fail(in, place, "%s has no \"real_time\", so this is not Google Benchmark's JSON",
                     row->name);
}

static void add_row(struct scanner *in, void *target)
{
    struct file *file = target;
    struct raw_row raw = {.row.coefficient = NAN};
    const char *place = tr_scan_next(in);

    read_members(in, &raw);
    if (raw.row.name)
        interpret(in, place, &raw);
    else
        tr_scan_fail(in, place, "this row has no \"name\", so this is not Google Benchmark's JSON");
    *TR_PUSH(file->rows, file->count) = raw.row;
    free(raw.run_name);
    free(raw.run_type);
    free(raw.time_unit);
}

static void read_rows(struct scanner *in, void *file)
{
    tr_read_each(in, add_row, file, TR_MAX_FILE_CASES, "rows");
}

static bool has_row(const struct index *names, const char *name, int length, const char *suffix)
{
    char *wanted = tr_format("%.*s%s", length, name, suffix);
    bool found = tr_index_find(names, wanted) != TR_ABSENT;

    free(wanted);
    return found;
}

/* Without run_type only the name tells. A mean always comes with a stddev, which sets it apart
 * from a benchmark that is itself called BM_mean. */
static void find_old_aggregates(struct file *file)
{
    static const char *const kinds[] = {"mean", "median", "stddev", "cv"};
    bool *has_pair = tr_alloc(file->count, sizeof *has_pair);
    struct index names = {0};

    for (size_t i = 0; i < file->count; i++)
        if (!file->rows[i].typed && !file->rows[i].aggregate)
            tr_index_add(&names, file->rows[i].name, i);
    for (size_t i = 0; i < file->count; i++) {
        const struct gbench_row *row = &file->rows[i];
        const char *last = row->typed || row->aggregate ? NULL : strrchr(row->name, '_');

        has_pair[i] = last && has_row(&names, row->name, (int)(last - row->name), "_mean") &&
                      has_row(&names, row->name, (int)(last - row->name), "_stddev");
    }
    tr_index_free(&names);
    for (size_t i = 0; i < file->count; i++)
        for (size_t kind = 0; has_pair[i] && kind < TR_COUNT(kinds); kind++)
            has_pair[i] = !cut_suffix(&file->rows[i], kinds[kind]);
    free(has_pair);
}

static void rename_fact(context *facts, const char *from, const char *to)
{
    json_t *value = json_object_get(facts, from);

    if (value && !json_object_get(facts, to) && json_object_set(facts, to, value) == 0)
        json_object_del(facts, from);
}

static void translate_caches(const json_t *caches)
{
    static const char *const types[][2] = {
        {"Data", "data"}, {"Instruction", "instruction"}, {"Unified", "unified"}};

    for (size_t i = 0; i < json_array_size(caches); i++) {
        context *cache = json_array_get(caches, i);

        for (size_t j = 0; j < TR_COUNT(types); j++)
            if (tr_same(tr_context_text(cache, "type"), types[j][0]))
                tr_context_set_text(&cache, "type", types[j][1]);
    }
}

/* What --benchmark_context added, such as cpu or commit, is under tare's keys already. */
static void translate_context(context **facts)
{
    const json_t *load = json_array_get(json_object_get(*facts, "load_avg"), 0);

    rename_fact(*facts, "host_name", "host");
    rename_fact(*facts, "num_cpus", "cpus");
    translate_caches(json_object_get(*facts, "caches"));
    if (json_is_number(load)) {
        tr_context_set_number(facts, "load", json_number_value(load));
        json_object_del(*facts, "load_avg");
    }
}

static void free_row(struct gbench_row *row)
{
    for (size_t i = 0; i < row->value_count; i++)
        free(row->values[i].key);
    free(row->values);
    free(row->name);
    free(row->aggregate);
    free(row->reason);
    free(row->big_o);
}

void tr_scan_gbench(struct scanner *in, struct results *results)
{
    static const struct field fields[] = {
        {"context", tr_field_context, offsetof(struct file, context), OPTIONAL},
        {"benchmarks", read_rows, 0, REQUIRED},
        {0}};
    const char *place = tr_scan_next(in);
    struct file file = {0};

    tr_read_fields(in, fields, &file);
    *results = (struct results){
        .complete = true, .source = tr_copy(TR_GBENCH_SOURCE), .context = file.context};
    if (!in->failed) {
        find_old_aggregates(&file);
        translate_context(&results->context);

        const char *crowded = tr_gbench_gather(file.rows, file.count, results);

        if (crowded)
            tr_scan_fail(in, place, "%s has more than the limit of %d metrics in a case", crowded,
                         TR_MAX_CASE_METRICS);
    }
    for (size_t i = 0; i < file.count; i++)
        free_row(&file.rows[i]);
    free(file.rows);
}
