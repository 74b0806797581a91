/* Learns which of a copy's files a build reads, from their times of access. */
#ifndef TR_SIDES_WATCH_H
#define TR_SIDES_WATCH_H

#include "base/index.h"
#include "base/text.h"

/* The steps of a build, each with its list in the build's folder. */
#define TR_CONFIGURING "read-to-configure"
#define TR_BUILDING "read-to-build"

/* `paths` lead from `folder`/tree. */
void tr_watch_begin(const char *folder, const struct strings *paths);

/* Adds what has been read since then to the step's list. If the file system keeps no such times,
 * that is everything. */
bool tr_watch_end(const char *folder, const struct strings *paths, const char *step,
                  struct error *error);

/* Adds the step's list. */
void tr_watched(const char *folder, const char *step, struct index *paths);

#endif
