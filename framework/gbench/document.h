/* The whole of Google Benchmark's JSON. */
#ifndef TR_GBENCH_DOCUMENT_H
#define TR_GBENCH_DOCUMENT_H

#include "gbench/cases.h"
#include "results/results.h"

/* Before each run. It also checks --benchmark_context. */
void tr_gb_forget_rows(void);

/* Makes it of the results from `first` on, for tare_gbench_json. Fits are printed to `table`. */
void tr_gb_make_rows(const struct results *results, size_t first, const struct google_case *cases,
                     size_t count, FILE *table);

json_t *tr_gb_document(void); /* borrowed */
void tr_gb_use_document(json_t *other);

#endif
