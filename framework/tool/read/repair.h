/* Loads JSON that jansson would refuse, as Google Benchmark and people write it. */
#ifndef TR_READ_REPAIR_H
#define TR_READ_REPAIR_H

#include <jansson.h>
#include <stdbool.h>

/* What a tree can't hold arrives as text that starts with a Unicode noncharacter: a string in place
 * of NaN or infinity, and a prefix on a key that its object has already. */
#define TR_NOT_FINITE "\xef\xb7\x90not finite"
#define TR_REPEATED "\xef\xb7\x90repeated "

struct loaded {
    json_t *tree;     /* or NULL */
    const char *stop; /* after the value; or, with no tree, at the token that is wrong */
    bool truncated;
    json_error_t error;
};

/* Loads the object at `start`, whatever follows it. `end` points to a zero byte. */
struct loaded tr_load_repaired(const char *start, const char *end);

#endif
