/* The facts of a context, kept as JSON. */
#include "results/context.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <jansson.h>
#include <math.h>

static void set(context **facts, const char *key, json_t *value)
{
    if (!*facts)
        *facts = json_object();
    if (json_object_set_new(*facts, key, value) != 0)
        tr_out_of_memory();
}

void tr_context_set_text(context **facts, const char *key, const char *text)
{
    if (!text || !*text)
        return;

    char *valid = tr_valid_utf8(text);

    set(facts, key, json_string(valid));
    free(valid);
}

void tr_context_set_number(context **facts, const char *key, double number)
{
    if (number == floor(number) && fabs(number) <= 0x1p53)
        set(facts, key, json_integer((json_int_t)number));
    else if (isfinite(number))
        set(facts, key, json_real(number));
}

void tr_context_set_flag(context **facts, const char *key, bool flag)
{
    set(facts, key, json_boolean(flag));
}

const char *tr_context_text(const context *facts, const char *key)
{
    return json_string_value(json_object_get(facts, key));
}

double tr_context_number(const context *facts, const char *key)
{
    const json_t *value = json_object_get(facts, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool tr_context_flag(const context *facts, const char *key)
{
    const json_t *value = json_object_get(facts, key);

    return json_is_true(value);
}

context *tr_context_copy(const context *facts)
{
    context *copy = json_deep_copy(facts);

    if (facts && !copy)
        tr_out_of_memory();
    return copy;
}

void tr_context_free(context *facts)
{
    json_decref(facts);
}
