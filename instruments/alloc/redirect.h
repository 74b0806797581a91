/* Redirects a running program's calls to functions of shared libraries. */
#ifndef TR_REDIRECT_H
#define TR_REDIRECT_H

#include <tare/base.h>

/* A NULL name ends a table. */
struct redirect {
    const char *name;
    void (*replacement)(void);
    void *original; /* a function pointer, for tr_redirect_find to fill */
};

/* Finds the originals. False if one is missing, or is in the executable: calls to such a function
 * go through no table. */
bool tr_redirect_find(const struct redirect *redirects);

/* Rewrites the tables of all that has been loaded since the last call. False if one is locked. */
bool tr_redirect_apply(const struct redirect *redirects);

#endif
