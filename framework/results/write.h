/* Results as JSON. docs/results.md has the format. */
#ifndef TR_RESULTS_WRITE_H
#define TR_RESULTS_WRITE_H

#include "os/output.h"
#include "results/results.h"

enum { TR_FORMAT_VERSION = 1 };

tr_writer tr_write_results; /* for tr_output_write: the data is a struct results */

/* The same for a run that follows another of its program, with the cases of both. */
void tr_write_joined_results(FILE *stream, const struct results *earlier,
                             const struct results *later);

/* For the HTML page: all of a file but its cases, and all of a case but its metrics. */
json_t *tr_results_heading(const struct results *results);
json_t *tr_case_heading(const struct result *result);

/* What comparisons write in the same way. */
json_t *tr_file_heading(const char *format);
void tr_put_context(json_t *parent, json_t *context);
void tr_put_shards(json_t *parent, const struct shard *shard, json_t *shard_contexts);
void tr_put_ratio(json_t *parent, struct interval ratio);

#endif
