/* UTF-8 checking, escaping and width, without regard to the locale. */
#include "base/unicode.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

size_t tr_utf8_next(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;

    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
        return 0;
    return length;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static bool is_space(uint32_t code)
{
    return code == ' ' || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

/* GitHub obeys "::" as a line's first word, and "##[" anywhere; Azure and TeamCity "##NAME[". */
static bool starts_command(const char *text, bool first_word)
{
    return (first_word && tr_starts_with(text, "::")) ||
           (tr_starts_with(text, "##") &&
            text[2 + strspn(text + 2, "abcdefghijklmnopqrstuvwxyz")] == '[');
}

enum { CONTROLS = 1, LINE_BREAKS = 2, COMMANDS = 4 };

static char *escape(const char *text, int kinds)
{
    struct text out = {0};

    for (bool first_word = true; *text;) {
        uint32_t code;
        size_t length = tr_utf8_next(text, &code);
        bool unwanted = code == '\n' ? kinds & LINE_BREAKS
                                     : (kinds & CONTROLS && is_control(code)) ||
                                           (kinds & COMMANDS && starts_command(text, first_word));

        if (length == 0 || (length == 1 && unwanted))
            tr_text_addf(&out, "\\x%02x", (unsigned char)*text);
        else if (unwanted)
            tr_text_addf(&out, "\\u%04x", (unsigned)code);
        else
            tr_text_add_bytes(&out, text, length);
        first_word = code == '\n' ? !unwanted : first_word && is_space(code);
        text += length ? length : 1;
    }
    return tr_text_take(&out);
}

char *tr_valid_utf8(const char *text)
{
    return escape(text, 0);
}

char *tr_visible(const char *text)
{
    return escape(text, CONTROLS | LINE_BREAKS);
}

char *tr_printable(const char *text)
{
    return escape(text, CONTROLS | LINE_BREAKS | COMMANDS);
}

char *tr_printable_lines(const char *text)
{
    return escape(text, CONTROLS | COMMANDS);
}

/* wcwidth needs a UTF-8 locale, which CI machines often lack. These are the main blocks. */
static size_t width(uint32_t code)
{
    static const struct {
        uint32_t first, last, columns;
    } blocks[] = {{0x300, 0x36f, 0},    {0x1100, 0x115f, 2}, {0x200b, 0x200f, 0},
                  {0x2e80, 0xa4cf, 2},  {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},
                  {0xfe00, 0xfe0f, 0},  {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2},
                  {0x20000, 0x3fffd, 2}};

    for (size_t i = 0; i < TR_COUNT(blocks) && code >= blocks[i].first; i++)
        if (code <= blocks[i].last)
            return blocks[i].columns;
    return 1;
}

size_t tr_columns(const char *text)
{
    size_t columns = 0;

    while (*text) {
        uint32_t code;
        size_t length = tr_utf8_next(text, &code);

        columns += length ? width(code) : 1;
        text += length ? length : 1;
    }
    return columns;
}

char *tr_abridged(const char *text)
{
    enum { MOST_CHARACTERS = 40 };
    TR_AUTO(strings) words = {0};

    tr_strings_split(&words, text, " \t\r\n");

    char *line = tr_strings_join(&words, " "), *at = line, *cut = line;

    for (size_t count = 0; *at && count < MOST_CHARACTERS; count++) {
        uint32_t code;
        size_t length = tr_utf8_next(at, &code);

        cut = count + strlen("...") == MOST_CHARACTERS ? at : cut;
        at += length ? length : 1;
    }
    if (*at)
        memcpy(cut, "...", sizeof "...");
    return line;
}
