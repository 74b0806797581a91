/* Makes functions of this program look like a shared library's, for a loader that wants one. */
#ifndef TR_EXPORTS_H
#define TR_EXPORTS_H

#include <tare/base.h>

enum { TR_MOST_EXPORTS = 3 };

struct export
{
    const char *name;
    void (*function)(void);
};

/* Afterwards dlopen finds a library by that name, in this process alone. The names must be short.
 */
bool tr_load_exports(const char *library, const struct export exports[TR_MOST_EXPORTS]);

#endif
