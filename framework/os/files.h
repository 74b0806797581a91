/* Folders and files, as `tare diff` needs them. The caller frees each string. */
#ifndef TR_OS_FILES_H
#define TR_OS_FILES_H

#include "base/error.h"
#include "base/text.h"

#include <sys/stat.h>

/* `path` as seen from `folder`: itself if it is absolute, and the folder if it is empty. */
char *tr_path(const char *folder, const char *path);
char *tr_parent(const char *path);
const char *tr_base_name(const char *path);
bool tr_exists(const char *folder, const char *path);
bool tr_same_file(const char *a, const char *b);

/* Makes the folder and those above it. */
bool tr_make_folder(const char *path, struct error *error);

/* Removes a file or a whole folder, never following a link. */
void tr_remove_tree(const char *path);

/* The names in a folder, sorted. */
void tr_list_folder(const char *folder, struct strings *names);

/* Every file and link below a folder, relative to it and sorted. */
void tr_list_tree(const char *folder, struct strings *paths);

/* Copies a file with its mode, or a link as a link, making the folders that lead to it. */
bool tr_copy_file(const char *from, const char *to, struct error *error);
bool tr_write_file(const char *path, const char *text, mode_t mode, struct error *error);

/* Folds a file's bytes, or a link's target, into `hash`. */
uint64_t tr_hash_file(uint64_t hash, const char *path);
bool tr_file_holds(const char *path, const char *text);

/* Whether a compiler, an archiver or a linker wrote the file. */
bool tr_is_compiled(const char *path);

/* Splits zero-ended words, such as `git -z` prints. */
void tr_split_words(const struct text *text, struct strings *words);

#endif
