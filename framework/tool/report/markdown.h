/* GitHub-flavoured Markdown, for a job summary or a pull request. */
#ifndef TR_REPORT_MARKDOWN_H
#define TR_REPORT_MARKDOWN_H

#include "os/output.h"

/* For tr_output_write: the data is a struct comparison, or a struct results. */
tr_writer tr_write_comparison_markdown, tr_write_results_markdown;

#endif
