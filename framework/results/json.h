/* tare's values as jansson's: what was not measured is left out, and any bytes make valid text. */
#ifndef TR_RESULTS_JSON_H
#define TR_RESULTS_JSON_H

#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

/* Sets a member of an object; or, if `key` is NULL, appends to an array. The parent takes over the
 * value, which is returned for filling: tr_json_put(parent, "args", json_array()). */
json_t *tr_json_put(json_t *parent, const char *key, json_t *value);

/* These leave out NULL, a number that isn't finite, a count of 0, false and an empty list. */
void tr_json_put_text(json_t *parent, const char *key, const char *text);
void tr_json_put_number(json_t *parent, const char *key, double number);
void tr_json_put_count(json_t *parent, const char *key, uint64_t count);
void tr_json_put_flag(json_t *parent, const char *key, bool flag);
void tr_json_put_strings(json_t *parent, const char *key, const struct strings *strings);

/* Adds to the array that an object has under a key, which may be any bytes. */
void tr_json_append_number(json_t *object, const char *key, double number);

/* A member; or NULL, NaN or false if there is none of that type. The object may be NULL. */
const char *tr_json_text(const json_t *object, const char *key);
double tr_json_number(const json_t *object, const char *key);
bool tr_json_flag(const json_t *object, const char *key);

/* Writes and frees a value. No raw '<' is left, so the text is also inert inside an HTML script. */
void tr_json_write(FILE *stream, json_t *value, size_t flags);

/* Writes an object whose last member is a long list, an item to a line, so that only one item is
 * ever in memory. `heading` has the other members. Each call frees the value that it is given. */
struct json_list {
    FILE *stream;
    size_t count;
};

struct json_list tr_json_begin_list(FILE *stream, json_t *heading, const char *key);
void tr_json_write_item(struct json_list *list, json_t *item);
void tr_json_end_list(const struct json_list *list);

#endif
