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
        outer;        /* in the innermost function that is inlined there, and in the symbol */
    char *inlined;    /* the innermost that is not a system header's or tare's; or NULL */
    struct place own; /* in that one */
};

/* One run of addr2line serves many addresses, so ask for all first. The binary keeps the answers.
 */
void tr_find_origins(struct binary *binary, const uint64_t *addresses, size_t count);
const struct origin *tr_origin_at(const struct binary *binary, uint64_t address);
void tr_forget_origins(struct binary *binary);

#endif
