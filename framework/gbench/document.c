/* Puts the context and the cases' rows together, and lets a reporter read them. */
#include "gbench/document.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/text.h"
#include "gbench/complexity.h"
#include "main/command.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static json_t *own_context, *document, *rows; /* the document owns the rows */

void tare_gbench_add_context(const char *key, const char *value)
{
    if (!own_context)
        own_context = json_object();
    if (tr_same(tr_json_text(own_context, key), value))
        return;
    if (json_object_get(own_context, key))
        tare_gbench_note(key, "the context has that key already");
    else if (json_object_set_new(own_context, key, json_string(value)) != 0)
        tare_gbench_note(key, "the context takes only UTF-8");
}

void tr_gb_forget_rows(void)
{
    TR_AUTOFREE char *list = tr_copy(tare_gbench_flag("context"));
    char *rest = *list ? list : NULL;

    for (char *value; (value = strsep(&rest, ","));) {
        const char *key = strsep(&value, "=");

        if (!value)
            exit(TR_REPORT_ERROR(EXIT_USAGE, "--benchmark_context: '%s' is not KEY=VALUE", key));
        tare_gbench_add_context(key, value);
    }
    json_decref(document);
    rows = json_array();
    document = json_pack("{s{} so}", "context", "benchmarks", rows);
}

static void fill_context(json_t *context, const json_t *given)
{
    static const char *const keys[][2] = {
        {"date", "date"}, {"host", "host_name"}, {"cpus", "num_cpus"},     {"caches", "caches"},
        {"cpu", "cpu"},   {"flags", "flags"},    {"compiler", "compiler"}, {"commit", "commit"}};
    json_t *cache;
    size_t index;

    for (size_t i = 0; i < TR_COUNT(keys); i++)
        json_object_set_new(context, keys[i][1],
                            json_deep_copy(json_object_get(given, keys[i][0])));
    json_array_foreach(json_object_get(context, "caches"), index, cache) {
        const char *type = tr_json_text(cache, "type");

        json_object_set_new(cache, "type", json_sprintf("%c%s", toupper(*type), type + 1));
    }
    tr_json_put_text(context, "executable", tare_gbench_program());
    json_object_set_new(context, "exported_by", json_string("tare " TARE_VERSION));
    json_object_set_new(context, "json_schema_version", json_integer(1));
    json_object_update(context, own_context);
}

/* A case that tare's own flags left out has no result, and gets no row. */
void tr_gb_make_rows(const struct results *results, size_t first, const struct google_case *cases,
                     size_t count, FILE *table)
{
    TR_AUTOFREE struct point *points = tr_alloc(count, sizeof *points);
    TR_AUTO(index) names = {0};
    size_t point_count = 0;

    fill_context(json_object_get(document, "context"), results->context);
    for (size_t i = first; i < results->case_count; i++)
        tr_index_add(&names, results->cases[i].name, i);
    for (size_t i = 0; i < count; i++) {
        size_t found = tr_index_find(&names, cases[i].unique);

        if (found != TR_ABSENT) {
            points[point_count] = tr_gb_add_rows(rows, &cases[i], &results->cases[found]);
            point_count += isfinite(points[point_count].size + points[point_count].real) != 0;
        }
        if (i + 1 == count || cases[i + 1].family != cases[i].family) {
            tr_gb_add_fit(rows, &cases[i - cases[i].index], points, point_count, table);
            point_count = 0;
        }
    }
}

json_t *tr_gb_document(void)
{
    return document;
}

void tr_gb_use_document(json_t *other)
{
    json_decref(document);
    document = json_incref(other);
    rows = json_object_get(document, "benchmarks");
}

char *tare_gbench_json(void)
{
    json_auto_t *copy = json_deep_copy(document);
    json_t *row;
    size_t index;

    json_array_foreach(json_object_get(copy, "benchmarks"), index, row)
        json_object_del(row, REPORTERS_KEY);

    char *text = json_dumps(copy, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

    return text ? text : tr_copy("");
}

static const json_t *holder_of(size_t row, const char *key)
{
    const json_t *own = json_array_get(rows, row);

    return json_object_get(own, key) && tr_gb_is_row_key(key) ? own
                                                              : json_object_get(own, REPORTERS_KEY);
}

size_t tare_gbench_row_count(void)
{
    return json_array_size(rows);
}

const char *tare_gbench_row_text(size_t row, const char *key)
{
    const char *text = tr_json_text(holder_of(row, key), key);

    return text ? text : "";
}

double tare_gbench_row_number(size_t row, const char *key)
{
    return tr_json_number(holder_of(row, key), key);
}

const char *tare_gbench_row_counter(size_t row, size_t index, double *number)
{
    const char *key;
    json_t *value;

    json_object_foreach(json_array_get(rows, row), key, value) {
        *number = json_number_value(value);
        if (!tr_gb_is_row_key(key) && index-- == 0)
            return key;
    }
    return NULL;
}
