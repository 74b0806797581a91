/* The flags that a project has checked in, as .tare-gate. */
#ifndef TR_COMMANDS_SAVED_H
#define TR_COMMANDS_SAVED_H

#include "main/flags.h"

/* The file that --rules names, or else the usual one. */
const char *tr_saved_path(const struct command_line *line);

/* Adds each line of the text as a flag that was given, or as "" if it has none. Errors name the
 * line.
 */
bool tr_saved_parse(const char *text, struct strings *saved, struct error *error);
bool tr_saved_read(const char *path, struct strings *saved, struct error *error);

/* Applies those that the groups have, unless the command line replaces them. */
bool tr_saved_apply(const struct flag_group *groups, const struct strings *saved,
                    const struct command_line *line, struct error *error);

/* For struct command_spec. The second leaves out whatever would run a program or write a file. */
bool tr_add_saved_flags(const struct flag_group *groups, struct command_line *line,
                        struct error *error);
bool tr_add_harmless_flags(const struct flag_group *groups, struct command_line *line,
                           struct error *error);

bool tr_flag_is_among(const char *given, const char *const *names);

/* A flag that was given as a line of the file, for the caller to free. */
char *tr_saved_line(const char *given);

#endif
