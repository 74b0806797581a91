/* Joins the shards of a run or of a comparison. */
#ifndef TR_READ_MERGE_H
#define TR_READ_MERGE_H

#include "tool/read/document.h"

/* Takes all the shards, in any order, and moves their contents into `merged`. It refuses missing or
 * doubled ones, and those of different suites or commits. `paths` is for messages. The caller
 * frees the documents either way, and `merged` on success. */
bool tr_merge(struct document *documents, char *const *paths, size_t count, struct document *merged,
              struct error *error);

#endif
