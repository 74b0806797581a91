/* The formats that `tare` writes, each from a file of its own. docs/reports.md describes them. */
#ifndef TR_REPORT_FORMATS_H
#define TR_REPORT_FORMATS_H

#include "os/output.h"
#include "tool/compare/comparison.h"

/* For tr_output_write: the data is a struct results, comparison or history, as the name says. */
tr_writer tr_write_comparison; /* as JSON; results/write.h has the same for results */
tr_writer tr_write_history_terminal;
tr_writer tr_write_results_markdown, tr_write_comparison_markdown;
tr_writer tr_write_results_html, tr_write_comparison_html, tr_write_history_html;
tr_writer tr_write_results_csv, tr_write_comparison_csv;
tr_writer tr_write_results_junit, tr_write_comparison_junit;

/* Without `all`, the rows that are unchanged are only counted. */
void tr_write_comparison_terminal(FILE *stream, const struct comparison *comparison, bool all);

/* These take results. They can't mark a failure, so they leave out each case that has no value. */
tr_writer tr_write_gbench, tr_write_bencher, tr_write_github_action;

/* What a metric's interval rests on: "processes", "repetitions", "aggregates"; NULL without one. */
const char *tr_interval_basis(const struct results *results, const struct metric *metric);

/* For the HTML page: all of a comparison's JSON but its rows, and one row; and the page's lines,
 * NULL-ended, on each side of its data, which the build makes from page/. */
json_t *tr_comparison_heading(const struct comparison *comparison);
json_t *tr_change_json(const struct change *change);
extern const char *const tr_page_opening[], *const tr_page_closing[];

#endif
