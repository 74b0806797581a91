/* Numbers that a command prints, as --parse finds them. */
#ifndef TR_HARNESS_PARSE_H
#define TR_HARNESS_PARSE_H

#include "base/error.h"

#include <regex.h>
#include <tare/instrument.h>

struct pattern {
    char *name;
    const char *text;
    enum tare_better better;
    regex_t compiled;
};

/* `given` is NAME=REGEX or NAME:DIRECTION=REGEX, and must outlast the pattern. */
bool tr_pattern_open(struct pattern *pattern, const char *given, struct error *error);
void tr_pattern_close(struct pattern *pattern);

/* The group of its first match on the last line that has one, for the caller to free; or NULL. */
char *tr_pattern_find(const struct pattern *pattern, const char *text, size_t size);

#endif
