/* Streams JSON. A tree would cost twenty times the memory, at every checkpoint. */
#include "results/emit.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "results/decimal.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

static void quote(FILE *stream, const char *text)
{
    char *valid = tr_valid_utf8(text);

    putc_unlocked('"', stream);
    for (const unsigned char *at = (const unsigned char *)valid; *at; at++) {
        if (*at == '"' || *at == '\\')
            fprintf(stream, "\\%c", *at);
        else if (*at == '\n')
            fputs("\\n", stream);
        else if (*at < 0x20 || *at == 0x7f || *at == '<')
            fprintf(stream, "\\u%04x", *at);
        else if (*at == 0xc2 && at[1] < 0xa0) /* terminals obey these controls too */
            fprintf(stream, "\\u%04x", *++at);
        else
            putc_unlocked(*at, stream);
    }
    putc_unlocked('"', stream);
    free(valid);
}

static void begin(struct emitter *out, const char *key)
{
    if (out->filled)
        putc_unlocked(',', out->stream);
    if (out->new_line)
        fprintf(out->stream, "\n%*s", out->depth, "");
    else if (out->filled && key)
        putc_unlocked(' ', out->stream);
    if (key) {
        quote(out->stream, key);
        fputs(": ", out->stream);
    }
    out->filled = true;
    out->new_line = false;
}

void tr_emit_open(struct emitter *out, const char *key, char bracket)
{
    begin(out, key);
    putc_unlocked(bracket, out->stream);
    out->depth++;
    out->filled = false;
}

void tr_emit_close(struct emitter *out, char bracket)
{
    putc_unlocked(bracket, out->stream);
    out->filled = true;
    if (--out->depth == 0)
        putc_unlocked('\n', out->stream);
}

void tr_emit_line(struct emitter *out)
{
    out->new_line = true;
}

void tr_emit_text(struct emitter *out, const char *key, const char *text)
{
    if (!text)
        return;
    begin(out, key);
    quote(out->stream, text);
}

void tr_emit_number(struct emitter *out, const char *key, double number)
{
    if (!isfinite(number))
        return;

    struct label label = tr_decimal(number);

    begin(out, key);
    fputs(label.text, out->stream);
}

void tr_emit_integer(struct emitter *out, const char *key, int64_t number)
{
    begin(out, key);
    fprintf(out->stream, "%" PRId64, number);
}

void tr_emit_flag(struct emitter *out, const char *key, bool flag)
{
    begin(out, key);
    fputs(flag ? "true" : "false", out->stream);
}

void tr_emit_count(struct emitter *out, const char *key, uint64_t count)
{
    if (!count)
        return;
    begin(out, key);
    fprintf(out->stream, "%" PRIu64, count);
}

void tr_emit_strings(struct emitter *out, const char *key, const struct strings *strings)
{
    if (!strings->count)
        return;
    tr_emit_open(out, key, '[');
    for (size_t i = 0; i < strings->count; i++)
        tr_emit_text(out, NULL, strings->items[i]);
    tr_emit_close(out, ']');
}

void tr_emit_series(struct emitter *out, const char *key, const struct series *series)
{
    if (!series->processes)
        return;
    tr_emit_open(out, key, '[');
    for (size_t process = 0, at = 0; process < series->processes; process++) {
        tr_emit_open(out, NULL, '[');
        for (; at < series->ends[process]; at++)
            tr_emit_number(out, NULL, series->values[at]);
        tr_emit_close(out, ']');
    }
    tr_emit_close(out, ']');
}

static void emit_value(struct emitter *out, const char *key, json_t *value)
{
    if (!value || json_is_object(value)) {
        tr_emit_open(out, key, '{');
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
            emit_value(out, json_object_iter_key(at), json_object_iter_value(at));
        tr_emit_close(out, '}');
    } else if (json_is_array(value)) {
        tr_emit_open(out, key, '[');
        for (size_t i = 0; i < json_array_size(value); i++)
            emit_value(out, NULL, json_array_get(value, i));
        tr_emit_close(out, ']');
    } else if (json_is_string(value)) {
        tr_emit_text(out, key, json_string_value(value));
    } else if (json_is_integer(value)) {
        tr_emit_integer(out, key, json_integer_value(value));
    } else if (json_is_real(value)) {
        tr_emit_number(out, key, json_real_value(value));
    } else if (json_is_boolean(value)) {
        tr_emit_flag(out, key, json_is_true(value));
    } else {
        begin(out, key);
        fputs("null", out->stream);
    }
}

void tr_emit_context(struct emitter *out, const char *key, const context *facts)
{
    emit_value(out, key, (json_t *)facts); /* jansson's iterators don't take const */
}

void tr_emit_ratio(struct emitter *out, struct interval ratio)
{
    tr_emit_number(out, "ratio", ratio.estimate);
    tr_emit_number(out, "ci_low", ratio.low);
    tr_emit_number(out, "ci_high", ratio.high);
}
