/* GitHub-flavoured Markdown, for a job summary or a pull request. */
#ifndef TR_MARKDOWN_H
#define TR_MARKDOWN_H

#include "support/output.h"

/* For tr_output_write: the subject is a struct comparison, or a struct results. */
tr_writer tr_write_comparison_markdown, tr_write_results_markdown;

#endif
