/* Parses a command line from tables, which also give the help. */
#ifndef TR_MAIN_FLAGS_H
#define TR_MAIN_FLAGS_H

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

/* Stores `value` in `field`. An error says what was wanted; the parser adds the flag's name. */
typedef bool tr_flag_setter(void *field, const char *value, struct error *error);

struct flag {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* its name in the help, or NULL for a switch */
    tr_flag_setter *set;
    size_t offset; /* of the field within the group's target */
    const char *help;
};

struct flag_group {
    const char *title; /* NULL ends a list of groups */
    const struct flag *flags;
    void *target;
};

tr_flag_setter tr_flag_switch;  /* bool */
tr_flag_setter tr_flag_text;    /* const char *, borrowed, not empty */
tr_flag_setter tr_flag_each;    /* struct strings, one for each use */
tr_flag_setter tr_flag_list;    /* struct strings, split at commas */
tr_flag_setter tr_flag_count;   /* uint64_t above 0 */
tr_flag_setter tr_flag_seconds; /* double above 0; "ms", "s" and "m" may follow */

bool tr_parse_seconds(const char *value, double *seconds); /* the same, or 0 */

/* A flag that was given is "name" or "name=value". Sets `field`, unless that is NULL. */
const struct flag *tr_flag_find(const struct flag_group *groups, const char *given, void **field);

/* It passes over a flag that the groups lack. `given` must last as long as its field. */
bool tr_flag_set(const struct flag_group *groups, const char *given, struct error *error);

struct command_line {
    struct strings words;        /* what is not a flag */
    struct strings flags, saved; /* as given; and those from a file, which come before them */
    struct strings rest;         /* what follows "--" */
    bool help;                   /* -h or --help, which every command has */
};

/* Takes `--name value` and `--name=value`, from argv[1] on. Free `line` either way. */
bool tr_flags_read(const struct flag_group *groups, int argc, char **argv,
                   struct command_line *line, struct error *error);
bool tr_flags_apply(const struct flag_group *groups, const struct command_line *line,
                    struct error *error);
void tr_command_line_free(struct command_line *line);
void tr_flags_help(FILE *stream, const struct flag_group *groups);

#endif
