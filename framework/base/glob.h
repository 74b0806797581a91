/* How a pattern picks cases, for filters and for the gate's rules alike. */
#ifndef TR_BASE_GLOB_H
#define TR_BASE_GLOB_H

#include "base/memory.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

/* A shell pattern, or the plain text, that matches the name or its part before any '/'. */
static inline bool tr_glob_matches(const char *glob, const char *name)
{
    char *part = tr_copy_bytes(name, strlen(name)), *slash;
    bool matches;

    while (!(matches = strcmp(glob, part) == 0 || fnmatch(glob, part, 0) == 0) &&
           (slash = strrchr(part, '/')))
        *slash = '\0';
    free(part);
    return matches;
}

/* If a glob is the name, or its part before a '/', makes it match only as that text. */
static inline void tr_glob_quote_name(char **glob, const char *name)
{
    static const char special[] = "*?[\\";
    size_t length = strlen(*glob);
    struct text quoted = {0};

    if (!strpbrk(*glob, special) || strncmp(*glob, name, length) != 0 ||
        (name[length] && name[length] != '/'))
        return;
    for (const char *at = *glob; *at; at++)
        tr_text_addf(&quoted, "%s%c", strchr(special, *at) ? "\\" : "", *at);
    free(*glob);
    *glob = tr_text_take(&quoted);
}

static inline bool tr_glob_has_open_bracket(const char *glob)
{
    for (const char *at = glob; *at; at += *at == '\\' && at[1] ? 2 : 1)
        if (*at == '[' && !strchr(at, ']'))
            return true;
    return false;
}

#endif
