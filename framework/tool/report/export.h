/* Results and comparisons in other tools' formats. docs/reports.md describes each. */
#ifndef TR_REPORT_EXPORT_H
#define TR_REPORT_EXPORT_H

#include "os/output.h"
#include "results/results.h"

/* For tr_output_write: the data is a struct results, or a struct comparison. */
tr_writer tr_write_results_csv, tr_write_comparison_csv;
tr_writer tr_write_results_junit, tr_write_comparison_junit;

/* These have no way to mark a failure, so they leave out each case that has no value. */
tr_writer tr_write_gbench, tr_write_bencher, tr_write_github_action;

/* What a metric's interval rests on: "processes", "repetitions", "aggregates"; NULL without one. */
const char *tr_interval_basis(const struct results *results, const struct metric *metric);

#endif
