/* Confirms that two commits differ, and picks the case that shows it best. */
#ifndef TR_HISTORY_PICK_H
#define TR_HISTORY_PICK_H

#include "tool/history/past.h"

/* Starts zeroed. */
struct pick {
    struct trial changed;  /* the rows that surely moved, the clearest first */
    struct trial doubtful; /* those that may have moved by their threshold */
    size_t compared;
    char *failure; /* why a case was left out, or NULL */
};

/* False if measuring ended it. Free `pick` either way. */
bool tr_pick(const struct past *past, const char *before, const char *after, struct pick *pick);
void tr_pick_free(struct pick *pick);

#endif
