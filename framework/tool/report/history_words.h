/* What a history found, in the words that the page and the terminal share. The text is not escaped,
 * and the caller frees it. */
#ifndef TR_REPORT_HISTORY_WORDS_H
#define TR_REPORT_HISTORY_WORDS_H

#include "tool/report/history.h"

/* "12 cases over 30 runs: 1 crashed, 2 stepped" */
char *tr_history_headline(const struct history *history);

extern const char *const tr_order_names[3]; /* "in order of date", by enum history_order */

char *tr_describe_doubtful_order(const struct history *history); /* or NULL */

/* The cases that now fail, then those that got worse, then the rest; each by its largest shift. */
const struct history_case **tr_history_ranked(const struct history *history);

/* Why the last run has no value for a case, as "crashed"; or NULL. Not to be freed. */
const char *tr_why_gone(const struct history *history, const struct history_case *entry);
bool tr_fails_now(const struct history *history, const struct history_case *entry);

/* For such a case, "crashed, starting at 3f9a1c2". */
char *tr_describe_gone(const struct history *history, const struct history_case *entry);

/* 1 if the shift is for the worse, -1 if for the better, and 0 if the metric has no direction. */
int tr_harm_of(const struct history_case *entry, const struct shift *shift);

/* "+5.0%"; or "0 to 7", where there is no ratio. */
char *tr_describe_move(double before, double after, const char *unit);

/* "step +5.0% (slower) at 3f9a1c2" */
char *tr_describe_shift(const struct history *history, const struct history_case *entry,
                        const struct shift *shift);

/* Adds lines on its levels, its commits, and what else changed there. Returns its command, or NULL.
 */
char *tr_explain_shift(const struct history *history, const struct history_case *entry,
                       const struct shift *shift, struct strings *lines);

/* The `tare bisect` for a shift, as a shell takes it; or NULL, and then *why_not is set if there is
 * a reason to give. The command is printable as it is. */
char *tr_bisect_command_for(const struct history *history, const struct history_case *entry,
                            const struct shift *shift, const char **why_not);

#endif
