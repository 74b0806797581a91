/* Results and comparisons as JSON files. */
#ifndef TR_STORE_H
#define TR_STORE_H

#include "results/comparison.h"
#include "results/results.h"
#include "support/error.h"
#include "support/output.h"

enum { TR_FORMAT_VERSION = 1 };

/* For tr_output_write: the subject is a struct results, or a struct comparison. */
tr_writer tr_write_results, tr_write_comparison;

/* Reads tare's results or Google Benchmark's. An error gives the file, the place and the cause. */
bool tr_read_results(const char *path, struct results *results, struct error *error);

#endif
