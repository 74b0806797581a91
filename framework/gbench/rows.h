/* tare's results, as the rows and the context of Google Benchmark's JSON. */
#ifndef TR_GBENCH_ROWS_H
#define TR_GBENCH_ROWS_H

#include "gbench/cases.h"
#include "results/results.h"

/* A row has an object here with what only a reporter gets: the parts of its name, and its size. */
#define REPORTERS_KEY "tare_for_reporters"

/* A case's cost in one repetition, in its family's unit. The CPU's may be NaN. */
struct point {
    double size, real, cpu;
};

/* Adds the rows of a case, and gives its point. */
struct point tr_gb_add_rows(json_t *rows, const struct google_case *the_case,
                            const struct result *result);

/* Adds a row with the keys that all have, and those parts of the name. The aggregate may be NULL.
 */
json_t *tr_gb_add_row(json_t *rows, const struct google_case *the_case, unsigned parts,
                      const char *aggregate, bool is_fraction);
void tr_gb_put_number(json_t *row, const char *key, double number); /* a real, if it is finite */
int tr_gb_unit_of(const struct google_case *the_case);

/* Whether a key is one that rows have of themselves, and so no counter's. */
bool tr_gb_is_row_key(const char *key);

#endif
