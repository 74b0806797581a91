/* Finds the commits that made a change. */
#ifndef TR_HISTORY_SEARCH_H
#define TR_HISTORY_SEARCH_H

#include "tool/history/past.h"
#include "tool/history/suspects.h"

/* Follows `row`, which moved from `before` to `after`. It sizes the change first, and if that shows
 * that there was none, suspects->whole is all zero. False if measuring ended it. */
bool tr_search(const struct past *past, const char *before, const char *after,
               const struct trial_row *row, struct suspects *suspects);

#endif
