/* The JSON grammar. */
#include "tool/read/scan.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "results/decimal.h"
#include "tool/read/bounds.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

void tr_scanner_free(struct scanner *in)
{
    tr_text_free(&in->key);
    tr_text_free(&in->string);
}

void tr_scan_fail(struct scanner *in, const char *place, const char *format, ...)
{
    size_t line = 1, column = 1;
    va_list args;
    bool quiet = in->failed || !in->error;

    in->failed = true;
    if (quiet)
        return;
    for (const char *at = in->start; at < place; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    va_start(args, format);
    char *cause = tr_vformat(format, args);
    va_end(args);
    tr_error_set(in->error, "%s:%zu:%zu: %s", in->path, line, column, cause);
    free(cause);
}

static void cut_short(struct scanner *in)
{
    in->at = in->end;
    tr_scan_fail(in, in->end,
                 "the file ends before its JSON does: it is truncated\n"
                 "  check that the run finished and that the whole file was copied");
}

void tr_scan_expected(struct scanner *in, const char *wanted)
{
    size_t length = 0;

    if (in->failed)
        return;
    while (length < 24 && in->at[length] && !strchr(",]}\r\n", in->at[length]))
        length++;
    if (in->at + length == in->end)
        cut_short(in);
    else if (!*in->at)
        tr_scan_fail(in, in->at, "expected %s, but found a zero byte", wanted);
    else
        tr_scan_fail(in, in->at, "expected %s%s%.60s%s, but found '%.*s'", wanted,
                     in->key.length ? " after \"" : "", in->key.length ? in->key.data : "",
                     in->key.length ? "\"" : "", length ? (int)length : 1, in->at);
}

bool tr_scan_has_room(struct scanner *in, size_t count, size_t limit, const char *what)
{
    if (count >= limit)
        tr_scan_fail(in, in->at, "more than the limit of %zu %s", limit, what);
    return !in->failed;
}

const char *tr_scan_next(struct scanner *in)
{
    while (*in->at == ' ' || *in->at == '\n' || *in->at == '\r' || *in->at == '\t')
        in->at++;
    return in->at;
}

static bool take(struct scanner *in, char wanted)
{
    if (in->failed || *tr_scan_next(in) != wanted)
        return false;
    in->at++;
    return true;
}

static bool take_word(struct scanner *in, const char *word)
{
    if (in->failed || *tr_scan_next(in) != *word || !tr_starts_with(in->at, word))
        return false;
    in->at += strlen(word);
    return true;
}

void tr_scan_open(struct scanner *in, char bracket)
{
    if (!take(in, bracket))
        tr_scan_expected(in, bracket == '{' ? "an object" : "an array");
    tr_scan_has_room(in, (size_t)in->depth++, TR_MAX_DEPTH, "levels of nesting");
    in->fresh = true;
}

static bool more(struct scanner *in, char closing)
{
    bool first = in->fresh;

    in->fresh = false;
    if (take(in, closing)) {
        in->depth--;
        return false;
    }
    if (!first && !take(in, ','))
        tr_scan_expected(in, closing == '}' ? "',' or '}'" : "',' or ']'");
    return !in->failed;
}

bool tr_scan_element(struct scanner *in)
{
    return more(in, ']');
}

/* The code of the \uXXXX at `at`, or -1. */
static long code_unit(const char *at)
{
    char digits[5] = "";

    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[2 + i]))
            return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static const char escapes[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";

/* What a C string of UTF-8 can't hold stays spelled out, so that different names stay different. */
static const char *add_escape(struct text *out, const char *at)
{
    long code = code_unit(at);

    if (code < 0) {
        tr_text_add_bytes(out, &escaped[strchr(escapes, at[1]) - escapes], 1);
        return at + 2;
    }

    long low = code_unit(at + 6);

    if (code >> 10 == 0x36 && low >= 0xdc00 && low < 0xe000) {
        tr_text_add_utf8(out, (uint32_t)(0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff))));
        return at + 12;
    }
    if (code == 0 || code >> 11 == 0x1b)
        tr_text_add_bytes(out, at, 6);
    else
        tr_text_add_utf8(out, (uint32_t)code);
    return at + 6;
}

/* Moves to the closing quote. One bad escape shows that the writer escaped nothing, so that the
 * \n in "C:\src\new" is no line break either. */
static void find_quote(struct scanner *in, bool *has_escapes, bool *ascii)
{
    bool raw = false;

    for (; !in->failed && *in->at != '"'; in->at++) {
        unsigned char byte = (unsigned char)*in->at;

        *ascii &= byte < 0x80;
        if (in->at == in->end || (byte == '\\' && in->end - in->at < 6 && !strchr(in->at, '"'))) {
            cut_short(in);
            return;
        }
        if (byte < 0x20 && (!in->lax || !byte || byte == '\n')) {
            tr_scan_fail(in, in->at, "a string holds a control character or lacks its end quote");
        } else if (byte == '\\' &&
                   ((in->at[1] && strchr(escapes, in->at[1])) || code_unit(in->at) >= 0)) {
            *has_escapes = true;
            in->at++;
        } else if (byte == '\\') {
            raw = true;
            if (!in->lax)
                tr_scan_fail(in, in->at, "a backslash in a string must be written as \\\\");
        }
    }
    *has_escapes &= !raw;
}

static const char *read_string(struct scanner *in, struct text *out, const char *wanted)
{
    bool has_escapes = false, ascii = true;

    if (!take(in, '"'))
        tr_scan_expected(in, wanted);

    const char *from = in->at;

    find_quote(in, &has_escapes, &ascii);
    out->length = 0;
    tr_text_add(out, "");
    if (in->failed)
        return out->data;
    for (const char *slash; has_escapes && (slash = memchr(from, '\\', in->at - from));) {
        tr_text_add_bytes(out, from, slash - from);
        from = add_escape(out, slash);
    }
    tr_text_add_bytes(out, from, in->at++ - from);
    if (!ascii) {
        char *valid = tr_valid_utf8(out->data);

        out->length = 0;
        tr_text_add(out, valid);
        free(valid);
    }
    return out->data;
}

const char *tr_scan_string(struct scanner *in)
{
    return read_string(in, &in->string, "a string");
}

bool tr_scan_null(struct scanner *in)
{
    return take_word(in, "null");
}

bool tr_scan_member(struct scanner *in)
{
    while (more(in, '}')) {
        read_string(in, &in->key, "a key in double quotes");
        if (!take(in, ':'))
            tr_scan_expected(in, "':'");
        if (!tr_scan_null(in))
            return !in->failed;
    }
    return false;
}

/* The length of a C library's spelling of NaN or infinity, or 0. */
static size_t non_finite(const char *at)
{
    static const char *const words[] = {"nan(ind)", "nan", "infinity", "inf"};
    size_t sign = *at == '-';

    for (size_t i = 0; i < TR_COUNT(words); i++)
        if (strncasecmp(at + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

bool tr_scan_at_number(struct scanner *in)
{
    const char *at = tr_scan_next(in);

    return *at == '-' || (*at >= '0' && *at <= '9') || non_finite(at);
}

double tr_scan_number(struct scanner *in)
{
    double value = NAN;
    const char *end = in->failed ? NULL : tr_decimal_scan(tr_scan_next(in), &value);

    if (!end && in->lax && non_finite(in->at))
        end = in->at + non_finite(in->at);
    if (!end || (!in->lax && !isfinite(value)))
        tr_scan_expected(in, end || non_finite(in->at) ? "a finite number" : "a number");
    else
        in->at = end;
    return in->failed || !isfinite(value) ? NAN : value;
}

bool tr_scan_flag(struct scanner *in)
{
    if (take_word(in, "true"))
        return true;
    if (!take_word(in, "false"))
        tr_scan_expected(in, "true or false");
    return false;
}

void tr_scan_skip(struct scanner *in)
{
    char next = *tr_scan_next(in);

    if (next == '{') {
        for (tr_scan_open(in, '{'); tr_scan_member(in);)
            tr_scan_skip(in);
    } else if (next == '[') {
        for (tr_scan_open(in, '['); tr_scan_element(in);)
            tr_scan_skip(in);
    } else if (next == '"') {
        tr_scan_string(in);
    } else if (tr_scan_at_number(in)) {
        tr_scan_number(in);
    } else if (!take_word(in, "true") && !take_word(in, "false") && !tr_scan_null(in)) {
        tr_scan_expected(in, "a value");
    }
}
