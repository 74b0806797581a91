/* Growing text and lists of strings. */
#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

void tr_text_add_bytes(struct text *text, const void *bytes, size_t size)
{
    if (!text->data || text->length + size >= text->capacity) {
        text->capacity = 2 * text->length + size + 64;
        text->data = tr_resize(text->data, text->capacity, 1);
    }
    if (size)
        memcpy(text->data + text->length, bytes, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void tr_text_add(struct text *text, const char *string)
{
    tr_text_add_bytes(text, string, strlen(string));
}

void tr_text_addf(struct text *text, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *piece = tr_vformat(format, args);
    va_end(args);
    tr_text_add(text, piece);
}

void tr_text_add_item(struct text *text, const char *separator, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *item = tr_vformat(format, args);
    va_end(args);
    tr_text_addf(text, "%s%s", text->length ? separator : "", item);
}

char *tr_text_take(struct text *text)
{
    char *data = text->data ? text->data : tr_alloc(1, 1);

    *text = (struct text){0};
    return data;
}

void tr_text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

void tr_strings_add(struct strings *strings, const char *string)
{
    if ((strings->count & (strings->count - 1)) == 0)
        strings->items = tr_resize(strings->items, 2 * strings->count + 2, sizeof(char *));
    strings->items[strings->count++] = tr_copy(string);
    strings->items[strings->count] = NULL;
}

void tr_strings_addf(struct strings *strings, const char *format, ...)
{
    va_list args;

    tr_strings_add(strings, NULL);
    va_start(args, format);
    strings->items[strings->count - 1] = tr_vformat(format, args);
    va_end(args);
}

void tr_strings_add_all(struct strings *strings, const char *const *list)
{
    for (; list && *list; list++)
        tr_strings_add(strings, *list);
}

void tr_strings_add_once(struct strings *strings, const char *string)
{
    if (string && !tr_strings_has(strings, string))
        tr_strings_add(strings, string);
}

void tr_strings_merge(struct strings *strings, const struct strings *others)
{
    for (size_t i = 0; i < others->count; i++)
        tr_strings_add_once(strings, others->items[i]);
}

void tr_strings_split(struct strings *strings, const char *list, const char *separators)
{
    while (list && *list) {
        size_t length = strcspn(list, separators);
        TR_AUTOFREE char *piece = tr_copy_bytes(list, length);
        const char *trimmed = tr_trim(piece);

        if (*trimmed)
            tr_strings_add(strings, trimmed);
        list += length + (list[length] != '\0');
    }
}

void tr_split_words(const struct text *text, struct strings *words)
{
    for (size_t at = 0; at < text->length; at += strlen(text->data + at) + 1)
        tr_strings_add(words, text->data + at);
}

bool tr_strings_has(const struct strings *strings, const char *string)
{
    return tr_is_among(string, TR_WORDS_OF(*strings));
}

bool tr_strings_same_set(const struct strings *a, const struct strings *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!tr_strings_has(b, a->items[i]))
            return false;
    return a->count == b->count;
}

char *tr_strings_join(const struct strings *strings, const char *separator)
{
    struct text text = {0};

    for (size_t i = 0; i < strings->count; i++) {
        tr_text_add(&text, i ? separator : "");
        tr_text_add(&text, strings->items[i]);
    }
    return tr_text_take(&text);
}

char *tr_name_some(const struct strings *names, size_t most)
{
    struct text text = {0};

    for (size_t i = 0; i < names->count && i < most; i++)
        tr_text_add_item(&text, ", ", "%s", names->items[i]);
    if (names->count > most)
        tr_text_addf(&text, " and %zu more", names->count - most);
    return tr_text_take(&text);
}

void tr_strings_free(struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct strings){0};
}

bool tr_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool tr_is_among(const char *string, const char *const *list)
{
    while (list && *list && !tr_same(*list, string))
        list++;
    return list && *list;
}

bool tr_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

char *tr_trim(char *string)
{
    string += strspn(string, " \t\r\n");
    for (size_t end = strlen(string); end && strchr(" \t\r\n", string[end - 1]); end--)
        string[end - 1] = '\0';
    return string;
}

enum { LONGEST_WORD = 127 };

/* Levenshtein distance, ignoring case. */
static size_t distance(const char *a, const char *b)
{
    size_t row[LONGEST_WORD + 1], length = strnlen(b, LONGEST_WORD);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_WORD; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t swap =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);

            diagonal = row[j];
            row[j] = swap < gap ? swap : gap;
        }
    }
    return row[length];
}

const char *tr_nearest(const char *word, const char *const *candidates)
{
    const char *best = NULL;
    size_t length = strlen(word), least = length / 3 + 2;

    for (size_t i = 0; candidates && candidates[i]; i++) {
        bool cut_short = length >= 4 && tr_starts_with(candidates[i], word);
        size_t edits = distance(word, candidates[i]);

        if (cut_short && edits > 1)
            edits = 1;
        if (edits < least) {
            least = edits;
            best = candidates[i];
        }
    }
    return best;
}

bool tr_fail_unknown(struct error *error, const char *kind, const char *word,
                     const char *const *names, const char *otherwise)
{
    const char *nearest = tr_nearest(word, names);

    if (nearest)
        return TR_FAIL(error, "unknown %s '%s': did you mean %s?", kind, word, nearest);
    return TR_FAIL(error, "unknown %s '%s': %s", kind, word, otherwise);
}
