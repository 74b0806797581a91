/* Builds and writes JSON with jansson. */
#include "results/json.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/unicode.h"

#include <math.h>
#include <string.h>

json_t *tr_json_put(json_t *parent, const char *key, json_t *value)
{
    TR_AUTOFREE char *valid = key ? tr_valid_utf8(key) : NULL;

    if (key ? json_object_set_new(parent, valid, value) : json_array_append_new(parent, value))
        tr_out_of_memory();
    return value;
}

void tr_json_put_text(json_t *parent, const char *key, const char *text)
{
    TR_AUTOFREE char *valid = text ? tr_valid_utf8(text) : NULL;

    if (valid)
        tr_json_put(parent, key, json_string(valid));
}

void tr_json_put_number(json_t *parent, const char *key, double number)
{
    if (number == floor(number) && fabs(number) <= 0x1p53)
        tr_json_put(parent, key, json_integer((json_int_t)number));
    else if (isfinite(number))
        tr_json_put(parent, key, json_real(number));
}

void tr_json_put_count(json_t *parent, const char *key, uint64_t count)
{
    if (count)
        tr_json_put(parent, key, json_integer((json_int_t)count));
}

void tr_json_put_flag(json_t *parent, const char *key, bool flag)
{
    if (flag)
        tr_json_put(parent, key, json_true());
}

void tr_json_put_strings(json_t *parent, const char *key, const struct strings *strings)
{
    json_t *list = strings->count ? tr_json_put(parent, key, json_array()) : NULL;

    for (size_t i = 0; i < strings->count; i++)
        tr_json_put_text(list, NULL, strings->items[i]);
}

void tr_json_append_number(json_t *object, const char *key, double number)
{
    TR_AUTOFREE char *valid = tr_valid_utf8(key);
    json_t *list = json_object_get(object, valid);

    if (isfinite(number))
        tr_json_put(list ? list : tr_json_put(object, valid, json_array()), NULL,
                    json_real(number));
}

const char *tr_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double tr_json_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool tr_json_flag(const json_t *object, const char *key)
{
    return json_object_get(object, key) == json_true();
}

static int collect(const char *bytes, size_t size, void *text)
{
    tr_text_add_bytes(text, bytes, size);
    return 0;
}

/* Copies a string from its opening quote, and returns its end. jansson leaves '<' as it is; the
 * controls from DEL to U+009F, which terminals obey; and "##", which CI services do. */
static const char *put_string(FILE *stream, const char *text)
{
    const unsigned char *at = (const unsigned char *)text;

    do {
        if (*at == '\\')
            putc_unlocked(*at++, stream);
        if (*at == '<' || *at == 0x7f || (*at == '#' && at[1] == '#') ||
            (*at == 0xc2 && at[1] < 0xa0))
            fprintf(stream, "\\u%04x", *at == 0xc2 ? *++at : *at);
        else
            putc_unlocked(*at, stream);
    } while (*++at != '"');
    putc_unlocked('"', stream);
    return (const char *)at + 1;
}

/* Before 2.14.1 jansson spells 41.2 as 41.200000000000003, which would double a file's size. */
static const char *put_number(FILE *stream, const char *text)
{
    size_t length = strspn(text, "0123456789.e-");

    if (length > 16 && memchr(text, '.', length))
        fputs(tr_shortest(strtod(text, NULL)).text, stream);
    else
        fwrite(text, 1, length, stream);
    return text + length;
}

void tr_json_write(FILE *stream, json_t *value, size_t flags)
{
    TR_AUTO(text) text = {0};

    if (json_dump_callback(value, collect, &text, flags | JSON_ENCODE_ANY) != 0)
        tr_out_of_memory();

    locale_t before = tr_use_c_locale();

    for (const char *at = text.data; at && *at;) {
        if (*at == '"')
            at = put_string(stream, at);
        else if (*at >= '0' && *at <= '9')
            at = put_number(stream, at);
        else
            putc_unlocked(*at++, stream);
    }
    uselocale(before);
    json_decref(value);
}

struct json_list tr_json_begin_list(FILE *stream, json_t *heading, const char *key)
{
    const char *separator = "{", *name;
    json_t *value;

    json_object_foreach(heading, name, value) {
        bool is_long = *separator == ',' && (json_is_object(value) || json_is_array(value));

        fprintf(stream, "%s\"%s\": ", is_long ? ",\n " : separator, name);
        tr_json_write(stream, json_incref(value), 0);
        separator = ", ";
    }
    fprintf(stream, ",\n \"%s\": [", key);
    json_decref(heading);
    return (struct json_list){stream, 0};
}

void tr_json_write_item(struct json_list *list, json_t *item)
{
    fputs(list->count++ ? ",\n  " : "\n  ", list->stream);
    tr_json_write(list->stream, item, 0);
}

void tr_json_end_list(const struct json_list *list)
{
    fputs("]}\n", list->stream);
}
