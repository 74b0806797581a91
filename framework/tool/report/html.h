/* The HTML report: one file, made of the sources in page/ and the data that they draw. */
#ifndef TR_REPORT_HTML_H
#define TR_REPORT_HTML_H

#include "os/output.h"

/* For tr_output_write: the data is a struct results, comparison or history. */
tr_writer tr_write_results_html, tr_write_comparison_html, tr_write_history_html;

/* The page's lines, NULL-ended, on each side of its data. The build makes them from page/. */
extern const char *const tr_page_opening[], *const tr_page_closing[];

#endif
