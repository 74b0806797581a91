/* Paths, and the names in a folder. The caller frees each string. */
#ifndef TR_OS_FILES_H
#define TR_OS_FILES_H

#include "base/text.h"

/* `path` as seen from `folder`: itself if it is absolute, and the folder if it is empty. */
char *tr_path(const char *folder, const char *path);
char *tr_parent(const char *path);
const char *tr_base_name(const char *path);
bool tr_exists(const char *folder, const char *path);
bool tr_same_file(const char *a, const char *b);

/* When the file last changed in any way, in seconds by its file system's clock; or 0. */
double tr_changed_at(const char *path);

/* Makes an empty file in $TMPDIR, and returns its path; or NULL. */
char *tr_temporary_file(void);

/* Adds the names, sorted. False, with errno, if the folder can't be read. */
bool tr_list_folder(const char *folder, struct strings *names);

#endif
