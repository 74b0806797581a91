/* Reads JSON objects into structs, from tables of their keys. */
#ifndef TR_READ_FIELDS_H
#define TR_READ_FIELDS_H

#include "results/results.h"
#include "tool/read/scan.h"

#include <stddef.h>

/* Reads the next value into `field`. */
typedef void tr_field_reader(struct scanner *in, void *field);

/* A NULL key ends a table, which has at most 32. Offset 0 hands the reader the whole struct. */
struct field {
    const char *key;
    tr_field_reader *read;
    size_t offset;
    enum { OPTIONAL, REQUIRED } need;
};

/* Skips unknown keys, which a later release may add. A known key may come only once. */
void tr_read_fields(struct scanner *in, const struct field *fields, void *target);

/* Calls `read` with `target` for each element of an array of at most `limit` of `what`. */
void tr_read_each(struct scanner *in, tr_field_reader *read, void *target, size_t limit,
                  const char *what);

/* The position among `names`, which may include NULL, of the next string. */
size_t tr_read_choice(struct scanner *in, const char *const *names, size_t count);

tr_field_reader tr_field_text;    /* char * */
tr_field_reader tr_field_number;  /* double */
tr_field_reader tr_field_flag;    /* bool */
tr_field_reader tr_field_integer; /* int64_t */
tr_field_reader tr_field_count;   /* uint64_t */
tr_field_reader tr_field_size;    /* size_t */
tr_field_reader tr_field_strings; /* struct strings */
tr_field_reader tr_field_better;  /* enum tare_better */
tr_field_reader tr_field_series;  /* struct series */
tr_field_reader tr_field_shard;   /* struct shard */
tr_field_reader tr_field_context; /* context * */

void tr_read_contexts(struct scanner *in, context ***contexts, size_t *count);

/* Nanoseconds in "ns", "us", "ms" or "s"; 0 for any other unit. */
double tr_nanoseconds_in(const char *unit);

/* The readers of whole files, each placed at the opening brace. */
struct comparison;
void tr_scan_results(struct scanner *in, struct results *results);
void tr_scan_comparison(struct scanner *in, struct comparison *comparison);
void tr_scan_gbench(struct scanner *in, struct results *results);

#endif
