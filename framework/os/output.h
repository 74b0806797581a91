/* Writes a file whole or not at all, where "-" is standard output; and writes messages. */
#ifndef TR_OS_OUTPUT_H
#define TR_OS_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

/* Writes `data` to `stream`. It need not check each write: the stream's state is checked. */
typedef void tr_writer(FILE *stream, const void *data);

/* Whether `path` could take `size` bytes now. It leaves the file as it is. */
bool tr_output_check(const char *path, size_t size, struct error *error);

/* Whether `path` can be written again and again, as a pipe or a device can't. */
bool tr_output_is_replaceable(const char *path);

/* Replaces the file by renaming, through links and keeping its mode. On failure it is untouched.
 * Any number of threads and processes may write in one folder. */
bool tr_output_write(const char *path, tr_writer *writer, const void *data, struct error *error);

/* The same inside someone else's program: its standard output isn't flushed before a pipe or a
 * device is written. */
bool tr_output_put(const char *path, tr_writer *writer, const void *data, struct error *error);

/* The same for a replaceable file, without the wait for the disk: a draft survives a killed process
 * but not a power cut. A failure goes unreported, since the final write will meet it again. */
void tr_output_draft(const char *path, tr_writer *writer, const void *data);

/* Keeps standard output for "-" alone: whatever else is printed there goes to standard error. */
void tr_output_reserve_stdout(void);

/* Prints "tare: " and the message on standard error, with anything that could drive a terminal
 * spelled out. It flushes standard output first, so it is for commands only. */
void tr_say(const char *format, ...) TARE_PRINTF_(1, 2);

#endif
