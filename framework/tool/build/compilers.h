/* Stand-ins for the compilers, which give both sides the same flags and record each call. */
#ifndef TR_BUILD_COMPILERS_H
#define TR_BUILD_COMPILERS_H

#include "base/error.h"
#include "base/text.h"

/* A setting that stops a stand-in from recording, for when a link is repeated. */
#define TR_UNRECORDED "TARE_RELINKING=1"

struct compiler {
    char *name;    /* of its stand-in */
    char *command; /* shell words that run it */
};

struct compilers {
    struct compiler *items;
    size_t count;
    struct strings settings;  /* of CC and CXX */
    struct strings archivers; /* paths of those that go with the user's choice of compiler */
    uint64_t digest;          /* of their commands and versions */
};

void tr_compilers_find(struct compilers *compilers);
void tr_compilers_free(struct compilers *compilers);

/* Writes the stand-ins to `folder`/bin, and adds the settings that make a build use them. Each
 * link then leaves a file in `folder`/links: its folder and its command, as zero-ended words.
 * Each call leaves the same in `folder`/reads, and as a last word the make rule of its headers. */
bool tr_compilers_install(const struct compilers *compilers, const char *folder,
                          struct strings *settings, struct error *error);

#endif
