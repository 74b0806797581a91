/* Mends strings, numbers and repeated keys on their way to jansson, which does all the parsing.
 * It is handed a token at a time, so that no more is read than it takes to find a fault. */
#include "tool/read/repair.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "results/json.h"

#include <errno.h>
#include <math.h>
#include <string.h>

struct repair {
    const char *token, *at, *end;
    bool truncated;
    struct text mended; /* the token, as jansson is to see it */
    size_t sent;
    json_t *keys; /* for each open object, the set of its keys so far */
};

/* The code of the \uXXXX at `at`, or -1. */
static long code_unit(const char *at)
{
    char digits[5] = "";

    if (!tr_starts_with(at, "\\u") ||
        strspn(strncat(digits, at + 2, 4), "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(digits, NULL, 16);
}

/* \u0000 and half a surrogate pair stay spelled out, so that different names stay different. */
static size_t add_escape(struct text *out, const char *at)
{
    long code = code_unit(at);
    size_t length = code < 0                                                    ? 2
                    : code / 0x400 == 0x36 && code_unit(at + 6) / 0x400 == 0x37 ? 12
                                                                                : 6;

    if (code == 0 || (length == 6 && code / 0x800 == 0x1b))
        tr_text_add(out, "\\");
    tr_text_add_bytes(out, at, length);
    return length;
}

/* One bad escape shows that the writer escaped nothing, so that the \n in "C:\src\new" is no line
 * break either. Returns the end of the token. */
static const char *add_string(struct text *out, const char *at)
{
    const char *end = ++at;
    bool raw = false;

    for (; *end && *end != '"' && *end != '\n'; end++) {
        if (*end == '\\' && ((end[1] && strchr("\"\\/bfnrt", end[1])) || code_unit(end) >= 0))
            end++;
        else
            raw |= *end == '\\';
    }
    tr_text_add(out, "\"");
    for (size_t length; at < end; at += length ? length : 1) {
        uint32_t code;

        if (!(length = tr_utf8_next(at, &code)))
            tr_text_addf(out, "\\\\x%02x", (unsigned char)*at);
        else if (code < 0x20 || (raw && (code == '\\' || code == '"')))
            tr_text_addf(out, "\\u%04x", (unsigned)code);
        else if (code == '\\')
            length = add_escape(out, at);
        else
            tr_text_add_bytes(out, at, length);
    }
    tr_text_add(out, *end == '"' ? "\"" : "\n");
    return end + (*end == '"');
}

/* A counter may share its name with a key of its row, and jansson would keep only the last. */
static void mark_if_repeated(struct repair *repair)
{
    json_t *keys = json_array_get(repair->keys, json_array_size(repair->keys) - 1);
    TR_AUTOFREE char *key = tr_text_take(&repair->mended);

    tr_text_add(&repair->mended, json_object_get(keys, key) ? "\"" TR_REPEATED : "\"");
    tr_text_add(&repair->mended, key + 1);
    tr_json_put(keys, key, json_null());
}

/* The space at the end keeps jansson from looking ahead into the next token. */
static const char *add_word(struct text *out, const char *at)
{
    size_t length = strcspn(at, " \t\r\n,:[]{}\"");
    char *end;

    tr_text_add_bytes(out, at, length);
    if ((length > 18 || strpbrk(out->data, "eEnN")) && !isfinite(strtod(at, &end)) &&
        end == at + length) {
        out->length = 0;
        tr_text_add(out, "\"" TR_NOT_FINITE "\"");
    } else if (length > 18 && strspn(at, "-0123456789") == length) {
        errno = 0;
        tr_text_add(out, strtoll(at, NULL, 10) && errno ? ".0" : ""); /* too large for an integer */
    }
    tr_text_add(out, " ");
    return at + length;
}

/* Samples are most of a file and need no mending, so a run of them goes as one token. */
static const char *skip_samples(const char *at)
{
    for (const char *next;; at = next + 1) {
        const char *start = at + (*at == ' ');

        for (next = start; (*next >= '0' && *next <= '9') || *next == '.';)
            next++;
        if (next == start || next - start > 18 || *next != ',')
            return at;
    }
}

static void next_token(struct repair *repair)
{
    const char *token = repair->token = repair->at + strspn(repair->at, " \t\r\n");

    repair->mended.length = repair->sent = 0;
    if (*token == '"') {
        repair->at = add_string(&repair->mended, token);
        if (repair->at[strspn(repair->at, " \t\r\n")] == ':')
            mark_if_repeated(repair);
    } else if ((repair->at = skip_samples(token)) > token) {
        tr_text_add_bytes(&repair->mended, token, (size_t)(repair->at - token));
    } else if (!strchr(",:[]{}", *token)) {
        repair->at = add_word(&repair->mended, token);
    } else {
        repair->at = token + (*token != '\0');
        tr_text_add_bytes(&repair->mended, token, *token != '\0');
        if (*token == '{')
            tr_json_put(repair->keys, NULL, json_object());
        if (*token == '}')
            json_array_remove(repair->keys, json_array_size(repair->keys) - 1);
    }
    repair->truncated = repair->at == repair->end && (!*token || !strchr(",:[]{}", *token));
}

static size_t send_token(void *buffer, size_t size, void *data)
{
    struct repair *repair = data;

    if (repair->sent == repair->mended.length)
        next_token(repair);
    if (size > repair->mended.length - repair->sent)
        size = repair->mended.length - repair->sent;
    memcpy(buffer, repair->mended.data + repair->sent, size);
    repair->sent += size;
    return size;
}

struct loaded tr_load_repaired(const char *start, const char *end)
{
    struct repair repair = {.at = start, .end = end, .keys = json_array()};
    struct loaded loaded;

    loaded.tree = json_load_callback(send_token, &repair, JSON_DISABLE_EOF_CHECK, &loaded.error);
    loaded.stop = loaded.tree ? repair.at : repair.token;
    loaded.truncated = repair.truncated;
    tr_text_free(&repair.mended);
    json_decref(repair.keys);
    return loaded;
}
