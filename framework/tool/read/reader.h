/* Takes checked values out of a file's JSON. Null means absent, and unknown keys are passed over.
 *
 * The first error sticks: after it everything is absent, so a reader checks once, at its end. */
#ifndef TR_READ_READER_H
#define TR_READ_READER_H

#include "base/error.h"
#include "tool/compare/comparison.h"

/* The most that a file may hold, far above real use. docs/results.md states the same figures. */
enum {
    TR_MAX_FILE_BYTES = 1 << 30,
    TR_MAX_LIST_ITEMS = 1000000, /* cases, rows, or the items of any other list but samples */
    TR_MAX_CASE_METRICS = 1000   /* finding one by name is a search */
};

struct reader {
    const char *path;
    struct error *error;
    bool failed;
    /* The place, for messages: "case", its number from 1, its name, and a key within it. */
    const char *kind, *name, *within;
    size_t number;
};

void tr_read_fail(struct reader *in, const char *format, ...) TARE_PRINTF_(2, 3);

/* Makes the item of a list the place, and returns the "name" that it must have, or NULL. */
const char *tr_read_enter(struct reader *in, const json_t *item, const char *kind, size_t index);

/* The value if it is of that type, where JSON_REAL is any number and JSON_TRUE either flag.
 * Otherwise NULL, and it fails unless the value is absent. `key` is for the message. */
json_t *tr_read_as(struct reader *in, json_t *value, json_type type, const char *key);

/* A member of any type, or of one. A key that is given twice is refused. */
json_t *tr_read_member(struct reader *in, const json_t *object, const char *key);
json_t *tr_read(struct reader *in, const json_t *object, const char *key, json_type type);
void tr_read_require(struct reader *in, const json_t *object, const char *const *keys);

/* An absent one is NULL, NaN, 0 or `otherwise`. */
const char *tr_read_string(struct reader *in, const json_t *object, const char *key);
char *tr_read_copy(struct reader *in, const json_t *object, const char *key);
double tr_read_number(struct reader *in, const json_t *object, const char *key);
int64_t tr_read_integer(struct reader *in, const json_t *object, const char *key);
uint64_t tr_read_count(struct reader *in, const json_t *object, const char *key);
bool tr_read_flag(struct reader *in, const json_t *object, const char *key, bool otherwise);
struct strings tr_read_strings(struct reader *in, const json_t *object, const char *key);
struct interval tr_read_ratio(struct reader *in, const json_t *object);
json_t *tr_read_context(struct reader *in, const json_t *object); /* a new reference */

/* The position of a string among `names`, which may include NULL. */
size_t tr_read_choice(struct reader *in, const json_t *object, const char *key,
                      const char *const *names, size_t count, size_t otherwise);

/* functions.c: of a row, with two sides, or of a case. */
void tr_read_functions(struct reader *in, const json_t *object, bool two_sides,
                       struct functions *functions);

/* Returns the shards' contexts, as a new reference. */
json_t *tr_read_shards(struct reader *in, const json_t *object, struct shard *shard);

/* Loops over the list at `key`, whose items must be of one type, with `index` counting them. */
json_t *tr_read_item(struct reader *in, const json_t *object, const char *key, json_type type,
                     size_t index);
#define TR_READ_EACH(item, in, object, key, type)                                                  \
    for (size_t index = 0; ((item) = tr_read_item(in, object, key, type, index)); index++)

/* For a loop over an object's members: the key as the file has it. */
const char *tr_plain_key(const char *key);
bool tr_is_not_finite(const json_t *value);

/* The readers of whole files. Whatever happens, the caller frees what they fill. */
void tr_read_results_json(struct reader *in, const json_t *file, struct results *results);
void tr_read_comparison_json(struct reader *in, const json_t *file, struct comparison *comparison);
void tr_read_gbench_json(struct reader *in, const json_t *file, struct results *results);

/* A metric's `kind` and `clock`. Where a file leaves them out, the name and the unit decide. */
void tr_read_kind(struct reader *in, const json_t *object, const char *full_name, const char *unit,
                  enum metric_kind *kind, bool *clock);
bool tr_is_known_clock(const char *full_name);

#endif
