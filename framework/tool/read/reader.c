/* Checks the kinds of value that all the formats share, and says where a wrong one is. */
#include "tool/read/reader.h"

#include "base/memory.h"
#include "tool/read/repair.h"

#include <math.h>
#include <string.h>

void tr_read_fail(struct reader *in, const char *format, ...)
{
    TR_AUTO(text) place = {0};
    va_list args;

    if (in->failed)
        return;
    tr_text_add(&place, in->path);
    if (in->kind)
        tr_text_addf(&place, ": %s %zu", in->kind, in->number);
    if (in->kind && in->name)
        tr_text_addf(&place, " (%.200s)", in->name);
    if (in->within)
        tr_text_addf(&place, ": in \"%.200s\"", in->within);
    va_start(args, format);
    TR_AUTOFREE char *cause = tr_vformat(format, args);
    va_end(args);
    tr_error_set(in->error, "%s: %s", place.data, cause);
    in->failed = true;
}

const char *tr_read_enter(struct reader *in, const json_t *item, const char *kind, size_t index)
{
    *in = (struct reader){in->path, in->error, in->failed, .kind = kind, .number = index + 1};
    tr_read_require(in, item, TR_WORDS("name"));
    return in->name = tr_read_string(in, item, "name");
}

const char *tr_plain_key(const char *key)
{
    return key + (tr_starts_with(key, TR_REPEATED) ? strlen(TR_REPEATED) : 0);
}

bool tr_is_not_finite(const json_t *value)
{
    return tr_same(json_string_value(value), TR_NOT_FINITE);
}

static const char *const type_names[] = {
    [JSON_OBJECT] = "an object",     [JSON_ARRAY] = "an array",
    [JSON_STRING] = "a string",      [JSON_INTEGER] = "a finite number",
    [JSON_REAL] = "a finite number", [JSON_TRUE] = "true or false",
    [JSON_FALSE] = "true or false",  [JSON_NULL] = "null"};

json_t *tr_read_as(struct reader *in, json_t *value, json_type type, const char *key)
{
    if (in->failed || !value || json_is_null(value))
        return NULL;

    const char *found =
        tr_is_not_finite(value) ? "NaN or infinity" : type_names[json_typeof(value)];

    if (!tr_same(found, type_names[type]))
        tr_read_fail(in, "expected %s for \"%.200s\", but found %s", type_names[type], key, found);
    return in->failed ? NULL : value;
}

json_t *tr_read_member(struct reader *in, const json_t *object, const char *key)
{
    char marked[64] = TR_REPEATED;
    json_t *value = json_object_get(object, key);
    json_t *again = value ? json_object_get(object, strncat(marked, key, 32)) : NULL;

    if (again && json_is_null(value))
        value = again;
    else if (again && !json_is_null(again))
        tr_read_fail(in, "\"%s\" is given twice", key);
    return in->failed || json_is_null(value) ? NULL : value;
}

json_t *tr_read(struct reader *in, const json_t *object, const char *key, json_type type)
{
    return tr_read_as(in, tr_read_member(in, object, key), type, key);
}

void tr_read_require(struct reader *in, const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (!tr_read_member(in, object, *keys))
            tr_read_fail(in, "it has no \"%s\"", *keys);
}

json_t *tr_read_item(struct reader *in, const json_t *object, const char *key, json_type type,
                     size_t index)
{
    const json_t *list = tr_read(in, object, key, JSON_ARRAY);
    json_t *item = json_array_get(list, index);

    if (json_array_size(list) > TR_MAX_LIST_ITEMS)
        tr_read_fail(in, "more than the limit of %d items in \"%s\"", TR_MAX_LIST_ITEMS, key);
    if (json_is_null(item))
        tr_read_fail(in, "item %zu of \"%s\" is null", index + 1, key);
    return tr_read_as(in, item, type, key);
}

const char *tr_read_string(struct reader *in, const json_t *object, const char *key)
{
    return json_string_value(tr_read(in, object, key, JSON_STRING));
}

char *tr_read_copy(struct reader *in, const json_t *object, const char *key)
{
    return tr_copy(tr_read_string(in, object, key));
}

double tr_read_number(struct reader *in, const json_t *object, const char *key)
{
    const json_t *value = tr_read(in, object, key, JSON_REAL);

    return value ? json_number_value(value) : NAN;
}

int64_t tr_read_integer(struct reader *in, const json_t *object, const char *key)
{
    const json_t *value = tr_read(in, object, key, JSON_REAL);
    double real = json_real_value(value);

    if (real != floor(real) || fabs(real) > 0x1p53)
        tr_read_fail(in, "\"%s\" must be a whole number that fits 64 bits", key);
    return in->failed ? 0 : json_is_real(value) ? (int64_t)real : json_integer_value(value);
}

uint64_t tr_read_count(struct reader *in, const json_t *object, const char *key)
{
    int64_t count = tr_read_integer(in, object, key);

    if (count < 0)
        tr_read_fail(in, "\"%s\" can't be negative", key);
    return (uint64_t)count;
}

bool tr_read_flag(struct reader *in, const json_t *object, const char *key, bool otherwise)
{
    const json_t *value = tr_read(in, object, key, JSON_TRUE);

    return value ? json_is_true(value) : otherwise;
}

struct strings tr_read_strings(struct reader *in, const json_t *object, const char *key)
{
    struct strings strings = {0};
    json_t *item;

    TR_READ_EACH(item, in, object, key, JSON_STRING)
        tr_strings_add(&strings, json_string_value(item));
    return strings;
}

struct interval tr_read_ratio(struct reader *in, const json_t *object)
{
    return (struct interval){tr_read_number(in, object, "ratio"),
                             tr_read_number(in, object, "ci_low"),
                             tr_read_number(in, object, "ci_high")};
}

size_t tr_read_choice(struct reader *in, const json_t *object, const char *key,
                      const char *const *names, size_t count, size_t otherwise)
{
    const char *word = tr_read_string(in, object, key);
    TR_AUTO(text) known = {0};

    for (size_t i = 0; word && i < count; i++)
        if (tr_same(names[i], word))
            return i;
    for (size_t i = 0; word && i < count; i++)
        if (names[i])
            tr_text_add_item(&known, ", ", "%s", names[i]);
    if (word)
        tr_read_fail(in, "\"%s\" is \"%.60s\", which is not one of %s", key, word, known.data);
    return otherwise;
}

/* A copy without the repair's marks or absent members. Of a repeated key, the last stands. */
static json_t *tidy(json_t *value)
{
    json_t *copy = json_is_object(value)  ? json_object()
                   : json_is_array(value) ? json_array()
                                          : NULL;
    const char *key;
    json_t *inner;

    json_object_foreach(value, key, inner)
        if (!json_is_null(inner) && !tr_is_not_finite(inner))
            tr_json_put(copy, tr_plain_key(key), tidy(inner));
    for (size_t i = 0; i < json_array_size(value); i++)
        tr_json_put(copy, NULL, tidy(json_array_get(value, i)));
    return copy ? copy : tr_is_not_finite(value) ? json_null() : json_incref(value);
}

json_t *tr_read_context(struct reader *in, const json_t *object)
{
    return tidy(tr_read(in, object, "context", JSON_OBJECT));
}

json_t *tr_read_shards(struct reader *in, const json_t *object, struct shard *shard)
{
    json_t *given = tr_read(in, object, "shard", JSON_OBJECT), *contexts = json_array(), *item;

    *shard = (struct shard){tr_read_count(in, given, "index"), tr_read_count(in, given, "count"),
                            tr_read_copy(in, given, "suite")};
    if (given && (shard->index < 1 || shard->index > shard->count))
        tr_read_fail(in, "there is no shard %zu of %zu", shard->index, shard->count);
    TR_READ_EACH(item, in, object, "shard_contexts", JSON_OBJECT)
        tr_json_put(contexts, NULL, tidy(item));
    return contexts;
}

bool tr_is_known_clock(const char *full_name)
{
    return tr_same(full_name, "wall.time") || tr_same(full_name, "manual.time");
}

void tr_read_kind(struct reader *in, const json_t *object, const char *full_name, const char *unit,
                  enum metric_kind *kind, bool *clock)
{
    *kind =
        (enum metric_kind)tr_read_choice(in, object, "kind", tr_kind_names, TR_COUNT(tr_kind_names),
                                         tr_kind_of(TARE_TOTAL, full_name, unit));
    *clock = tr_read_flag(in, object, "clock", tr_is_known_clock(full_name));
}
