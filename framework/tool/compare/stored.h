/* Compares two runs that were recorded apart. */
#ifndef TR_COMPARE_STORED_H
#define TR_COMPARE_STORED_H

#include "runner/options.h"
#include "tool/compare/judge.h"

/* Fills a comparison that has only its labels. Of `options`, only the filters and tags apply. */
void tr_compare_stored(struct comparison *comparison, const struct rules *rules,
                       const struct run_options *options, const struct results *before,
                       const struct results *after);

#endif
