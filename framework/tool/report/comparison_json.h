/* Comparisons as JSON. docs/results.md has the format. */
#ifndef TR_REPORT_COMPARISON_JSON_H
#define TR_REPORT_COMPARISON_JSON_H

#include "os/output.h"
#include "tool/compare/comparison.h"

tr_writer tr_write_comparison; /* for tr_output_write: the data is a struct comparison */

/* For the HTML page: all of a file but its rows, and one row. */
json_t *tr_comparison_heading(const struct comparison *comparison);
json_t *tr_change_json(const struct change *change);

#endif
