/* Objects that builds share. One is used again only if the same compiler, given the same arguments,
 * would read the same bytes; dates and the build's own idea of dependencies play no part. */
#ifndef TR_SIDES_OBJECTS_H
#define TR_SIDES_OBJECTS_H

#include "base/text.h"

/* The making of one object from one source. All is borrowed, and every path is absolute. */
struct compile {
    const char *store;  /* the folder of shared objects; or NULL if none is to be kept */
    const char *site;   /* the folder of this build */
    const char *tools;  /* digests: of the compilers and what steers them, */
    const char *shape;  /* and of what decides which file an #include finds */
    const char *folder; /* where the compiler runs */
    const char *compiler;
    const struct strings *words; /* its options and the source */
    const char *target;          /* the object, as the build spells it */
    const char *object;
    const char *rule; /* where the compiler lists headers for the build; or NULL */
    bool delegated;   /* the compiler has a cache of its own, which is to be asked every time */
};

/* Makes the object, from the store if possible. Adds the files that it depends on to `reads`, and
 * the compiler's messages to `messages`. False if it must be left to the build's own command. */
bool tr_compile(const struct compile *compile, struct strings *reads, struct text *messages);

/* Adds the words without those that make a compiler list headers. */
void tr_add_unlisted(const struct strings *words, struct strings *to);

/* Removes what was used longest ago, once the store is large. */
void tr_objects_trim(const char *store);

#endif
