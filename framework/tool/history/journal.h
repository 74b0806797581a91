/* Keeps a search's trials in the cache. A search is decided by its trials alone, so one that is
 * given them again goes the same way, up to where it was interrupted. */
#ifndef TR_HISTORY_JOURNAL_H
#define TR_HISTORY_JOURNAL_H

#include "tool/history/trial.h"

/* Starts zeroed, and keeps nothing until it is opened. */
struct journal {
    char *path;
    json_t *trials;
    size_t used;
};

/* Finds the trials of an unfinished search between these sides, with these flags and arguments. */
void tr_journal_open(struct journal *journal, const struct builder *builder,
                     const struct sides *ends, const struct strings *flags);

/* Gives the next trial, if it is of these commits. */
bool tr_journal_recall(struct journal *journal, const char *before, const char *after,
                       struct trial *trial);
void tr_journal_add(struct journal *journal, const char *before, const char *after,
                    const struct trial *trial);

/* The file of a search that has `finished` is removed, so that the next is a second opinion. */
void tr_journal_close(struct journal *journal, bool finished);

#endif
