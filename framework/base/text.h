/* Growing text and lists of strings. Both start zeroed. */
#ifndef TR_BASE_TEXT_H
#define TR_BASE_TEXT_H

#include "base/error.h"

struct text {
    char *data; /* NULL until something is added, then always zero-ended */
    size_t length, capacity;
};

void tr_text_add_bytes(struct text *text, const void *bytes, size_t size);
void tr_text_add(struct text *text, const char *string);
void tr_text_addf(struct text *text, const char *format, ...) TARE_PRINTF_(2, 3);
/* The same, after `separator` unless the text is empty. */
void tr_text_add_item(struct text *text, const char *separator, const char *format, ...)
    TARE_PRINTF_(3, 4);
char *tr_text_take(struct text *text); /* the caller frees it; never NULL; empties `text` */
void tr_text_free(struct text *text);

/* A NULL-ended list, such as a command: TR_WORDS("git", "status"). A NULL ends it early. */
#define TR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TR_WORDS_OF(strings) ((const char *const *)(strings).items)

struct strings {
    char **items; /* NULL-ended once it has an item, so it serves as an argv */
    size_t count;
};

void tr_strings_add(struct strings *strings, const char *string);
void tr_strings_addf(struct strings *strings, const char *format, ...) TARE_PRINTF_(2, 3);
void tr_strings_add_all(struct strings *strings, const char *const *list); /* NULL-ended, or NULL */
void tr_strings_add_once(struct strings *strings, const char *string); /* unless NULL, or there */
void tr_strings_merge(struct strings *strings, const struct strings *others); /* each, once */
/* Adds each piece between any of `separators`, trimmed. Empty pieces are dropped. */
void tr_strings_split(struct strings *strings, const char *list, const char *separators);
void tr_split_words(const struct text *text, struct strings *words); /* zero-ended, as by git -z */
bool tr_strings_has(const struct strings *strings, const char *string);
bool tr_strings_same_set(const struct strings *a, const struct strings *b); /* with no repeats */
char *tr_strings_join(const struct strings *strings, const char *separator);
enum { TR_A_FEW = 3 };
char *tr_name_some(const struct strings *names, size_t most); /* "a, b, c and 2 more" */
void tr_strings_free(struct strings *strings);

bool tr_same(const char *a, const char *b);                    /* either may be NULL */
bool tr_is_among(const char *string, const char *const *list); /* NULL-ended, or NULL */
bool tr_starts_with(const char *string, const char *prefix);
char *tr_trim(char *string); /* in place */

/* The one of a NULL-ended list that `word` is most likely a slip for, or NULL if none is close. */
const char *tr_nearest(const char *word, const char *const *candidates);

/* As TR_FAIL: "unknown KIND 'WORD': ", and then the nearest of `names`, or else `otherwise`. */
bool tr_fail_unknown(struct error *error, const char *kind, const char *word,
                     const char *const *names, const char *otherwise);

#endif
