/* Redirects a running program's calls to functions of shared libraries. */
#ifndef TR_REDIRECT_H
#define TR_REDIRECT_H

#include <tare/base.h>

enum need { REQUIRED, OPTIONAL };

/* A NULL name ends a table, and NULL ends a list of tables. */
struct redirect {
    const char *name;
    void (*replacement)(void);
    void *original; /* a function pointer that starts as NULL, for tr_redirect_find to fill */
    enum need need;
};

/* Finds the originals. One that is missing is left alone, and so is one in the executable: calls to
 * it go through no table. False if such a one is required. */
bool tr_redirect_find(const struct redirect *const *tables);

/* Rewrites the tables of all that has been loaded since the last call, or else `anew` of all. False
 * if one is locked. */
bool tr_redirect_apply(const struct redirect *const *tables, bool anew);

#endif
