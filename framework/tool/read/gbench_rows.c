/* Reads the rows and the context of Google Benchmark's JSON, from any release. */
#include "base/index.h"
#include "base/memory.h"
#include "tool/read/gbench.h"

#include <string.h>

static bool is_numeric_key(const char *key)
{
    return tr_is_among(key, TR_WORDS("family_index", "per_family_instance_index", "repetitions",
                                     "repetition_index", "threads", "iterations",
                                     "real_coefficient", "cpu_coefficient"));
}

bool tr_gbench_is_row_key(const char *key)
{
    return is_numeric_key(key) ||
           tr_is_among(key, TR_WORDS("name", "run_name", "run_type", "time_unit", "aggregate_name",
                                     "error_occurred", "error_message", "skipped", "skip_message",
                                     "label", "big_o", "cpu_time_is_real_time"));
}

/* Counters are plain keys, so one named "iterations" or "skipped" shares a key of the row's own.
 * It is known by coming second, or by being a number where none belongs. */
static void split_members(json_t *object, json_t *own, json_t *values)
{
    const char *given;
    json_t *value;

    json_object_foreach(object, given, value) {
        const char *key = tr_plain_key(given);
        bool not_finite = tr_is_not_finite(value), is_number = not_finite || json_is_number(value);
        bool is_own = tr_gbench_is_row_key(key) && !json_object_get(own, key) &&
                      (!is_number || is_numeric_key(key));

        if (is_own ? !json_is_null(value) : is_number && !json_object_get(values, key))
            tr_json_put(is_own ? own : values, key, not_finite ? json_null() : json_incref(value));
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
    row->aggregate = aggregate;
    return true;
}

static void read_row(struct reader *in, const json_t *own, struct gbench_row *row)
{
    const char *run_name = tr_read_string(in, own, "run_name"),
               *type = tr_read_string(in, own, "run_type");
    const char *unit = tr_read_string(in, own, "time_unit"),
               *skip = tr_read_string(in, own, "skip_message");
    bool timed = json_object_get(row->values, "real_time"),
         has_rms = json_object_get(row->values, "rms");

    row->aggregate = tr_read_string(in, own, "aggregate_name");
    row->reason = skip ? skip : tr_read_string(in, own, "error_message");
    row->label = tr_json_text(own, "label");
    row->big_o = tr_read_string(in, own, "big_o");
    row->status = tr_read_flag(in, own, "error_occurred", false) ? STATUS_FAILED
                  : tr_read_flag(in, own, "skipped", false)      ? STATUS_SKIPPED
                                                                 : STATUS_OK;
    row->typed = type;
    row->family = tr_read_count(in, own, "family_index");
    row->instance = tr_read_count(in, own, "per_family_instance_index");
    row->repetitions = tr_read_count(in, own, "repetitions");
    row->iterations = tr_read_count(in, own, "iterations");
    row->threads = tr_read_count(in, own, "threads");
    row->nanoseconds = unit ? tr_nanoseconds_in(unit) : 1;
    row->coefficient = row->nanoseconds * tr_read_number(in, own, "real_coefficient");
    if (row->nanoseconds == 0)
        tr_read_fail(in, "the time_unit \"%.60s\" is not one of ns, us, ms, s", unit);
    if (tr_read_flag(in, own, "cpu_time_is_real_time", false))
        json_object_del(row->values, "cpu_time");
    if (row->aggregate && run_name)
        tr_replace(&row->name, run_name);
    else if (row->aggregate)
        cut_suffix(row, row->aggregate);
    else if (!(row->big_o && cut_suffix(row, "BigO")) &&
             !(has_rms && !timed && cut_suffix(row, "RMS")))
        row->typed &= !tr_same(type, "aggregate");
    if (!timed && !row->aggregate && row->status == STATUS_OK)
        tr_read_fail(in,
                     "it has no number for \"real_time\", so this is not Google Benchmark's JSON");
}

static bool has_row(const struct index *names, const char *name, int length, const char *suffix)
{
    TR_AUTOFREE char *wanted = tr_format("%.*s%s", length, name, suffix);

    return tr_index_find(names, wanted) != TR_ABSENT;
}

/* Without run_type only the name tells. A mean always comes with a stddev, which sets it apart
 * from a benchmark that is itself called BM_mean. */
static void find_old_aggregates(struct gbench_row *rows, size_t count)
{
    static const char *const kinds[] = {"mean", "median", "stddev", "cv"};
    TR_AUTOFREE bool *has_pair = tr_alloc(count, sizeof *has_pair);
    TR_AUTO(index) names = {0};

    for (size_t i = 0; i < count; i++)
        if (!rows[i].typed && !rows[i].aggregate)
            tr_index_add(&names, rows[i].name, i);
    for (size_t i = 0; i < count; i++) {
        const struct gbench_row *row = &rows[i];
        const char *last = row->typed || row->aggregate ? NULL : strrchr(row->name, '_');

        has_pair[i] = last && has_row(&names, row->name, (int)(last - row->name), "_mean") &&
                      has_row(&names, row->name, (int)(last - row->name), "_stddev");
    }
    for (size_t i = 0; i < count; i++)
        for (size_t kind = 0; has_pair[i] && kind < TR_COUNT(kinds); kind++)
            has_pair[i] = !cut_suffix(&rows[i], kinds[kind]);
}

static void rename_fact(json_t *context, const char *from, const char *to)
{
    json_t *value = json_object_get(context, from);

    if (value && !json_object_get(context, to) && json_object_set(context, to, value) == 0)
        json_object_del(context, from);
}

/* What --benchmark_context added, such as cpu or commit, is under tare's keys already. */
static void translate_context(json_t *context)
{
    static const char *const types[][2] = {
        {"Data", "data"}, {"Instruction", "instruction"}, {"Unified", "unified"}};
    const json_t *load = json_array_get(json_object_get(context, "load_avg"), 0);
    const json_t *caches = json_object_get(context, "caches");

    rename_fact(context, "host_name", "host");
    rename_fact(context, "num_cpus", "cpus");
    for (size_t i = 0; i < json_array_size(caches); i++)
        for (size_t j = 0; j < TR_COUNT(types); j++)
            if (tr_same(tr_json_text(json_array_get(caches, i), "type"), types[j][0]))
                tr_json_put_text(json_array_get(caches, i), "type", types[j][1]);
    if (json_is_number(load)) {
        tr_json_put_number(context, "load", json_number_value(load));
        json_object_del(context, "load_avg");
    }
}

void tr_read_gbench_json(struct reader *in, const json_t *file, struct results *results)
{
    TR_AUTOFREE struct gbench_row *rows = NULL;
    size_t count = 0;
    json_t *item;

    tr_read_require(in, file, TR_WORDS("benchmarks"));
    *results = (struct results){.complete = true,
                                .source = tr_copy(TR_GBENCH_SOURCE),
                                .context = tr_read_context(in, file)};
    translate_context(results->context);
    TR_READ_EACH(item, in, file, "benchmarks", JSON_OBJECT) {
        struct gbench_row *row = TR_PUSH(rows, count);
        json_auto_t *own = json_object();

        split_members(item, own, row->values = json_object());

        const char *name = tr_read_enter(in, own, "row", index);

        row->name = tr_copy(name ? name : "");
        read_row(in, own, row);
        in->kind = NULL;
    }
    if (!in->failed) {
        find_old_aggregates(rows, count);
        for (size_t i = 0; i < count; i++)
            tr_gbench_convert_threads(&rows[i], results->context);
        tr_gbench_gather(in, rows, count, results);
    }
    for (size_t i = 0; i < count; i++) {
        free(rows[i].name);
        json_decref(rows[i].values);
    }
}
