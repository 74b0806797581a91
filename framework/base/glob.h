/* How a pattern picks cases, for filters and for the gate's rules alike. */
#ifndef TR_BASE_GLOB_H
#define TR_BASE_GLOB_H

#include "base/memory.h"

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

#endif
