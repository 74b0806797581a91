/* Builds, writes and frees lists of functions. */
#include "results/functions.h"

#include "base/memory.h"

#include <math.h>

struct function *tr_functions_add(struct functions *functions, const char *name)
{
    struct function *function = TR_PUSH(functions->items, functions->count);

    *function =
        (struct function){.name = tr_copy(name), .share = NAN, .old_value = NAN, .new_value = NAN};
    return function;
}

char *tr_function_place(const struct function *function)
{
    struct text text = {0};

    for (size_t i = 0; i < function->with.count; i++)
        tr_text_add_item(&text, ", ", "%s%s", i ? "" : "with ", function->with.items[i]);
    if (function->edited || function->code_changed)
        tr_text_add_item(&text, "; ", function->edited ? "edited" : "code changed");
    if (function->inlined_in.count)
        tr_text_add_item(&text, "; ", "inlined in %s", function->inlined_in.items[0]);
    if (function->inlined_in.count > 1)
        tr_text_addf(&text, " and %zu more", function->inlined_in.count - 1);
    if (function->inlined)
        tr_text_add_item(&text, "; ", "mostly in inlined %s", function->inlined);
    if (function->file && function->line)
        tr_text_add_item(&text, "; ", "%s:%zu", function->file, function->line);
    else if (function->library)
        tr_text_add_item(&text, "; ", "%s", function->library);
    return tr_text_take(&text);
}

static void fill_line(json_t *object, const struct code_line *line)
{
    tr_json_put_text(object, "text", line->text);
    tr_json_put_text(object, "source", line->source);
    tr_json_put_number(object, "share", line->share > 0 ? line->share : NAN);
}

static void fill_row(json_t *object, const struct assembly_row *row, bool two_sides)
{
    tr_json_put_count(object, "skipped", row->skipped);
    tr_json_put_text(object, "label", row->label);
    tr_json_put_flag(object, "differs", row->differs);
    for (size_t i = 0; i < 2; i++)
        if (row->sides[i].text)
            fill_line(two_sides ? tr_json_put(object, i ? "new" : "old", json_object()) : object,
                      &row->sides[i]);
}

static void fill_function(json_t *object, const struct function *function)
{
    tr_json_put_text(object, "name", function->name);
    tr_json_put_number(object, "share", function->share);
    tr_json_put_number(object, "old", function->old_value);
    tr_json_put_number(object, "new", function->new_value);
    tr_json_put_strings(object, "with", &function->with);
    tr_json_put_flag(object, "edited", function->edited);
    tr_json_put_flag(object, "code_changed", function->code_changed);
    tr_json_put_strings(object, "inlined_in", &function->inlined_in);
    tr_json_put_text(object, "inlined", function->inlined);
    tr_json_put_text(object, "file", function->file);
    tr_json_put_count(object, "line", function->line);
    tr_json_put_text(object, "library", function->library);

    json_t *rows = function->row_count ? tr_json_put(object, "assembly", json_array()) : NULL;

    for (size_t i = 0; i < function->row_count; i++)
        fill_row(tr_json_put(rows, NULL, json_object()), &function->rows[i],
                 isnan(function->share));
}

void tr_put_functions(json_t *parent, const struct functions *functions)
{
    json_t *list =
        functions->count
            ? tr_json_put(parent, functions->unsure ? "hottest" : "functions", json_array())
            : NULL;

    tr_json_put_flag(parent, "in_row_unit", list && functions->in_row_unit);
    for (size_t i = 0; i < functions->count; i++)
        fill_function(tr_json_put(list, NULL, json_object()), &functions->items[i]);
}

static void free_function(struct function *function)
{
    for (size_t i = 0; i < function->row_count; i++) {
        free(function->rows[i].label);
        for (size_t side = 0; side < 2; side++) {
            free(function->rows[i].sides[side].text);
            free(function->rows[i].sides[side].source);
        }
    }
    free(function->rows);
    free(function->name);
    free(function->inlined);
    free(function->file);
    free(function->library);
    tr_strings_free(&function->with);
    tr_strings_free(&function->inlined_in);
}

void tr_functions_free(struct functions *functions)
{
    for (size_t i = 0; i < functions->count; i++)
        free_function(&functions->items[i]);
    free(functions->items);
    *functions = (struct functions){0};
}
