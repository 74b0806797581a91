/* Makes, copies, walks and examines files and folders, as builds need it. */
#ifndef TR_SIDES_TREE_H
#define TR_SIDES_TREE_H

#include "base/error.h"
#include "os/files.h"

#include <sys/stat.h>

#define TR_PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Makes the folder and those above it. */
bool tr_make_folder(const char *path, struct error *error);
/* The same, for this user alone. The folder itself is closed to others even if it was there. */
bool tr_make_private_folder(const char *path, struct error *error);

/* Removes a file or a whole folder, never following a link. */
void tr_remove_tree(const char *path);

/* Every file and link in `folder`/`below`, relative to `folder` and sorted, but for .git. */
void tr_list_tree(const char *folder, const char *below, struct strings *paths);

/* Copies a file with its mode, or a link as a link, making the folders that lead to it. */
bool tr_copy_file(const char *from, const char *to, struct error *error);
bool tr_copy_tree(const char *from, const char *to); /* a folder, to a path that is free */
bool tr_write_file(const char *path, const char *text, mode_t mode, struct error *error);

/* A file of zero-ended words. One that can't be read has none. */
bool tr_write_words(const char *path, const struct strings *words, struct error *error);
void tr_read_words(const char *path, struct strings *words);

/* What follows `folder` and its slash in `path`; or NULL if the path lies elsewhere. */
const char *tr_below(const char *folder, const char *path);

/* The caller frees these: `text` with each `old` replaced, and words quoted for a shell. */
char *tr_replaced(const char *text, const char *old, const char *replacement);
char *tr_shell_words(const char *const *words);

/* The file that a shell would run for `name`, for the caller to free; or NULL. */
char *tr_find_program(const char *name);

/* Folds a file's bytes, or a link's target, into `hash`. */
uint64_t tr_hash_file(uint64_t hash, const char *path);
bool tr_file_holds(const char *path, const char *text);

/* By the first bytes: downloads lose the permission to run, and some file systems give it to all.
 * A script or a binary is a program. An object is what else a compiler or an archiver writes. */
enum file_kind { FILE_OTHER, FILE_OBJECT, FILE_SCRIPT, FILE_BINARY };
enum file_kind tr_file_kind(const char *path);
bool tr_is_program(const char *path);
bool tr_is_regular(const char *path);

#endif
