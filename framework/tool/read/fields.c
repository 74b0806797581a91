/* The kinds of value that results and comparisons share. */
#include "tool/read/fields.h"

#include "base/memory.h"
#include "tool/read/bounds.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

void tr_read_fields(struct scanner *in, const struct field *fields, void *target)
{
    const char *place = tr_scan_next(in);
    uint32_t seen = 0;

    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        size_t i = 0;

        while (fields[i].key && strcmp(fields[i].key, in->key.data) != 0)
            i++;
        if (!fields[i].key) {
            tr_scan_skip(in);
        } else if (seen >> i & 1) {
            tr_scan_fail(in, in->at, "\"%s\" is given twice", fields[i].key);
        } else {
            seen |= UINT32_C(1) << i;
            fields[i].read(in, (char *)target + fields[i].offset);
        }
    }
    for (size_t i = 0; fields[i].key; i++)
        if (fields[i].need == REQUIRED && !(seen >> i & 1))
            tr_scan_fail(in, place, "this object has no \"%s\"", fields[i].key);
}

void tr_read_each(struct scanner *in, tr_field_reader *read, void *target, size_t limit,
                  const char *what)
{
    size_t count = 0;

    for (tr_scan_open(in, '['); tr_scan_element(in) && tr_scan_has_room(in, count++, limit, what);)
        read(in, target);
}

size_t tr_read_choice(struct scanner *in, const char *const *names, size_t count)
{
    const char *place = tr_scan_next(in), *word = tr_scan_string(in);
    struct text known = {0};

    for (size_t i = 0; i < count; i++)
        if (tr_same(names[i], word))
            return i;
    for (size_t i = 0; i < count; i++)
        if (names[i])
            tr_text_addf(&known, "%s%s", known.length ? ", " : "", names[i]);
    tr_scan_fail(in, place, "\"%s\" is \"%.60s\", which is not one of %s", in->key.data, word,
                 known.data);
    tr_text_free(&known);
    return 0;
}

void tr_field_text(struct scanner *in, void *field)
{
    tr_replace(field, tr_scan_string(in));
}

void tr_field_number(struct scanner *in, void *field)
{
    *(double *)field = tr_scan_number(in);
}

void tr_field_flag(struct scanner *in, void *field)
{
    *(bool *)field = tr_scan_flag(in);
}

/* Digits alone are taken from the text, since a double holds only 53 bits of them. */
static bool scan_integer(struct scanner *in, double *number, int64_t *integer)
{
    const char *place = tr_scan_next(in);
    char *end;

    *number = tr_scan_number(in);
    errno = 0;
    *integer = strtoll(place, &end, 10);
    if (end == in->at)
        return errno == 0 && !in->failed;
    if (*number != floor(*number) || fabs(*number) > 0x1p53)
        return false;
    *integer = (int64_t)*number;
    return true;
}

void tr_field_integer(struct scanner *in, void *field)
{
    const char *place = tr_scan_next(in);
    double number;

    if (!scan_integer(in, &number, field))
        tr_scan_fail(in, place, "\"%s\" must be a whole number that fits 64 bits", in->key.data);
}

void tr_field_count(struct scanner *in, void *field)
{
    const char *place = tr_scan_next(in);
    int64_t count;

    tr_field_integer(in, &count);
    if (count < 0)
        tr_scan_fail(in, place, "\"%s\" can't be negative", in->key.data);
    *(uint64_t *)field = (uint64_t)count;
}

void tr_field_size(struct scanner *in, void *field)
{
    uint64_t count;

    tr_field_count(in, &count);
    *(size_t *)field = (size_t)count;
}

static void add_string(struct scanner *in, void *strings)
{
    tr_strings_add(strings, tr_scan_string(in));
}

void tr_field_strings(struct scanner *in, void *field)
{
    tr_read_each(in, add_string, field, TR_MAX_LIST_ITEMS, "strings in a list");
}

void tr_field_better(struct scanner *in, void *field)
{
    *(enum tare_better *)field =
        (enum tare_better)tr_read_choice(in, tr_better_names, TR_COUNT(tr_better_names));
}

static void add_process(struct scanner *in, void *field)
{
    struct series *series = field;
    size_t before = series->count;

    if (*tr_scan_next(in) != '[')
        tr_scan_expected(in, "an array for each process, as in [[1.5, 1.6], [1.4]],");
    for (tr_scan_open(in, '['); tr_scan_element(in);)
        if (tr_scan_has_room(in, series->count, TR_MAX_SERIES_VALUES, "samples of one metric"))
            *TR_PUSH(series->values, series->count) = tr_scan_number(in);
    if (series->count > before)
        *TR_PUSH(series->ends, series->processes) = series->count;
}

void tr_field_series(struct scanner *in, void *field)
{
    struct series *series = field;

    tr_read_each(in, add_process, series, TR_MAX_SERIES_VALUES, "processes of one metric");
    if (series->count)
        series->values = tr_resize(series->values, series->count, sizeof *series->values);
}

void tr_field_shard(struct scanner *in, void *field)
{
    static const struct field fields[] = {
        {"index", tr_field_size, offsetof(struct shard, index), REQUIRED},
        {"count", tr_field_size, offsetof(struct shard, count), REQUIRED},
        {"suite", tr_field_text, offsetof(struct shard, suite), OPTIONAL},
        {0}};
    const char *place = tr_scan_next(in);
    struct shard *shard = field;

    tr_read_fields(in, fields, shard);
    if (shard->index < 1 || shard->index > shard->count)
        tr_scan_fail(in, place, "there is no shard %zu of %zu", shard->index, shard->count);
}

static json_t *read_value(struct scanner *in);

static json_t *read_object(struct scanner *in)
{
    json_t *object = json_object();

    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        char *key = tr_copy(in->key.data);

        if (json_object_set_new(object, key, read_value(in)) != 0)
            tr_out_of_memory();
        free(key);
    }
    return object;
}

static json_t *read_value(struct scanner *in)
{
    char next = *tr_scan_next(in);
    double number;
    int64_t integer;

    if (!tr_scan_has_room(in, in->context_values++, TR_MAX_CONTEXT_VALUES, "values of context") ||
        tr_scan_null(in))
        return json_null();
    if (next == '{')
        return read_object(in);
    if (next == '[') {
        json_t *array = json_array();

        for (tr_scan_open(in, '['); tr_scan_element(in);)
            if (json_array_append_new(array, read_value(in)) != 0)
                tr_out_of_memory();
        return array;
    }
    if (next == '"')
        return json_string(tr_scan_string(in));
    if (next == 't' || next == 'f')
        return json_boolean(tr_scan_flag(in));
    if (scan_integer(in, &number, &integer))
        return json_integer(integer);
    return isfinite(number) ? json_real(number) : json_null();
}

void tr_field_context(struct scanner *in, void *field)
{
    context **facts = field;

    tr_context_free(*facts);
    *facts = read_object(in);
}

void tr_read_contexts(struct scanner *in, context ***contexts, size_t *count)
{
    for (tr_scan_open(in, '['); tr_scan_element(in);)
        if (tr_scan_has_room(in, *count, TR_MAX_LIST_ITEMS, "shards"))
            tr_field_context(in, tr_contexts_add(contexts, count));
}

double tr_nanoseconds_in(const char *unit)
{
    static const struct {
        const char *unit;
        double nanoseconds;
    } units[] = {{"ns", 1},        {"us", 1e3}, {"\u00b5s", 1e3},
                 {"\u03bcs", 1e3}, {"ms", 1e6}, {"s", 1e9}};

    for (size_t i = 0; i < TR_COUNT(units); i++)
        if (tr_same(unit, units[i].unit))
            return units[i].nanoseconds;
    return 0;
}
