/* Complexity(): how a family's time grows with its size. */
#ifndef TR_GBENCH_COMPLEXITY_H
#define TR_GBENCH_COMPLEXITY_H

#include "gbench/rows.h"

/* Adds the BigO and RMS rows of the family whose first case that is, and prints them. */
void tr_gb_add_fit(json_t *rows, const struct google_case *first, const struct point *points,
                   size_t count, FILE *table);

#endif
