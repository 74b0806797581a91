/* Reads a whole file, up to a limit. */
#ifndef TR_OS_INPUT_H
#define TR_OS_INPUT_H

#include "base/error.h"
#include "base/text.h"

/* `path` may be a pipe, or "-" for standard input. On success out->data is not NULL, and the caller
 * frees it. Errors start with the path. */
bool tr_read_bytes(const char *path, size_t limit, struct text *out, struct error *error);

/* The same for text that a person or a shell saved: the result is UTF-8 with no byte-order mark. */
bool tr_read_text(const char *path, size_t limit, struct text *out, struct error *error);

/* A file that a program wrote, without the space at its end; or NULL. The caller frees it. */
char *tr_contents(const char *path);

/* The conversion of text alone, in place. UTF-16 is known by its mark. False if iconv lacks it. */
bool tr_decode_text(struct text *text);

#endif
