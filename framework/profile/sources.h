/* Where instructions come from in the source, as binutils' addr2line gives it. */
#ifndef TR_PROFILE_SOURCES_H
#define TR_PROFILE_SOURCES_H

#include "profile/symbols.h"

struct place {
    char *file; /* NULL without debug information */
    size_t line;
};

struct origin {
    struct place inner,
        outer;              /* in the innermost function that is inlined there, and in the symbol */
    struct strings inlined; /* those functions, the innermost first */
};

/* One for each address. */
struct origin *tr_find_origins(struct binary *binary, const uint64_t *addresses, size_t count);
void tr_origins_free(struct origin *origins, size_t count);

#endif
