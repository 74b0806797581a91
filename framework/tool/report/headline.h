/* One-line accounts of a comparison or a run, shared by the terminal and the other reports.
 * The text is not escaped, and the caller frees it. */
#ifndef TR_REPORT_HEADLINE_H
#define TR_REPORT_HEADLINE_H

#include "base/number.h"
#include "tool/compare/means.h"

/* "Failed: 2 regressed, 17 unchanged; worst is sort/1024 +12.0% [+10.5%, +13.4%]" */
char *tr_comparison_headline(const struct comparison *comparison);

/* Its first words, which are "Passed" only if nothing leaves doubt. Not to be freed. */
const char *tr_comparison_standing(const struct comparison *comparison);

/* "+12.0% [+10.5%, +13.4%]", as much of it as is known; "" without a ratio. */
char *tr_describe_ratio(struct interval ratio);

/* What an inconclusive row could have seen; or "". */
char *tr_describe_doubt(const struct change *change, bool briefly);

/* What a row has to say beyond its figures: its note, a changed output, what it could have seen. */
char *tr_describe_remarks(const struct change *change);

/* "1.20 GB/s → 1.14 GB/s", or "". */
char *tr_describe_throughput(const struct change *change);

/* How many cases a mean covers: "4", or "3 of 4". */
char *tr_describe_coverage(const struct mean *mean);

/* A row as people are shown it: without its estimate, where the interval leaves even the sign open.
 * The copy borrows from the row. */
struct change tr_without_noise(const struct change *change);

/* A function's old and new value in the unit that its row gives it, and "+1.20 µs" between them. */
struct shown_function {
    struct label before, after, change;
};
struct shown_function tr_show_function(const struct change *row, const struct function *function);

/* "12 cases: 11 ok, 1 crashed", and whether the run is partial, dry or one shard. */
char *tr_results_headline(const struct results *results);

/* A sentence on what the intervals of these results rest on. */
const char *tr_results_basis(const struct results *results);

/* What a reader must know beside a metric's median, as "scaled; amortised 12 ns"; or "". */
char *tr_describe_marks(const struct metric *metric);

/* The median, with those in brackets. */
char *tr_describe_median(const struct metric *metric);

/* One of its `differences`, to follow "The sides differ in". */
char *tr_describe_difference(const json_t *fact);

#endif
